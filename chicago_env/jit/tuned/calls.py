"""Calling a policy through its address."""

import functools
from typing import Any

import numba
import numpy as np
from numba import types

from chicago_env.jit import Struct, inlined
from chicago_env.jit.addresses import address_of, call_with
from chicago_env.jit.tuned.dispatch import Dispatcher


@functools.cache
def policy_address(function: Any, record: np.dtype) -> int:
    signature = (numba.from_dtype(record), types.int64, types.int64)
    wrappers = {"no_cfunc_wrapper": False, "no_cpython_wrapper": True}
    twin = Dispatcher(function.py_func, function.targetoptions | wrappers)
    twin.compile(signature)
    result = twin.overloads[signature]
    if result.signature.return_type != types.int64:
        raise TypeError(f"the policy {function.__name__} must return a 64-bit integer")
    return result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name)


@inlined
def call_policy(address: int, know: Struct, settings: int, key: int) -> int:
    return call_with(address, address_of(know), settings, key)

"""Calling a policy through its address, so that its errors reach the caller.

A C function cannot raise: Numba only prints its error. So a policy notes that it has finished, and
one that has not is run again from Python, where it raises the same error properly.
"""

import functools
from typing import Any

import numba
import numpy as np

from chicago_env.jit import Struct, compiled
from chicago_env.jit.addresses import address_of, call_with, record_at, scratch_record

_CALL = np.dtype([("know", "i8"), ("action", "i8"), ("finished", "?")], align=True)
# By address: the C function, which this keeps alive, and the same function for Python.
_POLICIES: dict[int, tuple[Any, Any]] = {}


@functools.cache
def policy_address(function: Any, record: np.dtype) -> int:
    """Where `call_policy` finds a compiled function `(record, settings, key) -> action`."""

    def answer(address: int, settings: int, key: int) -> int:
        call = record_at(address, _CALL)
        call.action = function(record_at(call.know, record), settings, key)
        call.finished = True
        return 0

    callback = numba.cfunc("int64(int64, int64, int64)")(answer)
    _POLICIES[callback.address] = callback, compiled(answer)
    return callback.address


def _run_again(address: int, call: int, settings: int, key: int) -> None:
    _POLICIES[address][1](call, settings, key)


@compiled
def call_policy(address: int, know: Struct, settings: int, key: int) -> int:
    call = scratch_record(_CALL)
    call.know, call.finished, place = address_of(know), False, address_of(call)
    call_with(address, place, settings, key)
    if not call.finished:
        with numba.objmode():
            _run_again(address, place, settings, key)
    return call.action

"""Counters that threads share, each an `int64` array and an index, and a way to wait on them."""

import ctypes
import functools
import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from chicago_env.jit import inlined

_ORDER = "seq_cst"


def _counter(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, ir.IntType(64).as_pointer())


@intrinsic
def _load(_typing: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load_atomic(_counter(builder, args[0]), _ORDER, 8)

    return types.int64(types.int64), emit


def _update(operation: str) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.atomic_rmw(operation, _counter(builder, args[0]), args[1], _ORDER)

    return intrinsic(lambda _typing, address, value: (types.int64(types.int64, types.int64), emit))


_add, _exchange = _update("add"), _update("xchg")


@inlined
def read_counter(counters: Any, index: int) -> int:
    return _load(counters.ctypes.data + 8 * index)


@inlined
def add_to_counter(counters: Any, index: int, value: int) -> int:
    """Returns the value that the counter had before."""
    return _add(counters.ctypes.data + 8 * index, value)


@inlined
def set_counter(counters: Any, index: int, value: int) -> None:
    _exchange(counters.ctypes.data + 8 * index, value)


@functools.cache
def give_way_address() -> int:
    """Where the system's function is that lets another thread run on this core."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0


@intrinsic
def call_at(_typing: Any, address: Any) -> Any:
    """Call a C function that takes nothing."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.call(builder.inttoptr(args[0], ir.FunctionType(ir.VoidType(), []).as_pointer()), [])

    return types.void(types.int64), emit

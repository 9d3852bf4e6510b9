"""Counters that threads share, each an `int64` array and an index, and a way to wait on them."""

import ctypes
import functools
import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_ORDER = "seq_cst"


def _counter(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, args[0]).data, args[1:2]
    )


@intrinsic
def read_counter(_typing: Any, counters: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_counter(context, builder, signature, args), _ORDER, 8)

    return types.int64(counters, types.int64), emit


def _update(operation: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        counter = _counter(context, builder, signature, args)
        return builder.atomic_rmw(operation, counter, args[2], _ORDER)

    def typed(_typing: Any, counters: Any, index: Any, value: Any) -> Any:
        return types.int64(counters, types.int64, types.int64), emit

    return intrinsic(typed)


# Both return the value that the counter had before.
add_to_counter, set_counter = _update("add"), _update("xchg")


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

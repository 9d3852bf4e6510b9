"""Raw addresses, for compiled code on either back end. Only `intrinsic` can give Numba these."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable

_WORD = ir.IntType(64)


def _as_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.inttoptr(args[0], context.get_value_type(signature.return_type))


@intrinsic
def pointer_to(_typing: Any, address: Any) -> Any:
    """An address in the form that `numba.carray` takes."""
    return types.voidptr(types.int64), _as_pointer


@intrinsic
def record_at(_typing: Any, address: Any, dtype: Any) -> Any:
    return dtype.dtype(types.int64, dtype), _as_pointer


@intrinsic
def value_at(_typing: Any, address: Any, index: Any, kind: Any) -> Any:
    """A pointer to item `index` of an array of plain numbers. Read and write it as `pointer[0]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.gep(_as_pointer(context, builder, signature, args), args[1:2])

    return types.CPointer(kind.instance_type)(types.int64, types.int64, kind), emit


@register_jitable(forceinline=True)
def floats_at(address: int, shape: int | tuple[int, int]) -> np.ndarray:
    return numba.carray(pointer_to(address), shape, np.float32)


@intrinsic
def address_of(_typing: Any, record: Any) -> Any:
    return types.int64(record), lambda _c, builder, _s, args: builder.ptrtoint(args[0], _WORD)


@intrinsic
def scratch_record(_typing: Any, dtype: Any) -> Any:
    """An uninitialised record on the stack, which must not outlive the calling function."""

    def emit(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        with builder.goto_entry_block():  # Numba's own helper would fill it with zeros
            memory = builder.alloca(ir.ArrayType(_WORD, (dtype.dtype.size + 7) // 8))
            memory.align = 64  # so that no wide store is split between cache lines
        return builder.bitcast(memory, context.get_value_type(dtype.dtype))

    return dtype.dtype(dtype), emit


@intrinsic
def scratch_floats(_typing: Any, count: Any) -> Any:
    """The address of this many floats on the stack, on the same terms as `scratch_record`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        memory = builder.alloca(ir.FloatType(), args[0])
        memory.align = 64
        return builder.ptrtoint(memory, _WORD)

    return types.int64(types.int64), emit


@intrinsic
def call_with(_typing: Any, function: Any, first: Any, second: Any, third: Any) -> Any:
    """Call the C function at an address, from three 64-bit integers to one."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_WORD, [_WORD] * 3)
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])

    return types.int64(*[types.int64] * 4), emit

"""Single machine operations that Numba lacks. Their plain twins say what they do."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# LLVM calls the C library to copy more bytes than this, which is slow for the knowledge record.
_LONGEST_INLINED = 256


def _bit_operation(emit: Any) -> Any:
    def typed(_typing: Any, bits: Any) -> Any:
        return types.int64(types.int64), lambda _c, builder, _s, args: emit(builder, args[0])

    return intrinsic(typed)


count_bits = _bit_operation(lambda builder, bits: builder.ctpop(bits))
lowest_bit = _bit_operation(lambda builder, bits: builder.cttz(bits, cgutils.false_bit))
highest_bit = _bit_operation(
    lambda builder, bits: builder.sub(bits.type(63), builder.ctlz(bits, cgutils.false_bit))
)


@intrinsic
def copy_record(_typing: Any, target: Any, source: Any) -> Any:
    """By memcpy, where plain assignment would move the record byte by byte."""
    if target != source:
        return None

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        piece = _LONGEST_INLINED if target.size <= 2 * _LONGEST_INLINED else target.size
        for start in range(0, target.size, piece):
            to, of = (cgutils.pointer_add(builder, a, start, cgutils.voidptr_t) for a in args)
            cgutils.raw_memcpy(builder, to, of, cgutils.intp_t(min(piece, target.size - start)), 1)

    return types.void(target, source), emit


@intrinsic
def clear_record(_typing: Any, target: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        start = builder.bitcast(args[0], cgutils.voidptr_t)
        cgutils.memset(builder, start, cgutils.intp_t(target.size), 0)

    return types.void(target), emit


@intrinsic
def clear_bytes(_typing: Any, address: Any, count: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.memset(builder, builder.inttoptr(args[0], cgutils.voidptr_t), args[1], 0)

    return types.void(types.int64, types.int64), emit


@intrinsic
def prefetch(_typing: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [builder.inttoptr(args[0], cgutils.voidptr_t), *map(number, (1, 3, 1))])

    return types.void(types.int64), emit

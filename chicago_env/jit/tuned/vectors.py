"""Operations on whole words and vectors. Their twins in `plain.operations` say what they do."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_BYTE, _HALF_WORD, _WORD, _FLOAT = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.FloatType()
_LANES = 8

_TRIPLE, _CPU, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
# Whether `deposit_bits` and `extract_bits` may be used. Older AMD chips have them, but slowly.
FAST_BIT_MOVES = (
    _TRIPLE.startswith("x86_64")
    and "+bmi2" in _FEATURES
    and _CPU not in ("bdver4", "znver1", "znver2")
)


def _bit_move(instruction: str) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kind, name = ir.FunctionType(_WORD, [_WORD, _WORD]), f"llvm.x86.bmi.{instruction}.64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    def typed(_typing: Any, bits: Any, mask: Any) -> Any:
        return types.int64(types.int64, types.int64), emit

    return intrinsic(typed)


deposit_bits, extract_bits = _bit_move("pdep"), _bit_move("pext")


def _pointer(builder: Any, address: Any, offset: int, kind: Any) -> Any:
    return builder.inttoptr(builder.add(address, _WORD(offset)), kind.as_pointer())


def _repeated(builder: Any, vector: Any, value: Any) -> Any:
    first = builder.insert_element(vector(None), value, _HALF_WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_HALF_WORD, vector.count)(None))


def _four_bytes(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    data = builder.ptrtoint(context.make_array(kind)(context, builder, array).data, _WORD)
    return builder.inttoptr(builder.add(data, start), _HALF_WORD.as_pointer())


@intrinsic
def read_four(_typing: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        place = _four_bytes(context, builder, array, *args)
        return builder.zext(builder.load(place, align=1), _WORD)

    return types.int64(array, types.int64), emit


@intrinsic
def write_four(_typing: Any, array: Any, start: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        place = _four_bytes(context, builder, array, *args[:2])
        builder.store(builder.trunc(args[2], _HALF_WORD), place, align=1)

    return types.void(array, types.int64, types.int64), emit


def bit_spreader(count: int) -> Any:
    assert 32 <= count <= 32 + _LANES, f"two vector stores cannot cover exactly {count} bytes"

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        address, bits = args
        for start, width in ((0, 32), (count - _LANES, _LANES)):
            some = builder.trunc(builder.lshr(bits, _WORD(start)), ir.IntType(width))
            flags = builder.bitcast(some, ir.VectorType(ir.IntType(1), width))
            bytes_ = builder.zext(flags, ir.VectorType(_BYTE, width))
            builder.store(bytes_, _pointer(builder, address, start, bytes_.type), align=1)

    def typed(_typing: Any, address: Any, bits: Any) -> Any:
        return types.void(types.int64, types.int64), emit

    return intrinsic(typed)


def byte_scaler(factors: list[float]) -> Any:
    assert len(factors) >= _LANES, "the record must fill a vector"
    bytes_, floats = ir.VectorType(_BYTE, _LANES), ir.VectorType(_FLOAT, _LANES)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        values = ir.ArrayType(_FLOAT, len(factors))(factors)
        table = context.insert_unique_const(builder.module, "factors", values)
        target, source, scales = (builder.ptrtoint(start, _WORD) for start in (*args, table))
        # This adds 0, but LLVM cannot tell. It would otherwise load an address for each vector.
        scales = builder.add(scales, builder.and_(target, _WORD(3)))
        for start in (*range(0, len(factors) - _LANES, _LANES), len(factors) - _LANES):
            counts = builder.load(_pointer(builder, source, start, bytes_), align=1)
            scale = builder.load(_pointer(builder, scales, 4 * start, floats), align=4)
            scaled = builder.fmul(builder.uitofp(counts, floats), scale)
            builder.store(scaled, _pointer(builder, target, 4 * start, floats), align=4)

    def typed(_typing: Any, target: Any, source: Any) -> Any:
        return types.void(target, source), emit

    return intrinsic(typed)


def word_turner(offset: int, count: int) -> Any:
    words = ir.VectorType(_HALF_WORD, count)

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        first, used = (builder.shl(number, _WORD(3)) for number in args[1:])
        kept = builder.sub(builder.shl(_WORD(1), used), _WORD(1))
        # Shifting up takes two steps, because a shift by all 32 bits is undefined.
        rise = builder.sub(builder.sub(used, first), _WORD(1))
        kept, first, rise = (
            _repeated(builder, words, builder.trunc(n, _HALF_WORD)) for n in (kept, first, rise)
        )
        place = _pointer(builder, builder.ptrtoint(args[0], _WORD), offset, words)
        old = builder.and_(builder.load(place, align=1), kept)
        new = builder.or_(builder.lshr(old, first), builder.shl(builder.add(old, old), rise))
        builder.store(builder.and_(new, kept), place, align=1)

    def typed(_typing: Any, record: Any, first: Any, used: Any) -> Any:
        return types.void(record, types.int64, types.int64), emit

    return intrinsic(typed)


@intrinsic
def clamp_four(_typing: Any, array: Any, offset: Any, high: Any) -> Any:
    words = ir.VectorType(_WORD, 4)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        values = builder.load(builder.bitcast(data, words.as_pointer()), align=8)
        values = builder.add(values, _repeated(builder, words, args[1]))
        for wrong, limit in (("<", words(None)), (">", _repeated(builder, words, args[2]))):
            values = builder.select(builder.icmp_signed(wrong, values, limit), limit, values)
        bytes_ = builder.trunc(values, ir.VectorType(_BYTE, 4))
        return builder.zext(builder.bitcast(bytes_, _HALF_WORD), _WORD)

    return types.int64(array, types.int64, types.int64), emit

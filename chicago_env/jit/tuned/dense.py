"""A vector times a matrix, with the sums held in registers, which LLVM does not do by itself."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from chicago_env.jit import MAX_INPUTS, compiled, inlined
from chicago_env.jit.addresses import record_at, scratch_record

_ROW = np.dtype([("values", "f4", MAX_INPUTS)], align=True)
# The inputs that are not zero, and where in the weights their rows start.
_NONZERO = np.dtype([("inputs", "f4", MAX_INPUTS), ("offsets", "i4", MAX_INPUTS)], align=True)


def _block_adder(width: int) -> Any:
    """Adds to `width` outputs, which stay in vector registers while all inputs go by."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        nonzero, count, weights, out = args
        single, vector = ir.FloatType(), ir.VectorType(ir.FloatType(), width)
        inputs = builder.bitcast(nonzero, single.as_pointer())
        offsets = builder.gep(inputs, [count.type(MAX_INPUTS)])
        offsets = builder.bitcast(offsets, cgutils.int32_t.as_pointer())
        out = builder.inttoptr(out, vector.as_pointer())
        sums = cgutils.alloca_once_value(builder, builder.load(out, align=4))
        first_lane = ir.Constant(ir.VectorType(cgutils.int32_t, width), None)
        with cgutils.for_range(builder, count) as loop:
            offset = builder.sext(builder.load(builder.gep(offsets, [loop.index])), count.type)
            row = builder.inttoptr(builder.add(weights, offset), vector.as_pointer())
            value = builder.load(builder.gep(inputs, [loop.index]))
            lanes = builder.insert_element(vector(None), value, cgutils.int32_t(0))
            lanes = builder.shuffle_vector(lanes, lanes, first_lane)
            product = builder.fmul(lanes, builder.load(row, align=4), flags=["contract"])
            builder.store(builder.fadd(builder.load(sums), product, flags=["contract"]), sums)
        builder.store(builder.load(sums), out, align=4)

    def typed(_typing: Any, nonzero: Any, count: Any, weights: Any, out: Any) -> Any:
        return types.void(nonzero, types.int64, types.int64, types.int64), emit

    return intrinsic(typed)


_add_64, _add_32, _add_8, _add_1 = map(_block_adder, (64, 32, 8, 1))


@compiled
def _add_product(inputs: int, rows: int, weights: int, out: int, width: int) -> None:
    values, nonzero = record_at(inputs, _ROW).values, scratch_record(_NONZERO)
    count = np.uint64(0)
    for row in range(rows):
        nonzero.inputs[count], nonzero.offsets[count] = values[row], 4 * width * row
        count += np.uint64(values[row] != 0)
    while width:
        block = 64 if width >= 64 else 32 if width >= 32 else 8 if width >= 8 else 1
        if block == 64:
            _add_64(nonzero, count, weights, out)
        elif block == 32:
            _add_32(nonzero, count, weights, out)
        elif block == 8:
            _add_8(nonzero, count, weights, out)
        else:
            _add_1(nonzero, count, weights, out)
        weights, out, width = weights + 4 * block, out + 4 * block, width - block


@inlined
def add_product(inputs: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    _add_product(inputs.ctypes.data, len(inputs), weights.ctypes.data, out.ctypes.data, len(out))

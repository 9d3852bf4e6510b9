"""Runs a compiled network for one decision at a time. `compiler` turns a graph into its steps.

BLAS rounds differently for each batch size, which could change a move. These loops add in a fixed
order, and skip the zeros that make up most of an input or of a ReLU layer's output.
"""

from typing import Any, TypeAlias

import numpy as np

from chicago_env.jit import compiled, inlined
from chicago_env.jit.addresses import scratch_floats
from chicago_env.jit.intrinsics import add_product, floats_at, record_at, scratch_record

# A number's location is one of these blocks of memory, in the high bits, and its index there.
CONSTANTS, WEIGHTS, RECORD, SCRATCH = range(4)
BLOCK_BITS = 32

# `DENSE` multiplies by a constant matrix, and `PRODUCT` by one that the network has computed.
COPY, DENSE, PRODUCT, ADD, SUB, MUL, DIV, MAX, MIN, TANH = range(10)
NO_ACTIVATION = -1

_OPERAND = np.dtype([("start", "i8"), ("stride", "i8")], align=True)  # `stride` is between rows
STEP = np.dtype(
    [
        *((name, "i8") for name in ("kind", "rows", "inputs", "width", "activation")),
        # Arithmetic works on `left` and `right`. A layer's row is
        # `activation(bias + addend + left @ right)`, or zeros if its `gate` is 0.
        *((name, _OPERAND) for name in ("out", "left", "right", "bias", "addend", "gate")),
        ("scales", "i8"),  # whether the row is then multiplied by its gate
    ],
    align=True,
)
# The addresses of its steps, constants and weights, with how many steps and scratch floats it has.
PROGRAM = np.dtype(
    [(name, "i8") for name in ("steps", "constants", "weights", "count", "scratch")], align=True
)
Program: TypeAlias = Any
Step: TypeAlias = Any
_BLOCKS = np.dtype([("addresses", "i8", 4)], align=True)
_STEP_BYTES = STEP.itemsize


@inlined
def _address(blocks: np.ndarray, operand: Any, row: int) -> int:
    index = (operand.start & ((1 << BLOCK_BITS) - 1)) + row * operand.stride
    return blocks[(operand.start >> BLOCK_BITS) & 3] + 4 * index


@inlined
def _layer(step: Step, blocks: np.ndarray, row: int) -> None:
    width, gate = step.width, floats_at(_address(blocks, step.gate, row), 1)[0]
    out = floats_at(_address(blocks, step.out, row), width)
    if gate == 0:
        for unit in range(width):
            out[unit] = 0
        return
    bias = floats_at(_address(blocks, step.bias, 0), width)
    addend = floats_at(_address(blocks, step.addend, row), width)
    for unit in range(width):
        out[unit] = bias[unit] + addend[unit]
    inputs = floats_at(_address(blocks, step.left, row), step.inputs)
    matrix = floats_at(_address(blocks, step.right, 0), (step.inputs, width))
    if step.kind == DENSE:
        add_product(inputs, matrix, out)
    else:
        for index in range(step.inputs):
            factor = inputs[index]
            for unit in range(width):
                out[unit] += factor * matrix[index, unit]
    for unit in range(width if step.activation == MAX else 0):
        out[unit] = max(out[unit], np.float32(0))
    for unit in range(width if step.activation == TANH else 0):
        out[unit] = np.tanh(out[unit])
    for unit in range(width if step.scales and gate != 1 else 0):
        out[unit] *= gate


@inlined
def _arithmetic(step: Step, blocks: np.ndarray) -> None:
    kind, width = step.kind, step.width
    out = floats_at(_address(blocks, step.out, 0), width)
    left = floats_at(_address(blocks, step.left, 0), width)
    right = floats_at(_address(blocks, step.right, 0), width)
    # A loop for each kind, so that each can be vectorised.
    for unit in range(width if kind == ADD else 0):
        out[unit] = left[unit] + right[unit]
    for unit in range(width if kind == SUB else 0):
        out[unit] = left[unit] - right[unit]
    for unit in range(width if kind == MUL else 0):
        out[unit] = left[unit] * right[unit]
    for unit in range(width if kind == DIV else 0):
        out[unit] = left[unit] / right[unit]
    for unit in range(width if kind == MAX else 0):
        out[unit] = max(left[unit], right[unit])
    for unit in range(width if kind == MIN else 0):
        out[unit] = min(left[unit], right[unit])
    for unit in range(width if kind == TANH else 0):
        out[unit] = np.tanh(left[unit])


@inlined
def _copy(step: Step, blocks: np.ndarray) -> None:
    """`width` numbers that lie `left.stride` apart, to consecutive places."""
    width, stride = step.width, step.left.stride
    out, source = floats_at(_address(blocks, step.out, 0), width), _address(blocks, step.left, 0)
    if stride == 1:
        values = floats_at(source, width)
        for unit in range(width):
            out[unit] = values[unit]
    else:
        for unit in range(width):
            out[unit] = floats_at(source + 4 * stride * unit, 1)[0]


@compiled
def run(program: Program, record: int) -> None:
    """Read the inputs from the record at this address, and write the outputs to it."""
    blocks = scratch_record(_BLOCKS).addresses
    blocks[CONSTANTS], blocks[WEIGHTS] = program.constants, program.weights
    blocks[RECORD], blocks[SCRATCH] = record, scratch_floats(program.scratch)
    for index in range(program.count):
        step = record_at(program.steps + index * _STEP_BYTES, STEP)
        if step.kind == COPY:
            _copy(step, blocks)
        elif step.kind <= PRODUCT:
            for row in range(step.rows):
                _layer(step, blocks, row)
        else:
            _arithmetic(step, blocks)

"""A dense layer for one decision at a time.

BLAS rounds differently for each batch size, which could change a move. These loops add in a fixed
order, and skip the zeros that make up most of an observation or a ReLU layer.
"""

import numpy as np

from chicago_env.jit import vectorised
from chicago_env.jit.intrinsics import scratch_record

MAX_WIDTH = 4096
_NONZERO = np.dtype([("rows", "u2", MAX_WIDTH + 4)], align=True)


@vectorised
def add_product(inputs: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """`out += inputs @ weights`, for contiguous float32 arrays of up to MAX_WIDTH inputs."""
    rows = scratch_record(_NONZERO).rows
    count = 0
    for row in range(len(inputs)):
        rows[count] = row
        count += inputs[row] != 0
    whole = count - count % 4
    for at in range(0, whole, 4):
        a, b, c, d = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        xa, xb, xc, xd = inputs[a], inputs[b], inputs[c], inputs[d]
        for unit in range(len(out)):
            first = out[unit] + xa * weights[a, unit] + xb * weights[b, unit]
            out[unit] = first + xc * weights[c, unit] + xd * weights[d, unit]
    for at in range(whole, count):
        a = rows[at]
        xa = inputs[a]
        for unit in range(len(out)):
            out[unit] += xa * weights[a, unit]


@vectorised
def dense(
    inputs: np.ndarray, weights: np.ndarray, bias: np.ndarray, out: np.ndarray, relu: bool
) -> None:
    """`weights` has a row for each input, which is the transpose of torch's layout."""
    for unit in range(len(out)):
        out[unit] = bias[unit]
    add_product(inputs, weights, out)
    if relu:
        for unit in range(len(out)):
            out[unit] = max(out[unit], np.float32(0))

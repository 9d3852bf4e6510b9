"""A dense layer for one decision at a time.

BLAS rounds differently for each batch size, which could change a move. These loops add in a fixed
order, and skip the zeros that make up most of an observation or a ReLU layer.
"""

import numpy as np

from chicago_env.jit import MAX_INPUTS, inlined
from chicago_env.jit.intrinsics import add_product

MAX_WIDTH = MAX_INPUTS


@inlined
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

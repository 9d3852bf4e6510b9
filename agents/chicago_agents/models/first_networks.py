"""Models of values as they were stored up to version 2: without the later inputs and `CHANCES`."""

import numpy as np

from chicago_agents.models.later_inputs import LATER_CARD_INPUTS, LATER_TABLE_INPUTS
from chicago_agents.models.shapes import CHANCES, NETWORKS, ValueShape
from chicago_agents.models.value_inputs import FIRST_CARD_INPUTS, FIRST_TABLE_INPUTS

Tensors = dict[str, np.ndarray]

SCRIPT_SHAPE = ValueShape((128, 96), 32, first=True)
_LATER_ROWS = {
    f"{net}.{layer}.weight": range(first, first + count)
    for net in NETWORKS
    for layer, first, count in (
        ("embed", FIRST_CARD_INPUTS, LATER_CARD_INPUTS),
        ("trunk.0", FIRST_TABLE_INPUTS, LATER_TABLE_INPUTS),
    )
}


def unstacked(stacked: Tensors) -> Tensors:
    """The first champion's script stored both networks in each tensor, under other names."""
    return {
        f"{net}.{name}".replace("_", ".").replace("wide", "trunk.0").replace("narrow", "trunk.1"): (
            tensor.copy()
        )
        for name, pair in stacked.items()
        for net, tensor in zip(NETWORKS, pair, strict=False)
    }


def padded(stored: Tensors, shape: ValueShape) -> Tensors:
    """With zeros for all that came later, which leaves each value as it was."""
    sizes = shape.tensors()
    tensors = {n: np.zeros(sizes[n], np.float32) for n in sizes if n.startswith(CHANCES)} | stored
    for name, rows in _LATER_ROWS.items():
        if name in stored and len(stored[name]) >= rows.start:
            tensors[name] = np.insert(stored[name], [rows.start] * len(rows), 0, axis=0)
    return tensors


def as_stored(tensors: Tensors) -> Tensors:
    """The reverse of `padded`."""
    return {
        name: np.delete(tensor, list(_LATER_ROWS.get(name, ())), axis=0)
        for name, tensor in tensors.items()
        if not name.startswith(CHANCES)
    }

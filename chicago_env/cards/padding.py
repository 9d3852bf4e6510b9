"""Telling a record's fields from its padding, which a NumPy copy may fill with anything."""

import numpy as np


def field_bits(record: np.dtype) -> np.ndarray:
    """A mask over the record's 64-bit words that is set in its fields and clear in its padding."""
    return _field_bytes(record).view(np.int64)


def _field_bytes(kind: np.dtype) -> np.ndarray:
    if kind.base.fields is None:
        return np.full(kind.itemsize, 0xFF, np.uint8)
    mask = np.zeros(kind.base.itemsize, np.uint8)
    for field, start, *_ in kind.base.fields.values():
        mask[start : start + field.itemsize] = _field_bytes(field)
    return np.tile(mask, kind.itemsize // len(mask))

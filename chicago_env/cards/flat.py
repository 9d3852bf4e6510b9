"""Reading a record as plain Python numbers, in one call. NumPy takes as long over each field."""

import struct
from collections.abc import Iterator

import numpy as np

_CODES = {"b1": "?", "i1": "b", "i4": "i", "i8": "q"}


def _leaves(record: np.dtype, start: int) -> Iterator[tuple[str, np.dtype, int]]:
    for name, (kind, offset, *_) in (record.fields or {}).items():
        yield from _leaves(kind, start + offset) if kind.names else [(name, kind, start + offset)]


class FlatRecord:
    """`unpack(bytes)` gives a tuple, in which `places` has each field's index, or an array's slice.

    The fields of nested records go by their own names.
    """

    def __init__(self, record: np.dtype) -> None:
        self.places: dict[str, int | slice] = {}
        layout, end, index = "=", 0, 0
        for name, kind, offset in _leaves(record, 0):
            count = kind.itemsize // kind.base.itemsize
            layout += f"{offset - end}x{count}{_CODES[kind.base.str[1:]]}"
            assert name not in self.places, name
            self.places[name] = slice(index, index + count) if kind.shape else index
            end, index = offset + kind.itemsize, index + count
        self.unpack = struct.Struct(layout).unpack_from

"""Operations on bits, records and vectors, as ordinary loops. `tuned` has a twin of each."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from chicago_env.jit import Struct, compiled, vectorised
from chicago_env.jit.addresses import address_of, floats_at, pointer_to, value_at

# Whether `deposit_bits` and `extract_bits` are single instructions, and so worth using.
FAST_BIT_MOVES = False


@compiled
def count_bits(bits: int) -> int:
    count, rest = 0, np.int64(bits)
    while rest:
        count, rest = count + 1, rest & (rest - 1)
    return count


@compiled
def highest_bit(bits: int) -> int:
    """-1 when no bit is set."""
    place, step = 0, 32
    while step:
        if bits >> (place + step):
            place += step
        step >>= 1
    return place if bits else -1


@compiled
def lowest_bit(bits: int) -> int:
    """64 when no bit is set."""
    return highest_bit(bits & -bits) if bits else 64


@compiled
def deposit_bits(bits: int, mask: int) -> int:
    """The low bits, moved to the places that the mask has set."""
    moved = 0
    for place in range(64):
        if (mask >> place) & 1:
            moved, bits = moved | (bits & 1) << place, bits >> 1
    return moved


@compiled
def extract_bits(bits: int, mask: int) -> int:
    """The inverse of `deposit_bits`."""
    moved = 0
    for place in range(63, -1, -1):
        if (mask >> place) & 1:
            moved = moved << 1 | (bits >> place) & 1
    return moved


@compiled
def _bytes_at(address: int, count: int) -> np.ndarray:
    return numba.carray(pointer_to(address), count, np.uint8)


def _bytes_of(record: Struct) -> np.ndarray:
    raise NotImplementedError("only compiled code can call this")


@overload(_bytes_of, strict=False)
def _bytes_of_kind(record: Any) -> Any:
    size = record.size
    return lambda record: _bytes_at(address_of(record), size)


@compiled
def copy_record(target: Struct, source: Struct) -> None:
    """A word at a time, and then any bytes that are left."""
    new, old = _bytes_of(target), _bytes_of(source)
    start, origin, words = address_of(target), address_of(source), len(new) // 8
    assert len(new) == len(old)
    for word in range(words):
        value_at(start, word, np.int64)[0] = value_at(origin, word, np.int64)[0]
    for index in range(8 * words, len(new)):
        new[index] = old[index]


@compiled
def clear_bytes(address: int, count: int) -> None:
    bytes_ = _bytes_at(address, count)
    for index in range(count):
        bytes_[index] = 0


@compiled
def clear_record(target: Struct) -> None:
    clear_bytes(address_of(target), len(_bytes_of(target)))


@compiled
def prefetch(address: int) -> None:
    """A hint that this cache line will be written soon. Any address is safe."""


@compiled
def read_four(array: np.ndarray, start: int) -> int:
    """Four bytes of a contiguous byte array as one number, the first of them lowest."""
    bytes_, word = _bytes_at(array.ctypes.data, array.size), 0
    for index in range(4):
        word |= np.int64(bytes_[start + index]) << 8 * index  # type: ignore[assignment]
    return word


@compiled
def write_four(array: np.ndarray, start: int, word: int) -> None:
    """The inverse of `read_four`."""
    bytes_ = _bytes_at(array.ctypes.data, array.size)
    for index in range(4):
        bytes_[start + index] = (word >> 8 * index) & 255


@compiled
def clamp_four(array: np.ndarray, offset: int, high: int) -> int:
    """Four 64-bit numbers, each plus `offset` and kept from 0 to `high`, as a word's bytes."""
    word = 0
    for index in range(4):
        word |= min(max(array[index] + offset, 0), high) << 8 * index
    return word


def bit_spreader(count: int) -> Callable[[int, int], None]:
    """A function `(address, bits)` that writes its lowest `count` bits as bytes."""

    @compiled
    def spread(address: int, bits: int) -> None:
        bytes_ = _bytes_at(address, count)
        for place in range(count):
            bytes_[place] = (bits >> place) & 1

    return spread


def byte_scaler(factors: list[float]) -> Callable[[Struct, Struct], None]:
    """A function `(floats, counts)` on two records: float `i` becomes byte `i` times factor `i`."""
    scales = np.array(factors, np.float32)

    @compiled
    def scale(target: Struct, source: Struct) -> None:
        floats = floats_at(address_of(target), len(_bytes_of(target)) // 4)
        counts = _bytes_of(source)
        for index in range(len(scales)):
            floats[index] = np.float32(counts[index]) * scales[index]

    return scale


def word_turner(offset: int, count: int) -> Callable[[Struct, int, int], None]:
    """A function `(record, first, used)` on `count` words of four bytes, from byte `offset`.

    In each word it rotates the `used` low bytes so that byte `first` leads, and clears the rest.
    """

    @compiled
    def turn(record: Struct, first: int, used: int) -> None:
        bytes_ = _bytes_of(record)
        for start in range(offset, offset + 4 * count, 4):
            word = read_four(bytes_, start)
            for place in range(4):
                moved = (word >> 8 * ((first + place) % used)) & 255
                bytes_[start + place] = moved if place < used else 0

    return turn


@vectorised
def add_product(inputs: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """`out += inputs @ weights`, for contiguous float32 arrays of up to MAX_INPUTS inputs."""
    for row in range(len(inputs)):
        if inputs[row] != 0:
            for column in range(len(out)):
                out[column] += inputs[row] * weights[row, column]

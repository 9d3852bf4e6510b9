"""Sets of up to five cards, grouped into classes that differ by more than a change of suits.

A table holds, for each class, the sum of some quantity over all hands that contain one of its
sets. Inclusion and exclusion turn 32 such sums into the exact mean after each of the 32 discards.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from chicago_agents.estimates.cache import Arrays, Report, cached_arrays
from chicago_env.cards.sets import CLUBS
from chicago_env.cards.state import HAND_SIZE
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import count_bits, lowest_bit, scratch_record

HAND_CLASSES = 134_459
# The classes of smaller sets come first, so that the ones read most often lie together.
FIRST_HAND = 1 + 13 + 169 + 1_755 + 16_432
CLASSES = FIRST_HAND + HAND_CLASSES
SUBSETS = 2**HAND_SIZE

_CHOOSE = np.array([[math.comb(n, k) for k in range(HAND_SIZE + 2)] for n in range(53)])
_SMALLER_SETS = np.concatenate([[0], np.cumsum(_CHOOSE[52, : HAND_SIZE + 1])])
SETS = int(_SMALLER_SETS[-1])
_PER_DRAW = np.array([1 / math.comb(47, action.bit_count()) for action in range(SUBSETS)])

# The classes of a hand's subsets, by the discard action that leaves each.
KEPT = np.dtype([("classes", "i4", SUBSETS)], align=True)
_SUMS = np.dtype([("sums", "f8", SUBSETS)], align=True)
INDEX = np.dtype([("class_of", "i4", SETS)], align=True)


class Classes(NamedTuple):
    class_of: np.ndarray  # by the number of a set
    examples: np.ndarray  # by class: one of its sets
    sizes: np.ndarray  # by class: how many sets it has


@inlined
def set_number(cards: int) -> int:
    """Sets are numbered by size, and then in the order of their masks."""
    number = _SMALLER_SETS[count_bits(cards)]
    for place in range(count_bits(cards)):
        number += _CHOOSE[lowest_bit(cards), place + 1]
        cards &= cards - 1
    return number


@compiled
def _least_of_class(cards: int) -> int:
    """The set of this class with the lowest mask: its suits sorted, the highest as clubs."""
    a, b, c, d = cards & CLUBS, (cards >> 1) & CLUBS, (cards >> 2) & CLUBS, (cards >> 3) & CLUBS
    a, b, c, d = max(a, b), min(a, b), max(c, d), min(c, d)
    a, c, b, d = max(a, c), min(a, c), max(b, d), min(b, d)
    return a | max(b, c) << 1 | min(b, c) << 2 | d << 3


@compiled
def _enumerate(class_of: np.ndarray, examples: np.ndarray, sizes: np.ndarray) -> None:
    found, number = 1, 1
    sizes[0] = 1
    for size in range(1, HAND_SIZE + 1):
        cards = (1 << size) - 1
        while cards < 1 << 52:
            least = _least_of_class(cards)
            if least == cards:
                class_of[number], examples[found] = found, cards
                found += 1
            class_of[number] = class_of[set_number(least)]
            sizes[class_of[number]] += 1
            number += 1
            carried = cards + (cards & -cards)  # on to the next mask with as many bits
            cards = carried | (cards ^ carried) >> (lowest_bit(cards) + 2)


def _build(report: Report) -> Arrays:
    found = Classes(np.zeros(SETS, np.int32), *np.zeros((2, CLASSES), np.int64))
    _enumerate(*found)
    return found._asdict()


@functools.cache
def classes() -> Classes:
    return Classes(**cached_arrays("index of hands", _build))


@compiled
def find_kept(index: Struct, hand: int, kept: Struct) -> None:
    """Fill a `KEPT` record."""
    numbers = kept.classes  # first by the slots kept, and without the offset for their size
    numbers[SUBSETS - 1] = 0
    for slot in range(HAND_SIZE):
        card = lowest_bit(hand)
        hand &= hand - 1
        for lower in range(1 << slot):
            step = _CHOOSE[card, count_bits(lower) + 1]
            numbers[SUBSETS - 1 - lower - (1 << slot)] = numbers[SUBSETS - 1 - lower] + step
    for action in range(SUBSETS):
        size = HAND_SIZE - count_bits(action)
        numbers[action] = index.class_of[numbers[action] + _SMALLER_SETS[size]]


@compiled
def means_after_draw(sums: np.ndarray, kept: np.ndarray, means: np.ndarray) -> None:
    """By discard action, the mean of a table's quantity when any of the 47 other cards may come."""
    exact = scratch_record(_SUMS).sums
    for action in range(SUBSETS):
        exact[action] = sums[kept[action]]
    for slot in range(HAND_SIZE):  # take out the hands in which a discard comes back
        for pair in range(SUBSETS // 2):
            keeping = (pair >> slot << (slot + 1)) | (pair & ((1 << slot) - 1))
            exact[keeping | 1 << slot] -= exact[keeping]
    for action in range(SUBSETS):
        means[action] = exact[action] * _PER_DRAW[action]

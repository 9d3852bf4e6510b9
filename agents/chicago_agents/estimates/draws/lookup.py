"""Reading the solved tables from compiled code."""

from typing import Any, TypeAlias

import numpy as np

from chicago_agents.estimates.draws.classes import (
    CLASSES,
    INDEX,
    KEPT,
    SUBSETS,
    find_kept,
    means_after_draw,
    set_number,
)
from chicago_env.cards.state import MAX_DRAWS, Public
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import record_at, scratch_record

# The first tables hold the chances of at least a pair, a pair of tens, two pair, three of a kind
# and a straight. Each position, counted from the dealer's left, then has a block of its own: the
# chance of the last trick, the chance of all five, and the expected points at each draw without
# and with the right to call.
POKER_TABLES = 5
LAST_TRICK_CHANCE, CHICAGO_CHANCE, _POINTS = range(3)
BLOCK = _POINTS + 2 * MAX_DRAWS

# The addresses of the index of classes and of the first table.
ODDS = np.dtype([("index", "i8"), ("tables", "i8")], align=True)
Odds: TypeAlias = Any
MEANS = np.dtype([("means", "f4", SUBSETS)], align=True)
_TABLE = np.dtype([("sums", "f4", CLASSES)], align=True)


@inlined
def position_of(public: Public, seat: int) -> int:
    """0 for the seat to the dealer's left."""
    return seat - public.dealer - 1 + (public.players if seat <= public.dealer else 0)


@inlined
def position_table(position: int, kind: int) -> int:
    return POKER_TABLES + BLOCK * position + kind


@inlined
def points_table(position: int, calling: bool, draw: int) -> int:
    return position_table(position, _POINTS + MAX_DRAWS * calling + draw - 1)


@inlined
def table_at(odds: Odds, table: int) -> np.ndarray:
    return record_at(odds.tables + 4 * CLASSES * table, _TABLE).sums


@inlined
def class_of(odds: Odds, hand: int) -> int:
    """Where a table holds its quantity for this very hand."""
    return record_at(odds.index, INDEX).class_of[set_number(hand)]


@compiled
def expected_points(odds: Odds, table: int, hand: int, out: Struct) -> int:
    """Fill a `MEANS` record by discard action, and return the best action."""
    kept = scratch_record(KEPT)
    find_kept(record_at(odds.index, INDEX), hand, kept)
    means_after_draw(table_at(odds, table), kept.classes, out.means)
    best = 0
    for action in range(SUBSETS):
        if out.means[action] > out.means[best]:
            best = action
    return best

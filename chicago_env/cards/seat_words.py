"""A word with a byte for each seat, each below 128, so that one operation serves all four."""

import sys

from chicago_env.cards.state import MAX_PLAYERS
from chicago_env.jit import inlined

assert (MAX_PLAYERS, sys.byteorder) == (4, "little"), "a word holds four seats, the first lowest"

EACH_SEAT, SEAT_NUMBERS = 0x01010101, 0x03020100


@inlined
def ones_for_first(seats: int) -> int:
    return EACH_SEAT >> 32 - 8 * seats


@inlined
def without_seat(word: int, seat: int) -> int:
    return word & ~(255 << 8 * seat)


@inlined
def turned(word: int, first: int, players: int) -> int:
    """The players' bytes, reordered to start from seat `first`."""
    seated = (1 << 8 * players) - 1
    word &= seated
    return ((word | word << 8 * players) >> 8 * first) & seated


@inlined
def reaching(word: int, least: int) -> int:
    """1 for each seat whose byte is at least `least`, which the sum carries into its top bit."""
    return ((word + (128 - least) * EACH_SEAT) >> 7) & EACH_SEAT


@inlined
def overlaid(old: int, new: int) -> int:
    """The bytes of `new`, and those of `old` where it has a zero."""
    return old & ~(255 * reaching(new, 1)) | new


@inlined
def ranks_of_cards(word: int) -> int:
    """Cards numbered from 1, as ranks numbered from 1. A zero stays zero."""
    return ((word + 3 * EACH_SEAT) >> 2) & 15 * EACH_SEAT

"""Card counting: where the unseen cards probably are."""

import numpy as np

from chicago_env.cards.core import left_of
from chicago_env.cards.knowledge import unseen_cards
from chicago_env.cards.sets import ACE, CLUBS, KING, QUEEN
from chicago_env.cards.state import MAX_PLAYERS, Knowledge, Public
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import count_bits

# By rival, from this seat's left.
COUNT = np.dtype(
    [
        ("possible", "i8", MAX_PLAYERS),  # the unseen cards, less the suits that it is out of
        ("bias", "f8", MAX_PLAYERS),  # how much it favours high cards
        ("scale", "f8", MAX_PLAYERS),  # from a `weight` to a number of cards
    ],
    align=True,
)

_CARDS_IN = np.array([0, 2, 4, 3, 5, 5, 5, 4, 5, 5])  # by category, kickers aside


@inlined
def ranks_from(rank: int) -> int:
    return -(1 << 4 * rank)


@inlined
def weight(cards: int, bias: float) -> float:
    """How likely a rival is to hold these cards, given its bias towards the high ones."""
    honours = 2 * count_bits(cards & ranks_from(QUEEN)) + 3 * count_bits(cards & ranks_from(KING))
    return count_bits(cards) + bias * (honours + count_bits(cards & ranks_from(ACE)))


@inlined
def _bias(public: Public, rival: int) -> float:
    """A card that a rival kept at the last draw, and that made no announced hand, is a high one."""
    if public.locked[rival]:
        return 0.0
    kept = public.rules.hand_size - public.drawn[rival, public.rules.draws - 1]
    claim = public.announced[public.scorings - 1, rival] if public.scorings else 0
    made = min(kept, _CARDS_IN[claim])
    return 0.05 * (1 + made) + 0.5 * (kept - made)


@compiled
def count_cards(know: Knowledge, count: Struct) -> None:
    """Fill in a `COUNT`. It takes each rival to have yet to play to this trick."""
    public, seat = know.public, know.seat
    for rival in range(public.players - 1):
        seat = left_of(public, seat)
        possible = unseen_cards(know) & ~(public.voids[seat] * CLUBS)
        bias = _bias(public, seat)
        count.possible[rival], count.bias[rival] = possible, bias
        count.scale[rival] = (public.rules.hand_size - public.trick) / max(
            weight(possible, bias), 1.0
        )


@inlined
def expected_among(count: Struct, rivals: int, cards: int) -> float:
    """How many of `cards` the next few rivals hold between them, on average."""
    total = 0.0
    for rival in range(rivals):
        total += count.scale[rival] * weight(cards & count.possible[rival], count.bias[rival])
    return total


@inlined
def chance_of_none(expected: float) -> float:
    """The chance that rivals hold none of some cards, from how many they hold on average."""
    return 1 / (1 + expected * (1 + expected * (0.7 + 0.35 * expected)))

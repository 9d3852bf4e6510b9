"""The exact chance of each poker category after each of the 32 discards."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from chicago_env.cards.hands import CATEGORIES, category_of, parse_hand, strength
from chicago_env.cards.moves import move_name
from chicago_env.cards.notation import mask_of, names_of, parse_cards
from chicago_env.cards.sets import CLUBS, DECK, cards_in_slots, rank_counts
from chicago_env.cards.state import HAND_SIZE, PLAY
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import count_bits

_CHOOSE = np.array([[math.comb(n, k) for k in range(6)] for n in range(5)])
_CATEGORY_COUNT = len(CATEGORIES)


@compiled
def _count_ranks(kept: int, pool: int, drawn: int, ways: np.ndarray) -> None:
    """Count the draws that give these ranks; `drawn` has a four-bit count for each rank."""
    held, available = rank_counts(kept), rank_counts(pool)
    total, sample = 1, 0
    for shift in range(0, 52, 4):
        total *= _CHOOSE[(available >> shift) & 15, (drawn >> shift) & 15]
        sample |= ((1 << ((held + drawn) >> shift & 15)) - 1) << shift
    if total == 0:
        return
    # `sample` has the right ranks and starts each with a club, so it is a flush if it can be.
    if sample & ~CLUBS == 0:
        for suit in range(4):
            if kept & ~(CLUBS << suit) == 0 and (drawn << suit) & ~pool == 0:
                ways[category_of(strength(sample))] += 1
                total -= 1
        sample += sample & -sample
    ways[category_of(strength(sample))] += total


@compiled
def count_draws(hand: int, pool: int) -> np.ndarray:
    """By discard action and category, the number of ways to draw from the cards in `pool`."""
    ways = np.zeros((PLAY, _CATEGORY_COUNT), np.int64)
    for action in range(PLAY):
        kept, count = hand ^ cards_in_slots(hand, action), count_bits(action)
        ranks = np.zeros(HAND_SIZE, np.int64)  # the ranks drawn, in rising order
        while True:
            drawn = 0
            for index in range(count):
                drawn += 1 << 4 * ranks[index]
            _count_ranks(kept, pool, drawn, ways[action])
            index = count - 1
            while index >= 0 and ranks[index] == 12:
                index -= 1
            if index < 0:
                break
            raised = ranks[index] + 1
            for later in range(index, count):
                ranks[later] = raised
    return ways


def draw_odds(
    hand: str | Iterable[str], gone: str | Iterable[str] = ()
) -> dict[str, dict[str, Fraction]]:
    """Return, for each of a hand's 32 discards, the exact chance of ending in each poker category.

    - `hand`: five cards of the full deck.
    - `gone`: the cards known not to come, such as your earlier discards. Every other card counts as
      equally likely.

    ```python
    from fractions import Fraction

    from chicago_agents import draw_odds

    odds = draw_odds("As Ks 7s 2s 9d", gone="3s 4h")
    assert odds["discard 9d"]["flush"] == Fraction(8, 45)
    ```
    """
    held, dead = parse_hand(hand), mask_of(parse_cards(gone))
    if held & dead:
        raise ValueError(f"{names_of(held & dead)[0]} is both in the hand and among the cards gone")
    pool = DECK & ~held & ~dead
    if pool.bit_count() < HAND_SIZE:
        raise ValueError(f"only {pool.bit_count()} cards are left to draw; five may be needed")
    return {
        move_name(names_of(held), action): {
            category: Fraction(count, sum(ways))
            for category, count in zip(CATEGORIES, ways, strict=True)
        }
        for action, ways in enumerate(count_draws(held, pool).tolist())
    }

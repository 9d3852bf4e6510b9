"""What the critic may see of the rivals' hands, in training only.

It explains much of a round's luck, so advantages are less noisy. The policy never gets it, and a
model plays without its critic.
"""

import numpy as np

from chicago_env.cards.core import left_of
from chicago_env.cards.hands import category_of, strength
from chicago_env.cards.sets import higher_in_suit, suit_of
from chicago_env.cards.state import HAND_SIZE, MAX_PLAYERS
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import count_bits, highest_bit, lowest_bit

_PER_SLOT, _PER_RIVAL = 3, 3
_RIVALS_AT = _PER_SLOT * HAND_SIZE
_SHOWDOWN_AT = _RIVALS_AT + _PER_RIVAL * (MAX_PLAYERS - 1)
HIDDEN_SIZE = _SHOWDOWN_AT + 3


@compiled
def write_hidden(games: np.ndarray, rows: np.ndarray, seats: np.ndarray, out: np.ndarray) -> None:
    """Fill the zeroed `out`, which has a row of HIDDEN_SIZE for each of `rows`."""
    for index in range(len(rows)):
        game = games[rows[index]]
        public, seat = game.public, seats[rows[index]]
        own, theirs, best = game.seats[seat], 0, 0
        for rival in range(public.players - 1):
            seat = left_of(public, seat)
            hand, value = game.seats[seat].hand, strength(game.seats[seat].poker_hand)
            theirs, best = theirs | hand, max(best, value)
            at = _RIVALS_AT + _PER_RIVAL * rival
            out[index, at] = category_of(value) / 3
            if hand:
                out[index, at + 1] = highest_bit(hand) / 52
                out[index, at + 2] = lowest_bit(hand) / 52
        hand = own.hand
        for slot in range(count_bits(hand)):
            card = highest_bit(hand)
            hand ^= 1 << card
            higher = count_bits(theirs & higher_in_suit(card))
            out[index, slot] = higher == 0
            out[index, HAND_SIZE + slot] = higher / 2
            out[index, 2 * HAND_SIZE + slot] = count_bits(theirs & suit_of(card)) / 2
        mine = strength(own.poker_hand)
        points = min(public.rules.hand_points[category_of(max(mine, best))], 16) / 4
        out[index, _SHOWDOWN_AT] = mine > best
        out[index, _SHOWDOWN_AT + 1] = points if mine > best else 0
        out[index, _SHOWDOWN_AT + 2] = points if mine < best else 0

"""64-bit names for what a seat knows in a one-round game, under any renaming of the suits.

Seats are counted from the dealer's left, so a name holds whoever deals. Stored tables are indexed
by these names, which therefore must never change.
"""

import itertools

import numpy as np

from chicago_agents.estimates.draws.lookup import position_of
from chicago_env.cards.core import left_of, open_card, refused_card
from chicago_env.cards.knowledge import hand_after
from chicago_env.cards.sets import CLUBS, cards_in_slots
from chicago_env.cards.state import NOBODY, PASS, PLAY, Knowledge, Public
from chicago_env.jit import compiled, inlined
from chicago_env.rng import subkey

# A renaming has two bits for each suit, which say what it becomes.
SAME_SUITS = 0b11_10_01_00
NO_ACTION = -1


def renamings(suits: int) -> np.ndarray:
    orders = ((*order, *range(suits, 4)) for order in itertools.permutations(range(suits)))
    return np.array([sum(new << 2 * old for old, new in enumerate(order)) for order in orders])


@inlined
def _renamed(cards: int, renaming: int) -> int:
    renamed = 0
    for suit in range(4):
        renamed |= ((cards >> suit) & CLUBS) << ((renaming >> 2 * suit) & 3)
    return renamed


@inlined
def _position(public: Public, seat: int) -> int:
    return NOBODY if seat == NOBODY else position_of(public, seat)


@compiled
def play_key(know: Knowledge, action: int, renaming: int, key: int) -> int:
    """Adds to a key the hand, the calls and the tricks, and the action to come."""
    public, hand = know.public, know.own.hand
    if 0 <= action < PASS:
        cards = cards_in_slots(hand, action if action < PLAY else 1 << (action - PLAY))
        key = subkey(key, _renamed(cards, renaming))
    moment = (0 if 0 <= action < PASS else action) * 8 + public.phase
    for seat in (know.seat + 0, public.turn + 0, public.caller + 0):
        moment = moment * 8 + _position(public, seat)
    key = subkey(subkey(key, moment), _renamed(hand, renaming))
    for play in range(public.play_count):
        key = subkey(key, _renamed(1 << public.play_cards[play], renaming))
    return key


@compiled
def state_key(know: Knowledge, action: int, renaming: int, recall: bool) -> int:
    """Of all that the seat knows. With `recall`, that includes which cards came at which draw."""
    public, key = know.public, 0
    for draw in range(public.rules.draws):
        key = subkey(key, _renamed(know.own.discards[draw], renaming))
        if recall:
            key = subkey(key, _renamed(hand_after(know, draw), renaming))
        seat, told = public.dealer, 0
        for _ in range(public.players):
            seat = left_of(public, seat)
            told = (
                told * 16 + 2 * public.drawn[seat, draw] + (refused_card(public, draw, seat) != 0)
            )
            if public.opened[draw, seat]:
                key = subkey(key, _renamed(open_card(public, draw, seat), renaming))
            if draw < public.scorings:
                told = told * 16 + public.announced[draw, seat]
        if draw < public.scorings:
            told = (
                told * 16
                + 2 * _position(public, public.awarded_to[draw])
                + ((public.resets >> draw) & 1)
            )
            key = subkey(key, _renamed(public.shown[draw], renaming))
        key = subkey(key, told)
    return play_key(know, action, renaming, key)


@inlined
def least_key(know: Knowledge, action: int, ways: np.ndarray, recall: bool) -> int:
    """One name for all states and actions that differ only by these renamings."""
    least = state_key(know, action, ways[0], recall)
    for way in range(1, len(ways)):
        least = min(least, state_key(know, action, ways[way], recall))
    return least

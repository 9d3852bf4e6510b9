"""The inputs that spell the round out card by card, for a network with `history`."""

import numpy as np

from chicago_agents.features.schema import Position
from chicago_agents.features.seats import top_rank
from chicago_env.cards.core import left_of
from chicago_env.cards.sets import suit_of
from chicago_env.cards.state import HAND_SIZE, MAX_DRAWS, Knowledge
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import count_bits, lowest_bit


@compiled
def _count_ranks(cards: int, out: np.ndarray) -> None:
    while cards:
        out[lowest_bit(cards) >> 2] += 1
        cards &= cards - 1


@compiled
def write_history(know: Knowledge, out: Position) -> None:
    """`out` is a cleared `NAMED_POSITION`."""
    public, hand, table = know.public, know.own.hand, out.table_history
    own_played, discarded = public.played & know.own.poker_hand, 0
    for draw in range(MAX_DRAWS):
        discarded |= know.own.discards[draw]
    _count_ranks(hand, table.held_ranks)
    _count_ranks(discarded, table.discarded_ranks)

    rest = hand
    for slot in range(count_bits(hand)):
        card, one = lowest_bit(rest), out.card_history[slot]
        rest &= rest - 1
        suit = suit_of(card)
        one.own_rank[card >> 2] = 1
        _count_ranks(hand & suit, one.suit_held)
        _count_ranks(discarded & suit, one.suit_discarded)
        _count_ranks(own_played & suit, one.suit_own_played)
        _count_ranks((public.played ^ own_played) & suit, one.suit_rivals_played)

    seat = know.seat + 0
    for place in range(public.players):
        for draw in range(MAX_DRAWS):
            if public.drawn[seat, draw] >= 0:
                table.cards_drawn[place, draw, min(public.drawn[seat, draw], 3)] = 1
        # A fifth trick leaves nobody a choice.
        for play in range(min(public.play_count, public.players * (HAND_SIZE - 1))):
            if public.play_seats[play] != seat:
                continue
            trick, played = play // public.players, public.play_cards[play] + 0
            led = public.play_cards[trick * public.players] + 0
            table.played_ranks[place, played >> 2] += 1
            table.trick_rank[place, trick] = top_rank(1 << played)
            table.trick_led[place, trick] = played == led
            table.trick_threw[place, trick] = (played ^ led) & 3 != 0
            rest = hand
            for slot in range(count_bits(hand)):
                same_suit = (lowest_bit(rest) ^ played) & 3 == 0
                out.card_history[slot].suit_in_trick[place, trick] = same_suit
                rest &= rest - 1
        seat = left_of(public, seat)

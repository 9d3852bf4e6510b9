"""The inputs of each held card: its place in the hand, and clues to who can beat it."""

import numpy as np

from chicago_agents.features.seats import top_rank
from chicago_env.cards.core import beating, left_of, playable
from chicago_env.cards.knowledge import unseen_cards
from chicago_env.cards.sets import (
    ACE,
    JACK,
    KING,
    QUEEN,
    higher_in_suit,
    rank_of,
    ranks_held,
    suit_of,
)
from chicago_env.cards.state import HAND_SIZE, NOBODY, TRICK, Knowledge
from chicago_env.jit import inlined
from chicago_env.jit.intrinsics import count_bits, highest_bit, lowest_bit

_TEN_AND_UP, _KING_AND_UP = -1 << 4 * (JACK - 1), -1 << 4 * KING


@inlined
def _rivals_plays(know: Knowledge) -> tuple[int, int, int, int]:
    """The cards that rivals led, threw on another suit and followed with in vain; and the last."""
    public = know.public
    led = threw = ducked = latest = best = 0
    for play in range(public.play_count):
        card, leads = public.play_cards[play], play % public.players == 0
        follows = not leads and (card ^ best) & 3 == 0
        if public.play_seats[play] != know.seat:
            latest, led = 1 << card, led | leads << card
            threw |= (not leads and not follows) << card
            ducked |= (follows and card < best) << card
        best = card if leads or (follows and card > best) else best
    return led, threw, ducked, latest


@inlined
def _followers_voids(know: Knowledge) -> int:
    """Four bits for each rival yet to play to this trick: the suits that it lacks."""
    public, seat, voids = know.public, know.seat, 0
    for place in range(1, public.players - public.on_table):
        seat = left_of(public, seat)
        voids |= public.voids[seat] << 4 * place
    return voids


@inlined
def write_cards(know: Knowledge, taken: int, offered: int, out: np.ndarray) -> None:
    """`taken` holds the open cards that rivals may still have, and `offered` the one on offer."""
    public, hand, unseen = know.public, know.own.hand, unseen_cards(know)
    led, threw, ducked, latest = _rivals_plays(know)
    own_played = public.played & know.own.poker_hand
    rivals_played = public.played ^ own_played
    # Players keep pairs, so a card that a rival played hints at the others of its rank.
    hinted = 15 * ranks_held(rivals_played) & unseen
    shown = (public.shown[0] | public.shown[1]) & unseen
    followers_voids, next_voids = _followers_voids(know), public.voids[left_of(public, know.seat)]
    caller_voids = public.voids[public.caller] if public.caller != NOBODY else 0
    legal = playable(public, hand) if public.phase == TRICK else 0
    takers, rest = beating(public, legal) if public.on_table else 0, hand
    for slot in range(count_bits(hand)):
        card, one = lowest_bit(rest), out[slot]
        rest &= rest - 1
        suit, above, rank = suit_of(card), higher_in_suit(card), card >> 2

        one.ace, one.king, one.queen = rank == ACE, rank == KING, rank == QUEEN
        one.from_top = count_bits(rest) / 4
        one.suit_top = count_bits(unseen & higher_in_suit(highest_bit(hand & suit))) / 6
        one.suit_bottom = (lowest_bit(hand & suit) >> 2) / 12
        one.honours_unseen = count_bits(unseen & above & _KING_AND_UP) / 2
        royal = hand & suit & _TEN_AND_UP
        one.royal_draw = (royal >> card & 1) * (count_bits(royal) >= HAND_SIZE - 1)
        one.offered = offered >> card & 1

        one.higher_hinted = count_bits(hinted & above)
        one.lower_hinted = count_bits(hinted & suit & ~above)
        one.higher_shown = count_bits(shown & above)
        one.higher_taken, one.suit_taken = count_bits(taken & above), count_bits(taken & suit)
        one.followers_void = count_bits(followers_voids & suit)
        one.caller_void = caller_voids >> (card & 3) & 1
        one.next_void = next_voids >> (card & 3) & 1

        seen = rivals_played & suit
        one.rivals_top, one.rivals_bottom = top_rank(seen), top_rank(seen & -seen)
        one.rivals_led, one.rivals_threw = count_bits(led & suit), count_bits(threw & suit)
        one.rivals_ducked, one.rivals_latest = top_rank(ducked & suit), latest & suit != 0
        one.rank_played = count_bits(rivals_played & rank_of(card))
        one.own_played = count_bits(own_played & suit)

        one.lowest_playable = legal & -legal == 1 << card
        one.highest_playable = legal >> card == 1
        one.cheapest_taker = takers & -takers == 1 << card

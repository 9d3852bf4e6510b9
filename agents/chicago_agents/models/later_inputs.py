"""The inputs that the first champion lacks: the rules, rare hands, and finer clues from play."""

from typing import Any

import numpy as np

from chicago_agents.estimates.winning import chance_after
from chicago_env.cards.core import beating, left_of, open_card, playable
from chicago_env.cards.hands import FULL_HOUSE, PAIR, category_of, combination, strength
from chicago_env.cards.knowledge import hand_after, unseen_cards
from chicago_env.cards.sets import (
    ACE,
    JACK,
    KING,
    higher_in_suit,
    rank_of,
    suit_of,
)
from chicago_env.cards.state import (
    DISCARD,
    HAND_SIZE,
    MAX_DRAWS,
    MAX_PLAYERS,
    NOBODY,
    ONLY_POINTS,
    TRICK,
)
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import count_bits, highest_bit, lowest_bit

_CARD = np.dtype(
    [
        (name, "f4")
        for name in (
            *("offered", "higher_taken", "suit_taken", "honours_unseen", "royal_draw"),
            *("rivals_bottom", "rivals_ducked", "rivals_latest", "rank_played", "own_played"),
            *("next_void", "lowest_playable", "highest_playable", "cheapest_taker"),
        )
    ],
    align=True,
)
_TABLE = np.dtype(
    [
        *((name, "f4") for name in ("caller_leads", "open_card", "resets", "answering")),
        ("rare_category", "f4", 4),
        *((name, "f4") for name in ("hand_wins", "hand_bars", "caller_drew", "caller_claim")),
        ("rank_that_lost", "f4", MAX_DRAWS - 1),
        ("rank_that_won", "f4", MAX_DRAWS - 1),
        *((name, "f4", MAX_PLAYERS) for name in ("drew_one", "taken_top")),
        ("stakes", "f4", 3),
        ("swing", "f4"),
    ],
    align=True,
)
LATER = np.dtype([("cards", _CARD, HAND_SIZE), ("table", _TABLE)], align=True)
LATER_CARD_INPUTS, LATER_TABLE_INPUTS = _CARD.itemsize // 4, _TABLE.itemsize // 4

_TEN_AND_UP, _KING_AND_UP = -1 << 4 * (JACK - 1), -1 << 4 * KING
_SMALL_AWARD, _FEW_POINTS = 2, 5
_LEAST_SWING, _USUAL_SWING = 0.2, 12


@inlined
def _top_rank(cards: int) -> float:
    return ((highest_bit(cards) >> 2) + 1) / (ACE + 1)


@inlined
def _write_seats(know: Struct, out: Struct) -> int:
    """It gives the open cards that rivals took and may still hold."""
    public, seat, all_taken = know.public, know.seat, 0
    for place in range(public.players):
        taken = latest = 0
        for draw in range(MAX_DRAWS):
            taken |= open_card(public, draw, seat) * (1 - (public.refused[draw] >> seat & 1))
            latest = public.drawn[seat, draw] if public.drawn[seat, draw] >= 0 else latest
        out.drew_one[place], out.taken_top[place] = latest == 1, _top_rank(taken & ~public.played)
        if seat == public.caller and place:
            out.caller_drew = latest / 3
            out.caller_claim = max(public.announced[0, seat], public.announced[1, seat]) / 3
        all_taken |= taken
        seat = left_of(public, seat)
    return all_taken & unseen_cards(know)


@inlined
def _write_hand(know: Struct, out: Struct) -> None:
    public, rules = know.public, know.public.rules
    category = category_of(strength(know.own.poker_hand))
    if category >= FULL_HOUSE:
        out.rare_category[category - FULL_HOUSE] = 1
    score = public.scores[know.seat]
    scored = score + rules.hand_points[category]
    out.hand_wins, out.hand_bars = scored >= rules.target, score < rules.no_draw_from <= scored
    # Among equal claims, who scored tells whether a rival's cards are above or below one's own.
    for scoring in range(public.scorings):
        claim, scorer = public.announced[scoring, know.seat], public.awarded_to[scoring]
        equals = 0
        for seat in range(public.players):
            equals += public.announced[scoring, seat] == claim
        if claim >= PAIR and equals > 1 and public.announced[scoring, scorer & 3] == claim:
            rank = _top_rank(combination(hand_after(know, scoring + 1), claim))
            out.rank_that_won[scoring] = rank * (scorer == know.seat)
            out.rank_that_lost[scoring] = rank * (scorer != know.seat)


@inlined
def _write_cards(know: Struct, taken: int, offered: int, out: np.ndarray) -> None:
    public, hand, unseen = know.public, know.own.hand, unseen_cards(know)
    ducked = latest = best = 0
    for play in range(public.play_count):
        card = public.play_cards[play]
        follows = play % public.players != 0 and (card ^ best) & 3 == 0
        if public.play_seats[play] != know.seat:
            latest, ducked = 1 << card, ducked | (follows and card < best) << card
        best = card if play % public.players == 0 or (follows and card > best) else best
    own_played = public.played & know.own.poker_hand
    rivals_played = public.played ^ own_played
    legal = playable(public, hand) if public.phase == TRICK else 0
    takers = beating(public, legal) if public.on_table else 0
    next_voids, rest = public.voids[left_of(public, know.seat)], hand
    for slot in range(count_bits(hand)):
        card, one = lowest_bit(rest), out[slot]
        rest &= rest - 1
        suit, above = suit_of(card), higher_in_suit(card)
        one.offered = offered >> card & 1
        one.higher_taken, one.suit_taken = count_bits(taken & above), count_bits(taken & suit)
        one.honours_unseen = count_bits(unseen & above & _KING_AND_UP) / 2
        royal = hand & suit & _TEN_AND_UP
        one.royal_draw = (royal >> card & 1) * (count_bits(royal) >= HAND_SIZE - 1)
        one.rivals_bottom = _top_rank(rivals_played & suit & -(rivals_played & suit))
        one.rivals_ducked, one.rivals_latest = _top_rank(ducked & suit), latest & suit != 0
        one.rank_played = count_bits(rivals_played & rank_of(card))
        one.own_played, one.next_void = count_bits(own_played & suit), next_voids >> (card & 3) & 1
        one.lowest_playable = legal & -legal == 1 << card
        one.highest_playable = legal >> card == 1
        one.cheapest_taker = takers & -takers == 1 << card


@inlined
def stake(model: Struct, know: Struct, who: int, points: Any, base: float, unit: float) -> float:
    """What an award does to the chance of winning, in units for each of its points."""
    change = (chance_after(model, know.public, know.seat, who, points) - base) / unit
    return min(max(change / max(abs(points), _FEW_POINTS), -4.0), 4.0)


@inlined
def _undone(per_point: float, points: int) -> float:
    """A `stake` for all of its points."""
    return per_point * max(points, _FEW_POINTS)


@inlined
def _write_swing(know: Struct, stakes: np.ndarray, out: Struct, inputs: Struct) -> None:
    """What hangs on the tricks. Card scores are multiples of it, so they suit any scores."""
    public, rules = know.public, know.public.rules
    hand = rules.hand_points[max(category_of(strength(know.own.poker_hand)), PAIR)]
    trick, call = rules.last_trick_points, rules.chicago_points
    if public.caller == NOBODY:
        # With the final hand going to nobody, to this seat, and to the rival.
        won, lost = _undone(stakes[2], trick), _undone(stakes[6], trick)
        own = _undone(stakes[3], trick + hand) - lost - _undone(stakes[0], hand)
        rivals = _undone(out.stakes[0], _SMALL_AWARD) - _undone(out.stakes[1], trick + _SMALL_AWARD)
        swing, size = (won - lost + own + won + rivals) / 3, abs(won - lost) + abs(own)
        size = (size + abs(won + rivals)) / 3
    elif public.caller == know.seat:
        swing = _undone(stakes[4], call + hand) - _undone(stakes[5], call)
        size = abs(swing)
    else:
        swing = _undone(out.stakes[2], call) - _undone(stakes[7], call)
        size = abs(swing)
    inputs.swing = _LEAST_SWING + size / _USUAL_SWING
    out.swing = swing / _USUAL_SWING / inputs.swing


@compiled
def write_later(
    know: Struct, model: Struct, rival: int, stakes: np.ndarray, inputs: Struct, out: Struct
) -> None:
    """Fill a cleared `LATER` record. `inputs` has its `base` and `unit`, and gets its `swing`."""
    public, rules, table = know.public, know.public.rules, out.table
    table.caller_leads, table.open_card = rules.caller_leads, rules.open_card
    table.resets = rules.four_of_a_kind != ONLY_POINTS
    draw, offered = public.draw - 1, 0
    if public.phase == DISCARD and public.drawn[know.seat, draw] < 0:
        offered = open_card(public, draw, know.seat)
    table.answering = offered != 0
    _write_hand(know, table)
    _write_cards(know, _write_seats(know, table), offered, out.cards)
    trick, base, unit = np.int64(rules.last_trick_points), float(inputs.base), float(inputs.unit)
    table.stakes[0] = stake(model, know, rival, np.int64(_SMALL_AWARD), base, unit)
    table.stakes[1] = stake(model, know, rival, trick + _SMALL_AWARD, base, unit)
    table.stakes[2] = stake(model, know, rival, -np.int64(rules.chicago_points), base, unit)
    if public.phase == TRICK:
        _write_swing(know, stakes, table, inputs)

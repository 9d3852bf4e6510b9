"""A seat's knowledge as arrays for a network: the features that `layout` lists, and the mask."""

import numpy as np

from chicago_env.cards.core import beating, first_leader, left_of, may_call, playable
from chicago_env.cards.hands import FLUSH, category_of, combination, strength
from chicago_env.cards.knowledge import actions_open, unseen_cards
from chicago_env.cards.layout import BOUND, OBSERVATION, OBSERVATION_SIZE
from chicago_env.cards.sets import higher_in_suit, rank_of, ranks_in, suit_of
from chicago_env.cards.state import (
    ACTIONS,
    ALWAYS,
    DISCARD,
    MAX_DRAWS,
    NOBODY,
    ROUND_OVER,
    TRICK,
)
from chicago_env.jit import Record, compiled, inlined
from chicago_env.jit.intrinsics import clear_record, count_bits, highest_bit, lowest_bit, record_at


def _straight_draws() -> np.ndarray:
    """For each set of ranks, two bits a rank: the nearly complete straights that it is in."""
    held = np.arange(1 << 13)
    table = np.zeros(1 << 13, np.int32)
    for window in (0b1_0000_0000_1111, *(31 << low for low in range(9))):
        near = np.bitwise_count(held & window) >= 4
        table += near * np.int32(sum(4**rank for rank in range(13) if window >> rank & 1))
    return table


_STRAIGHT_DRAWS = _straight_draws()


@inlined
def _scaled(count: int, unit: float) -> np.float32:
    return np.float32(count) * np.float32(1 / unit)


@inlined
def _clipped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def _write_slots(know: Record, made: int, out: Record) -> None:
    public, hand = know.public, know.own.hand
    unseen = unseen_cards(know)
    straights = _STRAIGHT_DRAWS[ranks_in(know.own.poker_hand)]
    in_turn = public.phase == TRICK and public.turn == know.seat
    legal = playable(public, hand) if in_turn else 0
    winners = beating(public, hand) if public.on_table else 0
    rivals_played = public.played & ~know.own.poker_hand
    rivals_voids = 0
    for seat in range(public.players):
        rivals_voids |= (public.voids[seat] if seat != know.seat else 0) << 4 * seat
    per_rival = np.float32(1) / np.float32(public.players - 1)

    rest = hand
    for slot in range(count_bits(hand)):
        card = lowest_bit(rest)
        rest &= rest - 1
        suit, above = suit_of(card), higher_in_suit(card)
        length, higher = count_bits(hand & suit), count_bits(unseen & above)
        out.held[slot] = 1
        out.rank[slot] = _scaled(card >> 2, 12.0)
        out.suit[slot] = _scaled(card & 3, 3.0)
        out.rank_mates[slot] = _scaled(count_bits(hand & rank_of(card)) - 1, 2.0)
        out.in_combination[slot] = (made >> card) & 1
        out.rank_unseen[slot] = _scaled(count_bits(unseen & rank_of(card)), 3.0)
        out.suit_mates[slot] = _scaled(length - 1, 4.0)
        out.flush_draw[slot] = length >> 2
        out.straight_draw[slot] = _scaled((straights >> 2 * (card >> 2)) & 3, 2.0)
        out.higher_held[slot] = _scaled(count_bits(hand & above), 2.0)
        out.higher_unseen[slot] = _scaled(higher, 6.0)
        out.lower_unseen[slot] = _scaled(count_bits(unseen & suit) - higher, 6.0)
        out.unbeatable[slot] = higher == 0
        out.suit_topped[slot] = hand & suit > unseen & suit
        out.playable[slot] = (legal >> card) & 1
        out.beats_trick[slot] = (winners >> card) & 1
        out.rivals_void[slot] = np.float32(count_bits(rivals_voids & suit)) * per_rival
        out.suit_played[slot] = _scaled(count_bits(rivals_played & suit), 2.0)


@inlined
def _place(know: Record, seat: int) -> int:
    """How many seats to the observer's left."""
    return seat - know.seat + (know.public.players if seat < know.seat else 0)


@inlined
def _write_seats(know: Record, out: Record) -> None:
    public, rules = know.public, know.public.rules
    per_point = 1.0 / rules.target
    seat, best_rival = know.seat, ALWAYS
    for place in range(public.players):
        score = public.scores[seat]
        best_rival = max(best_rival, score if place else ALWAYS)
        out.seated[place] = 1
        out.score[place] = _clipped(score * per_point, -BOUND, BOUND)
        out.near_target[place] = _scaled(min(max(score - rules.target + 20, 0), 20), 20.0)
        out.near_lock[place] = _scaled(min(max(score - rules.no_draw_from + 10, 0), 10), 10.0)
        out.may_call[place] = may_call(public, seat)
        out.locked[place] = public.locked[seat]
        out.voids[place] = _scaled(count_bits(public.voids[seat]), 2.0)
        for draw in range(MAX_DRAWS):
            out.drawn[draw, place] = _scaled(public.drawn[seat, draw] + 1, 4.0)
        for scoring in range(MAX_DRAWS - 1):
            out.announced[scoring, place] = _scaled(public.announced[scoring, seat], 3.0)
            out.scored[scoring, place] = public.awarded_to[scoring] == seat
        seat = left_of(public, seat)
    out.dealer[_place(know, public.dealer)] = 1
    if public.caller != NOBODY:
        out.caller[_place(know, public.caller)] = out.called = 1
    if public.on_table:
        out.winning[_place(know, public.best_seat)] = 1
    out.lead = _clipped(2 * (public.scores[know.seat] - best_rival) * per_point, -BOUND, BOUND)


@inlined
def _write_table(know: Record, category: int, made: int, out: Record) -> None:
    public, rules = know.public, know.public.rules
    if public.phase < ROUND_OVER:
        out.phase[public.phase] = 1
    if public.phase == DISCARD:
        out.draws_left[rules.draws - public.draw] = 1
    elif public.phase == TRICK:
        out.trick[public.trick] = 1
        out.leading = public.on_table == 0
        out.to_follow = _scaled(public.players - 1 - public.on_table, 3.0)
        out.best_rank = _scaled((public.best_card >> 2) + 1 if public.on_table else 0, 13.0)
    out.players[public.players - 2] = 1
    out.category[min(category, FLUSH)] = 1
    if public.scorings:
        claimed = 0
        for seat in range(public.players):
            claim = public.announced[public.scorings - 1, seat]
            claimed = max(claimed, claim if seat != know.seat else 0)
        out.standing[1 + (category > claimed) - (category < claimed)] = 1
    out.hand_points = _scaled(min(rules.hand_points[category], 16), 8.0)
    out.combination_rank = _scaled((highest_bit(made) >> 2) + 1, 13.0)
    caller = know.seat if public.phase < TRICK and public.caller == NOBODY else public.caller
    out.leads_first = first_leader(public, caller) == know.seat
    out.round = np.float32(public.round) / np.float32(rules.max_rounds)
    out.scorings = _scaled(public.scorings, 2.0)
    out.reshuffled = public.reshuffled


@inlined
def _write_cards(cards: int, table: np.ndarray, line: int) -> None:
    for index in range(count_bits(cards)):
        table[line, index] = _scaled(lowest_bit(cards) + 1, 52.0)
        cards &= cards - 1


@inlined
def _write_history(know: Record, out: Record) -> None:
    public = know.public
    tricks_played = 0  # four bits a place
    for play in range(public.play_count):
        card, place = public.play_cards[play], _place(know, public.play_seats[play])
        out.plays[place, (tricks_played >> 4 * place) & 7] = _scaled(card + 1, 52.0)
        out.last_rank[place] = _scaled((card >> 2) + 1, 13.0)
        tricks_played += 1 << 4 * place
    for draw in range(MAX_DRAWS):
        _write_cards(know.own.discards[draw], out.discards, draw)
    for scoring in range(MAX_DRAWS - 1):
        _write_cards(public.shown[scoring], out.shown, scoring)


@compiled
def write_observation(know: Record, out: Record) -> None:
    """Fill an `OBSERVATION` record."""
    clear_record(out)
    category = category_of(strength(know.own.poker_hand))
    made = combination(know.own.poker_hand, category)
    _write_slots(know, made, out)
    _write_seats(know, out)
    _write_table(know, category, made, out)
    _write_history(know, out)


@inlined
def write_row(know: Record, observations: np.ndarray, masks: np.ndarray, row: int) -> None:
    """Fill one row of contiguous observation and mask arrays."""
    address = observations.ctypes.data + row * 4 * OBSERVATION_SIZE
    write_observation(know, record_at(address, OBSERVATION))
    legal = actions_open(know)
    flat_masks = masks.reshape(masks.size)
    for action in range(ACTIONS):
        flat_masks[row * ACTIONS + action] = (legal >> action) & 1


@compiled
def _write_rows(knowledge: np.ndarray, observations: np.ndarray, masks: np.ndarray) -> None:
    for row in range(len(knowledge)):
        write_row(knowledge[row], observations, masks, row)


def observe(knowledge: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The observations and action masks of an array of knowledge records."""
    observations = np.empty((len(knowledge), OBSERVATION_SIZE), np.float32)
    masks = np.empty((len(knowledge), ACTIONS), np.int8)
    _write_rows(knowledge, observations, masks)
    return observations, masks

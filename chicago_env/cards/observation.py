"""A seat's knowledge as arrays for a network: the features that `layout` lists, and the mask.

Nearly every feature is a small count over a fixed unit. The counts are written as bytes and turned
into floats eight at a time. Where it can, the code handles the four seats at once.
"""

import math

import numpy as np

from chicago_env.cards import seat_words as words
from chicago_env.cards.core import beating, first_leader, may_call, playable
from chicago_env.cards.custom_observation import write_customs
from chicago_env.cards.hands import FLUSH, category_of, combination, strength
from chicago_env.cards.knowledge import actions_open, knowledge_of, unseen_cards
from chicago_env.cards.layout import (
    BOUND,
    CUSTOMS,
    FEATURES,
    OBSERVATION,
    OBSERVATION_SIZE,
    SEAT_FEATURES,
    SIZES,
    SLOT_FEATURES,
)
from chicago_env.cards.sets import ACE, CLUBS, rank_counts, ranks_held, suit_of
from chicago_env.cards.state import (
    ACTIONS,
    ALWAYS,
    DISCARD,
    HAND_SIZE,
    MAX_DRAWS,
    MAX_PLAYERS,
    NOBODY,
    OPEN,
    ROUND_OVER,
    TRICK,
    Knowledge,
    Public,
)
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import (
    bit_spreader,
    byte_scaler,
    clamp_four,
    clear_record,
    count_bits,
    highest_bit,
    lowest_bit,
    read_four,
    record_at,
    scratch_record,
    word_turner,
    write_four,
)

_FEATURES_BY_UNIT = {
    2: "rank_mates straight_draw higher_held suit_played voids scorings",
    3: "suit rank_unseen announced to_follow",
    4: "suit_mates drawn",
    6: "higher_unseen lower_unseen rivals_void",
    8: "hand_points",
    10: "near_lock",
    12: "rank",
    13: "last_rank combination_rank best_rank",
    20: "near_target",
    52: "plays discards shown",
}
_UNITS = {name: unit for unit, names in _FEATURES_BY_UNIT.items() for name in names.split()}
_COUNTS = np.dtype([(feature.name, "u1", feature.shape) for feature in FEATURES], align=True)
_scale_counts = byte_scaler(
    [
        1 / _UNITS.get(name, 1)
        for name in _COUNTS.names or ()
        for _ in range(_COUNTS[name].itemsize)
    ],
)
_turn_seats = word_turner(
    HAND_SIZE * len(SLOT_FEATURES), sum(math.prod(seat.shape[:-1]) for seat in SEAT_FEATURES)
)
_write_mask = bit_spreader(ACTIONS)
_FIVE = 12  # the card that tops the lowest straight

assert _COUNTS["phase"].shape == (TRICK + 1,), "the later phases are among the `CUSTOMS`"
assert (HAND_SIZE, MAX_DRAWS) == (5, 3), "the shifts and masks below are for these sizes"


@inlined
def _sums_of_five(counts: int) -> int:
    """Four bits a rank: its own count plus those of the four ranks below."""
    return counts * 0x11111


@inlined
def _near_straights(hand: int) -> int:
    """The club of the top rank of each straight that lacks at most one rank."""
    held = ranks_held(hand)
    low_ace = held >> 4 * ACE << _FIVE
    return ((_sums_of_five(held) + low_ace) >> 2) & CLUBS


@inlined
def _straights_through(tops: int) -> int:
    """Four bits a rank: how many of the straights with these top ranks it is in."""
    low_ace = (tops >> _FIVE & 1) << 4 * ACE
    return (_sums_of_five(tops >> _FIVE) >> 4) + low_ace


@inlined
def _count_slots(know: Knowledge, made: int, out: Struct) -> None:
    hand, unseen = know.own.hand, unseen_cards(know)
    # Four bits a rank: the unseen cards in the low two, and the other held cards in the high two.
    held = rank_counts(hand)
    by_rank = rank_counts(unseen & 15 * ranks_held(hand)) | (held - ranks_held(hand)) << 2
    straights = _straights_through(_near_straights(know.own.poker_hand))
    rest, slot = hand, 0
    while rest:
        card = lowest_bit(rest)
        rest &= rest - 1
        suit, counts = suit_of(card), by_rank >> (card & ~3)
        length, higher = count_bits(hand & suit), count_bits((unseen >> card) & CLUBS)
        out.held[slot] = 1
        out.rank[slot] = card >> 2
        out.suit[slot] = card & 3
        out.rank_mates[slot] = (counts >> 2) & 3
        out.in_combination[slot] = (made >> card) & 1
        out.rank_unseen[slot] = counts & 3
        out.suit_mates[slot] = length - 1
        out.flush_draw[slot] = length >> 2
        out.straight_draw[slot] = (straights >> (card & ~3)) & 3
        out.higher_held[slot] = count_bits(rest & suit)
        out.higher_unseen[slot] = higher
        out.lower_unseen[slot] = count_bits(unseen & suit) - higher
        out.unbeatable[slot] = higher == 0
        out.suit_topped[slot] = hand & suit > unseen & suit
        slot += 1


@inlined
def _clamped(value: int, high: int) -> int:
    value = value if value > 0 else 0
    return value if value < high else high


@inlined
def _count_seats(public: Public, out: Struct) -> None:
    """By absolute seat number, until `_turn_seats` puts the observer first."""
    rules = public.rules
    write_four(out.seated, 0, words.EACH_SEAT)
    write_four(out.near_target, 0, clamp_four(public.scores, 20 - rules.target, 20))
    write_four(out.near_lock, 0, clamp_four(public.scores, 10 - rules.no_draw_from, 10))
    write_four(out.locked, 0, read_four(public.locked, 0))
    write_four(out.voids, 0, rank_counts(read_four(public.voids, 0)))
    for seat in range(MAX_PLAYERS):
        out.may_call[seat] = may_call(public, seat)
        for draw in range(MAX_DRAWS):
            out.drawn[draw, seat] = public.drawn[seat, draw] + 1
    out.dealer[public.dealer & 3] = 1
    out.caller[public.caller & 3] = public.caller != NOBODY
    out.winning[public.best_seat & 3] = public.on_table != 0
    for scoring in range(MAX_DRAWS - 1):
        line, scorer = scoring * MAX_PLAYERS, public.awarded_to[scoring]
        write_four(out.announced, line, read_four(public.announced, line))
        out.scored[scoring, scorer & 3] = scorer != NOBODY


@inlined
def _calls_are_over(public: Public) -> bool:
    return (public.phase == TRICK) | (public.phase >= ROUND_OVER) | (public.trick != 0)


@inlined
def _count_table(know: Knowledge, category: int, made: int, out: Struct) -> None:
    public, rules = know.public, know.public.rules
    if public.phase <= TRICK:
        out.phase[public.phase & 3] = 1
    out.draws_left[(rules.draws - public.draw) & 3] = (public.phase == DISCARD) | (
        public.phase == OPEN
    )
    out.players[(public.players - 2) & 3] = 1
    out.category[_clamped(category, FLUSH)] = 1
    latest = read_four(public.announced, MAX_PLAYERS * (public.scorings >> 1))
    claims = words.without_seat(latest, know.seat)
    reached, passed = words.reaching(claims, category), words.reaching(claims, category + 1)
    out.standing[(reached == 0) + (passed == 0)] = public.scorings != 0
    out.hand_points = _clamped(rules.hand_points[category], 16)
    out.combination_rank = (highest_bit(made) >> 2) + 1
    caller = public.caller if _calls_are_over(public) else know.seat
    out.leads_first = first_leader(public, caller) == know.seat
    out.scorings = public.scorings
    out.reshuffled = public.reshuffled


@inlined
def _count_cards(cards: int, table: np.ndarray, line: int) -> None:
    numbered_from_1 = cards << 1
    for index in range(HAND_SIZE):
        table[line, index] = lowest_bit(numbered_from_1) & 63  # 64 when none is left
        numbered_from_1 &= numbered_from_1 - 1


@inlined
def _count_history(know: Knowledge, out: Struct) -> None:
    for draw in range(MAX_DRAWS):
        _count_cards(know.own.discards[draw], out.discards, draw)
    for scoring in range(MAX_DRAWS - 1):
        _count_cards(know.public.shown[scoring], out.shown, scoring)


@inlined
def _count_tricks(know: Knowledge, out: Struct) -> None:
    """The features that stay zero until the calls are over."""
    public, hand, me, players = know.public, know.own.hand, know.seat, know.public.players
    on_table = public.on_table != 0
    rivals_voids = words.without_seat(read_four(public.voids, 0), me)
    legal = playable(public, hand) if public.turn == me else 0
    winners = beating(public, hand) * on_table
    rivals_played = public.played & ~know.own.poker_hand
    sixths_per_rival = 6 if players == 2 else 6 - players
    rest, slot = hand, 0
    while rest:
        card = lowest_bit(rest)
        rest &= rest - 1
        out.playable[slot] = (legal >> card) & 1
        out.beats_trick[slot] = (winners >> card) & 1
        out.rivals_void[slot] = count_bits(rivals_voids & suit_of(card)) * sixths_per_rival
        out.suit_played[slot] = count_bits(rivals_played & suit_of(card))
        slot += 1

    out.called = public.caller != NOBODY
    if public.phase == TRICK:
        out.trick[public.trick & 7] = 1
        out.leading = not on_table
        out.to_follow = players - 1 - public.on_table
        out.best_rank = ((public.best_card >> 2) + 1) * on_table


@inlined
def _count_plays(know: Knowledge, out: Struct) -> None:
    public, players = know.public, know.public.players
    trick = start = latest = 0
    while start < public.play_count:
        played = words.ones_for_first(_clamped(public.play_count - start, players))
        behind = know.seat - public.play_seats[start & 31]
        first = behind + players if behind < 0 else behind
        cards = words.turned(read_four(public.play_cards, start) + played, first, players)
        for place in range(MAX_PLAYERS):
            out.plays[place, trick] = cards >> 8 * place
        latest = words.overlaid(latest, cards)
        trick, start = trick + 1, start + players
    write_four(out.last_rank, 0, words.ranks_of_cards(latest))


@inlined
def _bounded(value: float) -> float:
    return BOUND if value > BOUND else -BOUND if value < -BOUND else value


@inlined
def _write_ratios(know: Knowledge, out: Struct) -> None:
    """The features whose unit depends on the rules."""
    public, scores = know.public, know.public.scores
    per_point, best_rival = 1.0 / public.rules.target, ALWAYS
    seats = words.turned(words.SEAT_NUMBERS, know.seat, public.players)
    own = scores[seats & 3]
    out.score[0] = own * per_point
    for place in range(1, MAX_PLAYERS):
        if place < public.players:
            score = scores[(seats >> 8 * place) & 3]
            out.score[place] = score * per_point
            best_rival = score if score > best_rival else best_rival
    out.lead = 2 * (own - best_rival) * per_point
    rounds = public.rules.rounds if public.rules.rounds else public.rules.max_rounds
    out.round = np.float32(public.round) / np.float32(rounds)
    # The union of the bits is at least each score, or negative if any is.
    if not 0 <= scores[0] | scores[1] | scores[2] | scores[3] <= 4 * public.rules.target:
        out.lead = _bounded(out.lead)
        for place in range(MAX_PLAYERS):
            out.score[place] = _bounded(out.score[place])


@compiled
def write_observation(know: Knowledge, out: Struct) -> None:
    """Fill an `OBSERVATION` record."""
    counts = scratch_record(_COUNTS)
    clear_record(counts)
    category = category_of(strength(know.own.poker_hand))
    made = combination(know.own.poker_hand, category)
    _count_seats(know.public, counts)
    _count_slots(know, made, counts)
    _turn_seats(counts, know.seat, know.public.players)
    _count_table(know, category, made, counts)
    _count_history(know, counts)
    if _calls_are_over(know.public):
        _count_tricks(know, counts)
        _count_plays(know, counts)
    _scale_counts(out, counts)
    _write_ratios(know, out)


@inlined
def write_features(know: Knowledge, address: int, size: int) -> None:
    """The observation of the version that has this size, or that its first `size` features need."""
    write_observation(know, record_at(address, OBSERVATION))
    if size > OBSERVATION_SIZE:
        write_customs(know, record_at(address + 4 * OBSERVATION_SIZE, CUSTOMS))


@inlined
def write_at(know: Knowledge, observations: int, size: int, masks: int, row: int) -> int:
    """Fill one row of the contiguous arrays at these addresses. Returns the legal actions' bits."""
    write_features(know, observations + row * 4 * size, size)
    legal = actions_open(know)
    _write_mask(masks + row * ACTIONS, legal)
    return legal


@compiled
def _write_rows(knowledge: np.ndarray, observations: np.ndarray, masks: np.ndarray) -> None:
    first_observation, first_mask = observations.ctypes.data, masks.ctypes.data
    for row in range(len(knowledge)):
        write_at(knowledge[row], first_observation, observations.shape[1], first_mask, row)


def observe(knowledge: np.ndarray, version: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The observations and action masks of an array of knowledge records."""
    observations = np.empty((len(knowledge), SIZES[version]), np.float32)
    masks = np.empty((len(knowledge), ACTIONS), np.int8)
    _write_rows(knowledge, observations, masks)
    return observations, masks


def states_of(games: np.ndarray, version: int) -> np.ndarray:
    """For each game, every seat's observation in seat order. It shows all hidden hands."""
    players = int(games["public"]["players"][0])
    rows, seats = np.divmod(np.arange(len(games) * players), players)
    return observe(knowledge_of(games, rows, seats), version)[0].reshape(len(games), -1)

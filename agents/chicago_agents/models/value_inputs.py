"""What the champion's networks are shown: the observation, and inferences drawn from the view."""

from typing import Any

import numpy as np

from chicago_agents.estimates.draws import lookup
from chicago_agents.estimates.draws.classes import INDEX, KEPT, SUBSETS, find_kept, means_after_draw
from chicago_agents.estimates.draws.lookup import (
    ODDS,
    position_of,
    position_table,
    table_at,
    worth_table,
)
from chicago_agents.estimates.winning import WIN_MODEL, chance_after
from chicago_agents.models.later_inputs import (
    LATER,
    LATER_CARD_INPUTS,
    LATER_TABLE_INPUTS,
    stake,
    write_later,
)
from chicago_env.cards.core import beating, left_of, may_call
from chicago_env.cards.hands import PAIR, category_of, combination, matched_cards, strength
from chicago_env.cards.knowledge import unseen_cards
from chicago_env.cards.layout import OBSERVATION, SLOT_FEATURES
from chicago_env.cards.observation import write_observation
from chicago_env.cards.sets import (
    ACE,
    KING,
    QUEEN,
    higher_in_suit,
    ranks_held,
    slots_of_cards,
    suit_of,
)
from chicago_env.cards.state import DISCARD, HAND_SIZE, KEEP, MAX_DRAWS, MAX_PLAYERS, NOBODY
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import (
    address_of,
    clear_record,
    count_bits,
    highest_bit,
    lowest_bit,
    record_at,
    scratch_record,
)

# The tables for one game's rules and number of players, and whether the networks are `first`.
CONTEXT = np.dtype([("odds", ODDS), ("winning", WIN_MODEL), ("first", "i8")], align=True)

_CARD_EXTRAS = (
    *("ace", "king", "queen", "from_top", "suit_top", "suit_bottom", "higher_hinted"),
    *("lower_hinted", "followers_void", "caller_void", "rivals_led", "rivals_threw"),
    *("rivals_top", "higher_shown"),
)
_SEAT_EXTRAS = ("played_pair", "played_top", "played_bottom", "led_last", "stood_pat", "last_drawn")
_EXTRAS = np.dtype(
    [
        *((name, "f4", HAND_SIZE) for name in _CARD_EXTRAS),
        *((name, "f4", MAX_PLAYERS) for name in _SEAT_EXTRAS),
        ("best_claim", "f4", 4),
        ("stakes", "f4", 8),
        *((name, "f4") for name in ("chance", "drew", "threats", "last_trick", "all_five")),
    ],
    align=True,
)

_OBSERVED_SLOTS = len(SLOT_FEATURES)
# The observation from its seats to its plays; the raw discards and shown hands add nothing.
_OBSERVED_TABLE = OBSERVATION.fields["discards"][1] // 4 - _OBSERVED_SLOTS * HAND_SIZE  # type: ignore[index]
FIRST_CARD_INPUTS = _OBSERVED_SLOTS + len(_CARD_EXTRAS)
FIRST_TABLE_INPUTS = _OBSERVED_TABLE + _EXTRAS.itemsize // 4 - len(_CARD_EXTRAS) * HAND_SIZE
CARD_INPUTS = FIRST_CARD_INPUTS + LATER_CARD_INPUTS
TABLE_INPUTS = FIRST_TABLE_INPUTS + LATER_TABLE_INPUTS
_FLAT = np.dtype([("values", "f4", OBSERVATION.itemsize // 4)], align=True)
assert max(_EXTRAS.itemsize, LATER.itemsize) <= _FLAT.itemsize, "they are read through `_FLAT` too"

INPUTS = np.dtype(
    [
        ("cards", "f4", (HAND_SIZE, CARD_INPUTS)),
        ("table", "f4", TABLE_INPUTS),
        # A value of v stands for a chance of winning of `base + unit * v`: v is about in points.
        ("base", "f4"),
        ("unit", "f4"),
        ("swing", "f4"),  # what a card's score is multiplied by
    ],
    align=True,
)

# A move's value is a weighted sum of its terms, with weights that the network sets. The first
# terms are exact means from the odds tables.
TABLED_TERMS = 5 + lookup.POKER_TABLES
_SHOWS_TERM, _COUNT_TERMS = TABLED_TERMS, TABLED_TERMS + 1
CALL_TERM = _COUNT_TERMS + HAND_SIZE
BIAS_TERM = CALL_TERM + 1
MOVE_TERMS = BIAS_TERM + 1
TERMS = np.dtype([("by_action", "f4", (MOVE_TERMS, SUBSETS))], align=True)
_CALL_WEIGHT = 5.0  # calls swing more points than other moves


def _places(record: np.dtype, name: str, end: int) -> list[int]:
    """Of a field among the table's inputs, given where in them its record ends."""
    field, offset = record.fields[name][:2]  # type: ignore[index]
    start = end - (record.itemsize - offset) // 4
    return list(range(start, start + field.shape[0]))


_STAKES_AT = np.array(
    _places(_EXTRAS, "stakes", FIRST_TABLE_INPUTS) + _places(LATER["table"], "stakes", TABLE_INPUTS)
)
assert len(_STAKES_AT) < CALL_TERM


@inlined
def _write_inferences(know: Struct, out: Struct) -> None:
    public, hand, players = know.public, know.own.hand, know.public.players
    unseen = unseen_cards(know)
    led = threw = hinted = claim = followers_voids = 0
    seat = know.seat
    for place in range(players):
        played = leading = 0
        for play in range(public.play_count):
            if play == leading + players:
                leading = play
            if public.play_seats[play] == seat:
                card = public.play_cards[play]
                played |= 1 << card
                out.led_last[place] = play == leading
                if place and play == leading:
                    led |= 1 << card
                elif place and (card ^ public.play_cards[leading]) & 3:
                    threw |= 1 << card
        if played:
            out.played_pair[place] = matched_cards(played) != 0
            out.played_top[place] = ((highest_bit(played) >> 2) + 1) / 13
            out.played_bottom[place] = ((lowest_bit(played) >> 2) + 1) / 13
        for draw in range(MAX_DRAWS):
            if public.drawn[seat, draw] >= 0:
                out.stood_pat[place] = public.drawn[seat, draw] == 0 and not public.locked[seat]
                out.last_drawn[place] = public.drawn[seat, draw] / 3
        if place:
            hinted |= 15 * ranks_held(played)  # players keep pairs, so one card hints at its mates
            claim = max(claim, public.announced[0, seat], public.announced[1, seat])
            if place < players - public.on_table:
                followers_voids |= public.voids[seat] << 4 * place
        seat = left_of(public, seat)
    if claim:
        out.best_claim[min(claim, 4) - 1] = 1
    if public.on_table:
        out.threats = count_bits(beating(public, unseen)) / 6

    shown = (public.shown[0] | public.shown[1]) & unseen
    rivals_played = public.played & ~know.own.poker_hand
    caller_voids = public.voids[public.caller] if public.caller != NOBODY else 0
    rest = hand
    for slot in range(count_bits(hand)):
        card = lowest_bit(rest)
        rest &= rest - 1
        suit, above, rank = suit_of(card), higher_in_suit(card), card >> 2
        out.ace[slot], out.king[slot], out.queen[slot] = rank == ACE, rank == KING, rank == QUEEN
        out.from_top[slot] = count_bits(rest) / 4
        out.suit_top[slot] = count_bits(unseen & higher_in_suit(highest_bit(hand & suit))) / 6
        out.suit_bottom[slot] = (lowest_bit(hand & suit) >> 2) / 12
        out.higher_hinted[slot] = count_bits(hinted & unseen & above)
        out.lower_hinted[slot] = count_bits(hinted & unseen & suit & ~above)
        out.followers_void[slot] = count_bits(followers_voids & suit)
        out.caller_void[slot] = (caller_voids >> (card & 3)) & 1
        out.rivals_led[slot] = count_bits(led & suit)
        out.rivals_threw[slot] = count_bits(threw & suit)
        out.rivals_top[slot] = ((highest_bit(rivals_played & suit) >> 2) + 1) / 13
        out.higher_shown[slot] = count_bits(shown & above)


@inlined
def _write_stakes(know: Struct, model: Struct, extras: Struct, out: Struct) -> int:
    """How the chance of winning would move with this round's awards. It gives the main rival."""
    public, rules, seat = know.public, know.public.rules, know.seat
    trick, call = np.int64(rules.last_trick_points), np.int64(rules.chicago_points)
    rival = left_of(public, seat)
    for other in range(public.players):
        rival = other if other != seat and public.scores[other] > public.scores[rival] else rival
    rival = rival if public.caller in (NOBODY, seat) else public.caller
    base = chance_after(model, public, seat, seat, 0)
    # About what a point is worth: most in an even game and near the finish.
    progress = min(max(public.scores[seat], public.scores[rival], 0) / rules.target, 1.0)
    unit = (base * (1 - base) + 0.04) * (0.045 + 0.09 * progress**3)
    out.base, out.unit, extras.chance = base, unit, 2 * base - 1
    hand = np.int64(rules.hand_points[max(category_of(strength(know.own.poker_hand)), PAIR)])
    awards: Any = (hand, np.int64(3), trick, trick + hand, call + hand, -call, trick, call)
    for index, points in enumerate(awards):
        who = seat if index < 6 else rival  # the last two are the rival's
        extras.stakes[index] = stake(model, know, who, points, base, unit)
    return rival


@compiled
def write_inputs(know: Struct, context: Struct, out: Struct) -> None:
    """Fill an `INPUTS` record."""
    observation, extras = scratch_record(OBSERVATION), scratch_record(_EXTRAS)
    write_observation(know, observation)
    clear_record(extras)
    _write_inferences(know, extras)
    rival, later = _write_stakes(know, context.winning, extras, out), scratch_record(LATER)
    clear_record(later)
    out.swing = 1
    if not context.first:
        write_later(know, context.winning, rival, extras.stakes, out, later)
    public, odds = know.public, context.odds
    extras.drew = public.phase == DISCARD and public.drawn[know.seat, public.draw - 1] >= 0
    if count_bits(know.own.hand) == HAND_SIZE:
        position, found = position_of(public, know.seat), lookup.class_of(odds, know.own.hand)
        extras.last_trick = (
            2 * table_at(odds, position_table(position, lookup.LAST_TRICK_CHANCE))[found]
        )
        extras.all_five = 2 * table_at(odds, position_table(position, lookup.CHICAGO_CHANCE))[found]

    observed = record_at(address_of(observation), _FLAT).values
    inferred = record_at(address_of(extras), _FLAT).values
    added = record_at(address_of(later), _FLAT).values
    for slot in range(HAND_SIZE):
        for feature in range(LATER_CARD_INPUTS):
            out.cards[slot, FIRST_CARD_INPUTS + feature] = added[LATER_CARD_INPUTS * slot + feature]
        for feature in range(_OBSERVED_SLOTS):
            out.cards[slot, feature] = observed[HAND_SIZE * feature + slot]
        for feature in range(FIRST_CARD_INPUTS - _OBSERVED_SLOTS):
            out.cards[slot, _OBSERVED_SLOTS + feature] = inferred[HAND_SIZE * feature + slot]
    for feature in range(_OBSERVED_TABLE):
        out.table[feature] = observed[HAND_SIZE * _OBSERVED_SLOTS + feature]
    for feature in range(FIRST_TABLE_INPUTS - _OBSERVED_TABLE):
        at = HAND_SIZE * (FIRST_CARD_INPUTS - _OBSERVED_SLOTS) + feature
        out.table[_OBSERVED_TABLE + feature] = inferred[at]
    for feature in range(LATER_TABLE_INPUTS):
        out.table[FIRST_TABLE_INPUTS + feature] = added[LATER_CARD_INPUTS * HAND_SIZE + feature]


@inlined
def _table_of_term(know: Struct, term: int) -> tuple[int, float]:
    """The odds table behind a term, and a factor that brings it to a like size with the others."""
    public = know.public
    position, calling = position_of(public, know.seat), may_call(public, know.seat)
    if term < 2:
        return worth_table(position, calling != (term == 1), public.draw), 1.0
    if term == 2:
        return worth_table(position, calling, public.rules.draws), 1.0
    if term < 5:
        return position_table(position, term - 3), 5.0
    return term - 5, 2.0


@compiled
def write_discard_terms(know: Struct, odds: Struct, out: Struct) -> None:
    """Fill a `TERMS` record for all 32 discards."""
    public, hand, kept = know.public, know.own.hand, scratch_record(KEPT)
    clear_record(out)
    find_kept(record_at(odds.index, INDEX), hand, kept)
    for term in range(TABLED_TERMS):
        table, factor = _table_of_term(know, term)
        means_after_draw(table_at(odds, table), kept.classes, out.by_action[term])
        for action in range(SUBSETS):
            out.by_action[term, action] *= factor
    scoring, binding = public.draw - 2, 0
    if scoring >= 0 and public.awarded_to[scoring] == know.seat:
        binding = slots_of_cards(hand, combination(hand, public.announced[scoring, know.seat]))
    for action in range(1, SUBSETS):
        out.by_action[_SHOWS_TERM, action] = action & binding != 0
        out.by_action[_COUNT_TERMS + count_bits(action) - 1, action] = 1


@inlined
def write_call_terms(inputs: Struct, first: bool, out: Struct) -> None:
    """Fill the column `KEEP` of a `TERMS` record for a call.

    It is worth each stake times a chance that the hand alone decides, so the stakes are its terms.
    """
    for term in range(MOVE_TERMS):
        out.by_action[term, KEEP] = _CALL_WEIGHT * (term == CALL_TERM)
    for index in range(0 if first else len(_STAKES_AT)):
        out.by_action[1 + index, KEEP] = _CALL_WEIGHT * inputs.table[_STAKES_AT[index]]


@compiled
def write_hand_terms(know: Struct, odds: Struct, out: np.ndarray) -> None:
    """The terms of the value of a hand that has just been drawn."""
    found = lookup.class_of(odds, know.own.hand)
    for term in range(MOVE_TERMS):
        out[term] = term == BIAS_TERM
    for term in range(TABLED_TERMS):
        table, factor = _table_of_term(know, term)
        out[term] = table_at(odds, table)[found] * factor

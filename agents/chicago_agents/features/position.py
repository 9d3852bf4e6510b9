"""Writes all the inputs of a position. Those of the rules and of the hand are written here."""

from typing import Any, TypeAlias

import numpy as np

from chicago_agents.estimates.draws import lookup
from chicago_agents.estimates.draws.lookup import ODDS, position_of, position_table, table_at
from chicago_agents.estimates.winning import WIN_MODEL
from chicago_agents.features.awards import write_awards
from chicago_agents.features.cards import write_cards
from chicago_agents.features.history import write_history
from chicago_agents.features.schema import (
    NAMED_POSITION,
    OBSERVED_CARD,
    OBSERVED_TABLE,
    Position,
    TableInputs,
    columns,
)
from chicago_agents.features.seats import top_rank, write_seats
from chicago_env.cards.core import beating, open_card
from chicago_env.cards.hands import FULL_HOUSE, PAIR, category_of, combination, strength
from chicago_env.cards.knowledge import hand_after, unseen_cards
from chicago_env.cards.layout import OBSERVATION, OBSERVATION_SIZE
from chicago_env.cards.observation import write_observation
from chicago_env.cards.state import DISCARD, HAND_SIZE, ONLY_POINTS, Knowledge
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import (
    address_of,
    clear_record,
    count_bits,
    floats_at,
    record_at,
    scratch_record,
)

# What the inputs are worked out from, for one game's rules and number of players; how many of the
# table's columns the network reads, and whether it reads the history. A small deck's `odds` are 0.
ESTIMATES = np.dtype(
    [("odds", ODDS), ("winning", WIN_MODEL), ("columns", "i8"), ("history", "i8")], align=True
)
Estimates: TypeAlias = Any

_OBSERVED_CARD, _OBSERVED_TABLE = columns(OBSERVED_CARD), columns(OBSERVED_TABLE)


@inlined
def _copy_observation(know: Knowledge, out: Position) -> None:
    observation = scratch_record(OBSERVATION)
    write_observation(know, observation)
    observed = floats_at(address_of(observation), OBSERVATION_SIZE)
    for slot in range(HAND_SIZE):
        for column in range(_OBSERVED_CARD):
            out.cards[slot, column] = observed[HAND_SIZE * column + slot]
    for column in range(_OBSERVED_TABLE):
        out.table[column] = observed[HAND_SIZE * _OBSERVED_CARD + column]


@inlined
def _write_hand(know: Knowledge, odds: lookup.Odds, out: TableInputs) -> None:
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
            rank = top_rank(combination(hand_after(know, scoring + 1), claim))
            out.rank_that_won[scoring] = rank * (scorer == know.seat)
            out.rank_that_lost[scoring] = rank * (scorer != know.seat)
    if odds.tables and count_bits(know.own.hand) == HAND_SIZE:
        place, hand = position_of(public, know.seat), lookup.class_of(odds, know.own.hand)
        out.last_trick = 2 * table_at(odds, position_table(place, lookup.LAST_TRICK_CHANCE))[hand]
        out.all_five = 2 * table_at(odds, position_table(place, lookup.CHICAGO_CHANCE))[hand]


@compiled
def write_position(know: Knowledge, estimates: Estimates, position: Position) -> None:
    """Fill a `POSITION` record."""
    clear_record(position)
    _copy_observation(know, position)
    public, out = know.public, record_at(address_of(position), NAMED_POSITION)
    rules, table, draw = public.rules, out.table, public.draw - 1
    table.caller_leads, table.open_card = rules.caller_leads, rules.open_card
    table.resets = rules.four_of_a_kind != ONLY_POINTS
    offered = 0
    if public.phase == DISCARD:
        table.drew = public.drawn[know.seat, draw] >= 0
        offered = 0 if table.drew else open_card(public, draw, know.seat)
    table.answering = offered != 0
    if public.on_table:
        table.threats = count_bits(beating(public, unseen_cards(know))) / 6
    _write_hand(know, estimates.odds, table)
    write_cards(know, write_seats(know, table), offered, out.cards)
    write_awards(know, estimates.winning, estimates.columns, out)
    if estimates.history:
        write_history(know, out)

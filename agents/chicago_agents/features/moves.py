"""The features of a move. Its value is their sum under weights that the network sets.

The first are exact means over a draw, from the draw tables. So the network never has to learn the
odds of a draw, only how much each of them matters in the position. A small deck has no such tables,
and in their place the network is told how the kept cards fit together.
"""

import numpy as np

from chicago_agents.estimates.draws import lookup
from chicago_agents.estimates.draws.classes import INDEX, KEPT, SUBSETS, find_kept, means_after_draw
from chicago_agents.estimates.draws.lookup import (
    Odds,
    points_table,
    position_of,
    position_table,
    table_at,
)
from chicago_agents.features.schema import TABLE_INPUTS, Position, column_of, columns
from chicago_env.cards.core import may_call
from chicago_env.cards.hands import combination, matched_cards
from chicago_env.cards.sets import CLUBS, cards_in_slots, ranks_held, slots_of_cards
from chicago_env.cards.state import HAND_SIZE, Knowledge
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import count_bits, record_at, scratch_record

# After those from the tables: whether a discard shows the hand, a one-hot of how many cards it
# takes, a constant for a call, and a constant for a hand just drawn.
FROM_TABLES = 5 + lookup.POKER_TABLES
_SHOWS_HAND, _ONE_CARD = FROM_TABLES, FROM_TABLES + 1
IS_CALL = _ONE_CARD + HAND_SIZE
_IS_HAND = IS_CALL + 1
MOVE_FEATURES = _IS_HAND + 1

_CALL_SCALE = 5.0  # calls move more points than other moves do
_AWARD_COLUMNS = np.array(
    [
        column_of(TABLE_INPUTS, one.name) + place
        for one in TABLE_INPUTS
        for place in range(columns([one]))
        if one.name in ("award_values", "rival_award_values")
    ]
)


@inlined
def _table_behind(know: Knowledge, feature: int) -> tuple[int, float]:
    """A feature's draw table, and a factor that brings it to a like size with the others."""
    public = know.public
    place, calling = position_of(public, know.seat), may_call(public, know.seat)
    if feature < 2:  # expected points, with the right to call as it is and as it is not
        return points_table(place, calling != (feature == 1), public.draw), 1.0
    if feature == 2:  # expected points if this were the last draw
        return points_table(place, calling, public.rules.draws), 1.0
    if feature < 5:  # the chances of the last trick, and of all five
        return position_table(place, feature - 3), 5.0
    return feature - 5, 2.0  # the chances of poker categories


@inlined
def _write_means(know: Knowledge, odds: Odds, out: np.ndarray) -> None:
    kept = scratch_record(KEPT)
    find_kept(record_at(odds.index, INDEX), know.own.hand, kept)
    for feature in range(FROM_TABLES):
        table, factor = _table_behind(know, feature)
        means_after_draw(table_at(odds, table), kept.classes, out[feature])
        for action in range(SUBSETS):
            out[feature, action] *= factor


@compiled
def _write_kept_cards(hand: int, out: np.ndarray) -> None:
    """What the cards' own scores cannot add up to: pairs, runs and suits among those kept."""
    for action in range(1 << count_bits(hand)):
        kept = hand ^ cards_in_slots(hand, action)
        ranks, longest, suits = ranks_held(kept), 0, 0
        for suit in range(4):
            length = count_bits(kept & CLUBS << suit)
            longest, suits = max(longest, length), suits + (length > 0)
        # Feature 0 stands for expected points, and starts with a weight.
        out[1, action], out[2, action] = count_bits(matched_cards(kept)), count_bits(ranks)
        out[3, action], out[4, action] = longest, suits
        out[5, action] = count_bits(ranks & ranks >> 4)


@compiled
def write_discard_features(know: Knowledge, odds: Odds, out: np.ndarray) -> None:
    """Fill an array by feature and discard."""
    public, hand = know.public, know.own.hand
    for feature in range(FROM_TABLES if odds.tables else 0, MOVE_FEATURES):
        for action in range(SUBSETS):
            out[feature, action] = 0
    if odds.tables:
        _write_means(know, odds, out)
    else:
        _write_kept_cards(hand, out)
    scoring, scored_slots = public.draw - 2, 0
    if scoring >= 0 and public.awarded_to[scoring] == know.seat:
        scored_slots = slots_of_cards(hand, combination(hand, public.announced[scoring, know.seat]))
    for action in range(1, SUBSETS):
        out[_SHOWS_HAND, action] = action & scored_slots != 0
        out[_ONE_CARD + count_bits(action) - 1, action] = 1


@inlined
def write_call_features(position: Position, out: np.ndarray) -> None:
    """A call is worth each award's value times its probability, so those are its features."""
    for feature in range(MOVE_FEATURES):
        out[feature] = _CALL_SCALE * (feature == IS_CALL)
    for index in range(len(_AWARD_COLUMNS)):
        out[1 + index] = _CALL_SCALE * position.table[_AWARD_COLUMNS[index]]


@compiled
def write_hand_features(know: Knowledge, odds: Odds, out: np.ndarray) -> None:
    """The same features for a hand that has just been drawn, whose value the network also gives."""
    for feature in range(MOVE_FEATURES):
        out[feature] = feature == _IS_HAND
    if not odds.tables:
        return
    hand = lookup.class_of(odds, know.own.hand)
    for feature in range(FROM_TABLES):
        table, factor = _table_behind(know, feature)
        out[feature] = table_at(odds, table)[hand] * factor

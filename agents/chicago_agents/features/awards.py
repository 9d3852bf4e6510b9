"""The inputs that tell how this round's awards would move the chance of winning the game."""

from typing import Any

import numpy as np

from chicago_agents.estimates.winning import WinModel, chance_after
from chicago_agents.features.schema import TABLE_INPUTS, Position, column_of
from chicago_env.cards.core import left_of
from chicago_env.cards.hands import PAIR, category_of, strength
from chicago_env.cards.state import NOBODY, TRICK, Knowledge
from chicago_env.jit import compiled, inlined

# Places in `award_values`, and in `rival_award_values`.
_HAND, _THREE, _TRICK, _TRICK_AND_HAND, _MADE, _FAILED, _RIVAL_TRICK, _RIVAL_MADE = range(8)
_RIVAL_SMALL, _RIVAL_TRICK_AND_SMALL, _RIVAL_FAILED = range(3)
_RIVAL_AWARDS_AT = column_of(TABLE_INPUTS, "rival_award_values")
_SMALL_AWARD = 2  # stands for a rival's final hand
_FEW_POINTS = 5  # smaller awards are divided by this many, since one point can win the game
_LEAST_CARD_SCALE, _USUAL_TRICK_VALUE = 0.2, 12


@compiled
def _value_per_point(
    model: WinModel, know: Knowledge, who: int, points: int, chance: float, point_value: float
) -> float:
    """What each point of an award to seat `who` adds to `chance`, in units of `point_value`."""
    change = (chance_after(model, know.public, know.seat, who, points) - chance) / point_value
    return min(max(change / max(abs(points), _FEW_POINTS), -4.0), 4.0)


@inlined
def _whole(per_point: float, points: int) -> float:
    """The value of all of an award's points."""
    return per_point * max(points, _FEW_POINTS)


@inlined
def _main_rival(know: Knowledge) -> int:
    """A rival who has called, or else the one with the highest score."""
    public, seat = know.public, know.seat
    rival = left_of(public, seat)
    for other in range(public.players):
        rival = other if other != seat and public.scores[other] > public.scores[rival] else rival
    return rival if public.caller in (NOBODY, seat) else public.caller


@inlined
def _write_trick_value(know: Knowledge, hand: int, out: Position) -> None:
    """How much hangs on the tricks. Cards' scores are scaled by it, so they suit any scores."""
    public, values, rivals = know.public, out.table.award_values, out.table.rival_award_values
    trick, call = public.rules.last_trick_points, public.rules.chicago_points
    if public.caller == NOBODY:
        # Taking the last trick against losing it, with the final hand going to nobody, to this
        # seat, and to the rival.
        won, lost = _whole(values[_TRICK], trick), _whole(values[_RIVAL_TRICK], trick)
        own = _whole(values[_TRICK_AND_HAND], trick + hand) - lost - _whole(values[_HAND], hand)
        theirs = _whole(rivals[_RIVAL_SMALL], _SMALL_AWARD)
        theirs -= _whole(rivals[_RIVAL_TRICK_AND_SMALL], trick + _SMALL_AWARD)
        value = (won - lost + own + won + theirs) / 3
        size = (abs(won - lost) + abs(own) + abs(won + theirs)) / 3
    elif public.caller == know.seat:
        value = _whole(values[_MADE], call + hand) - _whole(values[_FAILED], call)
        size = abs(value)
    else:
        value = _whole(rivals[_RIVAL_FAILED], call) - _whole(values[_RIVAL_MADE], call)
        size = abs(value)
    out.card_scale = _LEAST_CARD_SCALE + size / _USUAL_TRICK_VALUE
    out.table.trick_value = value / _USUAL_TRICK_VALUE / out.card_scale


@inlined
def write_awards(know: Knowledge, model: WinModel, columns: int, out: Position) -> None:
    """`columns` is how many of the table's inputs the network reads."""
    public, rules, seat, rival = know.public, know.public.rules, know.seat, _main_rival(know)
    chance = chance_after(model, public, seat, seat, 0)
    # Roughly what a point adds to that chance: most in an even game, and near the finish.
    progress = min(max(public.scores[seat], public.scores[rival], 0) / rules.target, 1.0)
    point_value = (chance * (1 - chance) + 0.04) * (0.045 + 0.09 * progress**3)
    out.table.win_chance = 2 * chance - 1
    if rules.rounds:  # `chance` is then the lead
        point_value, out.table.win_chance = 1.0, 0
    out.win_chance, out.point_value, out.card_scale = chance, point_value, 1

    trick, call = np.int64(rules.last_trick_points), np.int64(rules.chicago_points)
    hand: Any = np.int64(rules.hand_points[max(category_of(strength(know.own.poker_hand)), PAIR)])
    awards: Any = (hand, np.int64(3), trick, trick + hand, call + hand, -call, trick, call)
    for place, points in enumerate(awards):
        who = seat if place < _RIVAL_TRICK else rival
        value = _value_per_point(model, know, who, points, chance, point_value)
        out.table.award_values[place] = value
    if columns <= _RIVAL_AWARDS_AT:  # they are costly, and an older model does not read them
        return
    rival_awards: Any = (np.int64(_SMALL_AWARD), trick + _SMALL_AWARD, -call)
    for place, points in enumerate(rival_awards):
        value = _value_per_point(
            model, know, rival, points, np.float64(out.win_chance), np.float64(out.point_value)
        )
        out.table.rival_award_values[place] = value
    if public.phase == TRICK:
        _write_trick_value(know, hand, out)

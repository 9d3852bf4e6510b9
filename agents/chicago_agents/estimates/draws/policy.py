"""A policy that discards by the solved draws, and leaves the rest to `heuristic`."""

from typing import Any

import numpy as np

from chicago_agents.base.compiled import ANSWER, POLICY, decide
from chicago_agents.base.customs import answer_of, as_discard
from chicago_agents.base.per_rules import PerRulesAgent, Prepared, settings_for
from chicago_agents.base.units import in_lowest_terms, unit_of
from chicago_agents.estimates.draws.lookup import (
    MEANS,
    ODDS,
    Odds,
    expected_points,
    points_table,
    position_of,
)
from chicago_agents.estimates.draws.tables import odds_tables
from chicago_agents.scripted.heuristic.agent import Heuristic
from chicago_env.cards.core import may_call
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import DISCARD, KEEP, KNOWLEDGE, OPEN, PLAY, Knowledge
from chicago_env.jit import Struct, addressable, compiled
from chicago_env.jit.intrinsics import record_at, scratch_record

_SETTINGS = np.dtype([("odds", ODDS), ("partner", POLICY), ("lowest_terms", "i8")], align=True)


@compiled
def weigh_discards(know: Knowledge, odds: Odds, out: Struct) -> int:
    public = know.public
    table = points_table(position_of(public, know.seat), may_call(public, know.seat), public.draw)
    return expected_points(odds, table, know.own.hand, out)


@addressable
def odds_policy(know: Knowledge, directory: int, key: int) -> int:
    settings = record_at(settings_for(directory, know.public), _SETTINGS)
    if know.public.phase == DISCARD:
        return weigh_discards(know, settings.odds, scratch_record(MEANS))
    if know.public.phase == OPEN:
        drawing, points = scratch_record(KNOWLEDGE), scratch_record(MEANS)
        refusal = as_discard(know, drawing)
        weigh_discards(drawing, settings.odds, points)
        return answer_of(points.means[refusal] > points.means[KEEP])
    return decide(settings.partner, know, key)


@addressable
def discard_values(know: Knowledge, directory: int, answer: int) -> int:
    """What each discard should add to the lead over the average rival in this round."""
    settings, points = (
        record_at(settings_for(directory, know.public), _SETTINGS),
        scratch_record(MEANS),
    )
    if know.public.phase == DISCARD:
        weigh_discards(know, settings.odds, points)
        unit = unit_of(know.public.rules) if settings.lowest_terms else 1
        for action in range(PLAY):
            record_at(answer, ANSWER).by_action[action] = unit * points.means[action]
    return directory


class SolvedDraws(PerRulesAgent):
    """Beliefs about rivals learn from this style too, so it lies below the agent `odds`."""

    function = odds_policy

    def __init__(self, version: int) -> None:
        super().__init__()
        self._version = version

    def identity(self) -> dict[str, Any]:
        return {"version": self._version} if self._version > 1 else {}

    def prepare(self, rules: Rules, players: int) -> Prepared:
        rules = in_lowest_terms(rules) if self._version > 1 else rules
        (odds, tables), partner = odds_tables(rules, players), Heuristic(version=self._version)
        return np.array([(odds, partner.policy, self._version > 1)], _SETTINGS), (tables, partner)

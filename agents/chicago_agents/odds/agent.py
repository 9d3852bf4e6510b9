"""The agent `odds`."""

import numpy as np

from chicago_agents.compiled import POLICY, decide
from chicago_agents.odds.lookup import MEANS, ODDS, discard_worths, position_of, worth_table
from chicago_agents.odds.worth import odds_tables
from chicago_agents.scripted.heuristic.agent import Heuristic
from chicago_agents.tabled import Prepared, TabledAgent, settings_for
from chicago_env.cards.core import may_call
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import DISCARD
from chicago_env.cards.view import View, knowledge_in
from chicago_env.jit import Record, addressable, compiled
from chicago_env.jit.intrinsics import record_at, scratch_record

_SETTINGS = np.dtype([("odds", ODDS), ("partner", POLICY)], align=True)


@compiled
def weigh_discards(know: Record, odds: Record, out: Record) -> int:
    public = know.public
    table = worth_table(position_of(public, know.seat), may_call(public, know.seat), public.draw)
    return discard_worths(odds, table, know.own.hand, out)


@addressable
def odds_policy(know: Record, directory: int, key: int) -> int:
    settings = record_at(settings_for(directory, know.public), _SETTINGS)
    if know.public.phase == DISCARD:
        return weigh_discards(know, settings.odds, scratch_record(MEANS))
    return decide(settings.partner, know, key)


class Odds(TabledAgent):
    """Discards by the solved draws, and leaves calls and tricks to `heuristic`."""

    name = "odds"
    function = odds_policy
    value_unit = "points"

    def __init__(self) -> None:
        super().__init__()

    def prepare(self, rules: Rules, players: int) -> Prepared:
        (odds, tables), partner = odds_tables(rules, players), Heuristic()
        return np.array([(odds, partner.policy)], _SETTINGS), (tables, partner)

    def move_values(self, view: View) -> dict[str, float]:
        """What each discard should add to the lead over the average rival in this round."""
        if view.phase != "discard":
            return {}
        odds, worths = self.prepared(view.rules, len(view.scores))[0]["odds"], np.zeros(1, MEANS)[0]
        weigh_discards(knowledge_in(view)[0], odds, worths)
        return {move: float(worths["means"][action]) for move, action in view.moves.items()}

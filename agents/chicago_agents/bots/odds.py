"""The agent `odds`."""

import numpy as np

from chicago_agents.estimates.draws.lookup import MEANS
from chicago_agents.estimates.draws.policy import SolvedDraws, weigh_discards
from chicago_env.cards.view import View, knowledge_in


class Odds(SolvedDraws):
    """Discards by the solved draws, and leaves calls and tricks to `heuristic`."""

    name = "odds"
    value_unit = "points"

    def __init__(self) -> None:
        super().__init__()

    def move_values(self, view: View) -> dict[str, float]:
        """What each discard should add to the lead over the average rival in this round."""
        if view.phase != "discard":
            return {}
        odds, worths = self.prepared(view.rules, len(view.scores))[0]["odds"], np.zeros(1, MEANS)[0]
        weigh_discards(knowledge_in(view)[0], odds, worths)
        return {move: float(worths["means"][action]) for move, action in view.moves.items()}

"""The agent `odds`."""

from chicago_agents.base.policy import POINTS
from chicago_agents.estimates.draws.policy import SolvedDraws, discard_values


class Odds(SolvedDraws):
    """Discards by the solved draws, and leaves calls and tricks to `heuristic`."""

    name = "odds"
    value_function = discard_values
    value_unit = POINTS

    def __init__(self) -> None:
        super().__init__()

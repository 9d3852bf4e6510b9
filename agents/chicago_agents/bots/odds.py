"""The agent `odds`."""

from chicago_agents.base.names import VERSIONS
from chicago_agents.base.policy import POINTS
from chicago_agents.estimates.draws.policy import SolvedDraws, discard_values
from chicago_env.checks import whole_number


class Odds(SolvedDraws):
    """Discards by the solved draws, and leaves calls and tricks to `heuristic`.

    version: that of the `heuristic`
    """

    name = "odds"
    value_function = discard_values
    value_unit = POINTS

    def __init__(self, version: int = VERSIONS["odds"]) -> None:
        super().__init__(whole_number("version", version, 1, VERSIONS["odds"]))

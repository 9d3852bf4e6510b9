"""The agent `odds`."""

from chicago_agents.base.names import VERSIONS
from chicago_agents.base.policy import POINTS
from chicago_agents.estimates.draws.policy import SolvedDraws, discard_values
from chicago_env.checks import whole_number


class Odds(SolvedDraws):
    """Discards by the exact odds of the draws, and leaves calls and tricks to `heuristic`.

    - `version`: that of its `heuristic`.

    It needs the full deck and hands of five. Its tables are built on first use, for each set of
    rules and number of players.
    """

    name = "odds"
    value_function = discard_values
    value_unit = POINTS

    def __init__(self, version: int = VERSIONS["odds"]) -> None:
        super().__init__(whole_number("version", version, 1, VERSIONS["odds"]))

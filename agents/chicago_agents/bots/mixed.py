"""The agent `mixed`."""

from typing import Any

from chicago_agents.base.agent import Resolve
from chicago_agents.base.mixed import Mixed


class NamedMixed(Mixed):
    """Takes its discards, calls and tricks from three other agents.

    discard, call, trick: any agent's name
    """

    def __init__(
        self, resolve: Resolve, /, discard: Any = "basic", call: Any = "basic", trick: Any = "basic"
    ) -> None:
        # One agent given twice stays one, so a plug-in keeps one memory for both decisions.
        given = (discard, call, trick)
        firsts = [given.index(part) for part in given]
        agents = {first: resolve(given[first]) for first in sorted(set(firsts))}
        super().__init__(*(agents[first] for first in firsts))

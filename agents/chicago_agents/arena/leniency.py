"""What an arena does for plug-ins that are slow or unreliable."""

from collections.abc import Callable
from typing import NamedTuple

from chicago_agents.base.agent import DECISION_OF_PHASE, Agent
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.player import PluginPlayer
from chicago_env.cards.state import PHASES
from chicago_env.cards.view import View


class Leniency(NamedTuple):
    retries: int = 0  # how often a move that failed is asked for again
    fallback: Agent | None = None  # makes the move after that
    skips_forced: bool = False  # whether a move with no alternative is made unasked

    def fallback_move(
        self, view: View, player_of: Callable[[Plugin], PluginPlayer], key: int
    ) -> int:
        """From the view alone: the fallback has no memory of the game."""
        assert self.fallback is not None
        part = self.fallback.parts()[DECISION_OF_PHASE[PHASES.index(view.phase)]]
        if isinstance(part, Plugin):
            return player_of(part).move(view, key)
        assert isinstance(part, CompiledAgent)
        return view.moves[CompiledAgent.new_player(part, key % 2**32).act(view)]


STRICT = Leniency()

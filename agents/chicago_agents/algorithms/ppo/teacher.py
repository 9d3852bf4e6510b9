"""Asking any agent what it would do in the learner's place."""

import contextlib
from collections.abc import Iterator

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.base.mixed import MixedPlayer
from chicago_agents.envs.single_seat import SingleSeatGames
from chicago_agents.plugins.calling import Failure
from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.plugins.seats import Seats, seeded_parts


class Teacher:
    """A plug-in has a memory for each game, and hears how rounds end."""

    def __init__(self, agent: Agent, tables: SingleSeatGames, seed: int | None) -> None:
        parts = seeded_parts(agent, tables.rules, tables.players, seed, "teacher")
        self._tables, self._policy = tables, MixedPlayer(parts)
        self._plugins = [part for part in dict.fromkeys(parts.values()) if isinstance(part, Seats)]
        if any(seats.plugin.listens for seats in self._plugins):
            tables.on_round_over = self._tell_round_over

    def moves(self) -> np.ndarray:
        """The teacher's action at every table."""
        with _asking():
            return self._policy.actions(self._tables.batch(self._tables.rows))

    def watch(self, rows: np.ndarray) -> None:
        """Show a teacher with `initial_memory` decisions for which no lesson is wanted."""
        if any(seats.plugin.recurrent for seats in self._plugins):
            with _asking():
                self._policy.actions(self._tables.batch(rows))

    def _tell_round_over(self, rows: np.ndarray) -> None:
        with _asking():
            for seats in (seats for seats in self._plugins if seats.plugin.listens):
                for row in rows.tolist():
                    view, game = self._tables.view(row), self._tables.games_started[row]
                    seats.player(row, view.seat, game).round_over(view)


@contextlib.contextmanager
def _asking() -> Iterator[None]:
    try:
        with borrowed_globals():
            yield
    except Failure as failure:
        raise PluginError(f"the teacher {failure}") from failure.__cause__

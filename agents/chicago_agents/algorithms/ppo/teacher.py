"""Asking any agent what it would do in the learner's place."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from chicago_agents.arena.plugin_seats import checked_move
from chicago_agents.base.agent import DECISION_OF_PHASE, Agent
from chicago_agents.base.batches import illegal_rows, step_of, whole_numbers
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.envs.single_seat import SingleSeatGames
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure
from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.generators import borrowed_globals
from chicago_env.chance import root_key, subkey


class Teacher:
    """A plug-in with memory gets a fresh instance for each game, and hears how rounds end."""

    def __init__(self, agent: Agent, tables: SingleSeatGames, seed: int | None) -> None:
        self._parts, self._tables = agent.parts(), tables
        self._key, self._caller = root_key(seed, "teacher"), Caller(seeding=True)
        self._compiled: dict[Agent, CompiledAgent] = {}
        self._players: dict[tuple[Plugin, int], tuple[int, Any]] = {}  # by row, with its game
        self._listeners: list[Plugin] = []
        for part in dict.fromkeys(self._parts):
            part.check_game(tables.rules, tables.players)
            if isinstance(part, CompiledAgent):
                self._compiled[part] = CompiledAgent.new_player(part, seed)
            elif isinstance(part, Plugin) and part.listens:
                self._listeners.append(part)
                tables.on_round_over = self._tell_round_over

    def moves(self) -> np.ndarray:
        """The teacher's action at every table."""
        tables = self._tables
        asked = DECISION_OF_PHASE[tables.arena.games["public"]["phase"]]
        actions = np.zeros_like(tables.rows)
        for decision, part in enumerate(self._parts):
            if not len(rows := np.flatnonzero(asked == decision)):
                continue
            if isinstance(part, Plugin):
                with _calling(part):
                    actions[rows] = (self._ask_batch if part.batched else self._ask_each)(
                        part, rows
                    )
            else:
                actions[rows] = self._compiled[part].choose(tables.knowledge(rows))
        return actions

    def _next_key(self) -> int:
        self._key = subkey(self._key, 0)
        return self._key

    def _call(self, plugin: Plugin, row: int, method: str, given: Any) -> Any:
        game = 0 if plugin.batched else self._tables.games_started[row]
        if self._players.get((plugin, row), (None,))[0] != game:
            key = self._next_key()
            self._players[plugin, row] = game, self._caller.build(plugin, key % 2**31, key)
        player = self._players[plugin, row][1]
        return self._caller.call(plugin, getattr(player, method), given, self._next_key())[0]

    def _ask_each(self, plugin: Plugin, rows: np.ndarray) -> Any:
        views = {row: self._tables.view(row) for row in rows.tolist()}
        return [
            checked_move(view, self._call(plugin, row, "act", view)) for row, view in views.items()
        ]

    def _ask_batch(self, plugin: Plugin, rows: np.ndarray) -> Any:
        step = step_of(self._tables.knowledge(rows), self._tables.rules)
        masks = step.action_mask.copy()
        try:
            actions = whole_numbers(self._call(plugin, 0, "act_batch", step), len(rows))
        except ValueError as error:
            raise Failure(str(error)) from None
        for index in illegal_rows(masks, actions):
            checked_move(self._tables.view(rows[index]), actions[index])
        return actions

    def _tell_round_over(self, rows: np.ndarray) -> None:
        for plugin in self._listeners:
            with _calling(plugin):
                for row in rows.tolist():
                    self._call(plugin, row, "round_over", self._tables.view(row))


@contextlib.contextmanager
def _calling(plugin: Plugin) -> Iterator[None]:
    try:
        with borrowed_globals():
            yield
    except Failure as failure:
        raise PluginError(f"the teacher {plugin.name} {failure.reason}") from failure.error

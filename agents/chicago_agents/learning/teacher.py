"""Asking any agent what it would do in the learner's place."""

from typing import Any

import numpy as np

from chicago_agents.agent import Agent
from chicago_agents.arena.calling import Failure
from chicago_agents.arena.plugin_seats import checked_move
from chicago_agents.compiled import CompiledAgent
from chicago_agents.learning.tables import LearnerTables
from chicago_agents.plugins import Plugin, PluginError, step_of, whole_numbers
from chicago_env.chance import game_key, root_key


class Teacher:
    """A plug-in with memory gets a fresh instance for each game, and hears how rounds end."""

    def __init__(self, agent: Agent, tables: LearnerTables, seed: int | None) -> None:
        self._parts, self._tables = agent.parts(), tables
        self._key = root_key(seed, "teacher")
        self._shared: dict[Agent, Any] = {}
        self._seated: dict[tuple[Agent, int], tuple[int, Any]] = {}  # with its game's number
        for part in dict.fromkeys(self._parts):
            part.check_game(tables.rules, tables.players)
            if isinstance(part, CompiledAgent):
                self._shared[part] = CompiledAgent.new_player(part, seed)
            elif isinstance(part, Plugin) and part.batched:
                self._shared[part] = _guarded(part, part.new_player, seed)
            else:
                tables.on_round_over = self._tell_round_over

    def moves(self) -> np.ndarray:
        """The teacher's action at every table."""
        tables = self._tables
        knowledge = tables.knowledge(tables.rows)
        phases, actions = knowledge["public"]["phase"], np.zeros(len(knowledge), np.int64)
        for phase, part in enumerate(self._parts):
            if len(rows := np.flatnonzero(phases == phase)):
                if isinstance(part, CompiledAgent):
                    actions[rows] = self._shared[part].choose(tables.knowledge(rows))
                elif part in self._shared:
                    actions[rows] = self._ask_batch(part, rows)
                else:
                    actions[rows] = [self._ask(part, row) for row in rows.tolist()]
        return actions

    def _ask(self, part: Agent, row: int) -> int:
        game = self._tables.games_started[row]
        if self._seated.get((part, row), (None,))[0] != game:
            seed = game_key(self._key, row, game) % 2**32
            self._seated[part, row] = game, _guarded(part, part.new_player, seed)
        move = _guarded(part, self._seated[part, row][1].act, self._tables.view(row))
        return self._legal(part, row, move)

    def _ask_batch(self, part: Agent, rows: np.ndarray) -> np.ndarray:
        step = step_of(self._tables.knowledge(rows))
        masks = step.action_mask.astype(np.bool_)
        answer = _guarded(part, self._shared[part].act_batch, step)
        try:
            actions = whole_numbers(answer, len(rows))
        except ValueError as error:
            raise ValueError(f"the teacher {part.name} {error}") from None
        legal = (masks & (np.arange(masks.shape[1]) == actions[:, None])).any(axis=1)
        for index in np.flatnonzero(~legal):
            self._legal(part, rows[index], actions[index])
        return actions

    def _legal(self, part: Agent, row: int, move: Any) -> int:
        try:
            return checked_move(self._tables.view(row), move)
        except Failure as failure:
            raise ValueError(f"the teacher {part.name} {failure.reason}") from None

    def _tell_round_over(self, rows: np.ndarray) -> None:
        for row in rows.tolist():
            for part in dict.fromkeys(self._parts):
                game, player = self._seated.get((part, row), (None, None))
                if game == self._tables.games_started[row] and hasattr(player, "round_over"):
                    _guarded(part, player.round_over, self._tables.view(row))  # type: ignore[union-attr]


def _guarded(part: Agent, function: Any, argument: Any) -> Any:
    try:
        return function(argument)
    except Exception as error:
        raise PluginError(f"the teacher {part.name} raised {error!r}") from error

"""Asking any agent how likely it is to make each move."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from chicago_agents.arena.plugin_seats import checked_move
from chicago_agents.base.agent import DECISION_OF_PHASE, Agent
from chicago_agents.base.batches import illegal_rows, step_of, whole_numbers
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure
from chicago_agents.plugins.classes import has_method
from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.generators import borrowed_globals
from chicago_env.cards.knowledge import legal_masks
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS
from chicago_env.cards.view import View
from chicago_env.chance import root_key, subkey


class Asker:
    """A part that gives no probabilities is asked for one move, and `asked_once` then says so."""

    def __init__(self, agent: Agent, rules: Rules, players: int, seed: int | None) -> None:
        self._parts, self._rules, self.asked_once = agent.parts(), rules, False
        self._key, self._caller = root_key(seed, "asking"), Caller(seeding=True)
        self._players: dict[Agent, Any] = {}
        for part in dict.fromkeys(self._parts):
            part.check_game(rules, players)
            if isinstance(part, CompiledAgent):
                self._players[part] = CompiledAgent.new_player(part, seed)

    def probabilities(self, knowledge: np.ndarray) -> np.ndarray:
        """A row of them for each record, all of seats that are to move."""
        chances = np.empty((len(knowledge), ACTIONS))
        owners = np.array([self._parts.index(part) for part in self._parts])
        asked = owners[DECISION_OF_PHASE[knowledge["public"]["phase"]]]
        for owner in np.unique(asked):
            rows = np.flatnonzero(asked == owner)
            chances[rows] = self._ask(self._parts[owner], knowledge.take(rows))
        return chances / chances.sum(axis=1, keepdims=True)

    def _ask(self, part: Agent, knowledge: np.ndarray) -> np.ndarray:
        if not isinstance(part, Plugin):
            chances = self._players[part].probabilities(knowledge)
            return self._once(self._players[part].choose(knowledge)) if chances is None else chances
        try:
            with borrowed_globals():
                return self._ask_plugin(part, knowledge)
        except Failure as failure:
            raise PluginError(f"{part.name} {failure.reason}") from failure.error

    def _ask_plugin(self, plugin: Plugin, knowledge: np.ndarray) -> np.ndarray:
        if plugin not in self._players:
            self._players[plugin] = self._build(plugin)
        player, masks = self._players[plugin], legal_masks(knowledge)
        views = (View(row.tobytes(), self._rules) for row in knowledge)
        if has_method(player, "action_probabilities"):
            step = step_of(knowledge, self._rules)
            return _checked(self._call(plugin, player.action_probabilities, step), masks)
        if has_method(player, "move_probabilities"):
            rows = [_by_action(v, self._call(plugin, player.move_probabilities, v)) for v in views]
            return _checked(rows, masks)
        if not plugin.batched:  # a new instance each time, so that it has nothing to remember
            moves = ((v, self._call(plugin, self._build(plugin).act, v)) for v in views)
            return self._once(np.array([checked_move(*move) for move in moves]))
        answer = self._call(plugin, player.act_batch, step_of(knowledge, self._rules))
        try:
            actions = whole_numbers(answer, len(knowledge))
        except ValueError as error:
            raise Failure(str(error)) from None
        for row in illegal_rows(masks, actions):
            checked_move(View(knowledge[row].tobytes(), self._rules), actions[row])
        return self._once(actions)

    def _once(self, actions: np.ndarray) -> np.ndarray:
        self.asked_once = True
        return np.eye(ACTIONS)[actions]

    def _build(self, plugin: Plugin) -> Any:
        self._key = subkey(self._key, 0)
        return self._caller.build(plugin, self._key % 2**31, self._key)

    def _call(self, plugin: Plugin, method: Any, given: Any) -> Any:
        self._key = subkey(self._key, 0)
        return self._caller.call(plugin, method, given, self._key)[0]


def _by_action(view: View, answer: Any) -> list[Any]:
    if not isinstance(answer, Mapping):
        raise Failure(f"must give {{move: chance}} from move_probabilities, not {answer!r:.80}")
    chances = {checked_move(view, move): chance for move, chance in answer.items()}
    return [chances.get(action, 0) for action in range(ACTIONS)]


def _checked(answer: Any, masks: np.ndarray) -> np.ndarray:
    try:
        chances = np.array(
            answer.detach().cpu().tolist() if hasattr(answer, "detach") else answer, float
        )
    except (ValueError, TypeError):
        chances = np.zeros(0)
    if chances.shape != masks.shape:
        raise Failure(f"must give its probabilities as numbers, in the shape {masks.shape}")
    if not ((chances >= 0).all() and np.allclose((chances * masks).sum(axis=1), 1, atol=1e-4)):
        raise Failure(
            "gave probabilities that are negative, or do not add up to 1 over the legal moves"
        )
    return chances * masks

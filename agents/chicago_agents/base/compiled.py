"""Agents that decide in compiled code.

A policy is an `@addressable` function `(know, settings, key) -> action`: a `KNOWLEDGE` record, the
address of the agent's settings record, and a random key for this one decision. Policies are called
through their address, so any mix of them plays in one loop that is compiled only once.
"""

import copy
import functools
import time
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from chicago_agents.base.agent import Agent, checked_view
from chicago_agents.base.batches import knowledge_behind
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS, KNOWLEDGE
from chicago_env.cards.view import View, knowledge_in
from chicago_env.chance import root_key, subkey, subkeys
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import call_policy, lowest_bit, policy_address

# Two addresses, which hold only in this process and only while their agent lives.
POLICY = np.dtype([("function", "i8"), ("settings", "i8")], align=True)


@inlined
def decide(policy: Struct, know: Struct, key: int) -> int:
    """A `POLICY`'s action. It is not asked when there is only one."""
    legal = actions_open(know)
    if legal & (legal - 1) == 0:
        return lowest_bit(legal)
    return call_policy(policy.function, know, policy.settings, key)


@compiled
def _decide_all(policy: Struct, knowledge: np.ndarray, keys: np.ndarray) -> np.ndarray:
    actions = np.empty(len(knowledge), np.int64)
    for row in range(len(knowledge)):
        actions[row] = decide(policy, knowledge[row], keys[row])
    return actions


class CompiledAgent(Agent):
    """A built-in: it has no memory, so one object serves any seat of any game.

    A subclass names its policy `function`, takes its settings as keyword arguments and keeps
    them, checked, in `settings`. The first line of its docstring describes it to users.
    """

    function: ClassVar[Callable[..., int]]

    def __init__(self, **settings: Any) -> None:
        self.settings = settings
        self._key, self._decisions = root_key(None, "agents"), 0

    def policy_function(self) -> Callable[..., int]:
        return type(self).function

    def pack_settings(self) -> np.ndarray:
        """The array whose address the policy gets. What it points to must be kept on `self`."""
        return np.zeros(1)

    @functools.cached_property
    def _packed(self) -> tuple[np.ndarray, np.void]:
        settings = self.pack_settings()
        addresses = (policy_address(self.policy_function(), KNOWLEDGE), settings.ctypes.data)
        return settings, np.array([addresses], POLICY)[0]

    @property
    def policy(self) -> np.void:
        return self._packed[1]

    def policy_for(self, rules: Rules, players: int) -> np.void:
        """Its policy, ready for this game. It holds for as long as the agent lives."""
        self.check_game(rules, players)
        return self.policy

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_packed"}

    def __repr__(self) -> str:
        return f"<agent {self.name}>"

    def new_player(self, seed: int | None) -> "CompiledAgent":
        player = copy.copy(self)
        player._key, player._decisions = root_key(seed, "agents"), 0
        return player

    def identity(self) -> dict[str, Any]:
        return self.settings

    def next_key(self) -> int:
        self._decisions += 1
        return subkey(self._key, self._decisions - 1)

    def choose(self, knowledge: np.ndarray) -> np.ndarray:
        """An action for each of an array of knowledge records, all of seats that are to move."""
        keys = subkeys(self.next_key(), np.arange(len(knowledge)))
        return _decide_all(self.policy, knowledge, keys)

    def probabilities(self, knowledge: np.ndarray) -> np.ndarray | None:
        """For each record, the chances of `choose` up to a factor; None if they are not known."""
        return None if self.searches else np.eye(ACTIONS)[self.choose(knowledge)]

    def seconds_over(self, knowledge: np.ndarray) -> float:
        """How long these decisions take. They leave no trace on the agent's later choices."""
        policy, keys = self.policy, np.arange(len(knowledge))
        # The first call loads the code, which is not the agent's time.
        _decide_all(policy, knowledge[:0], keys[:0])
        started = time.perf_counter()
        _decide_all(policy, knowledge, keys)
        return time.perf_counter() - started

    def act_batch(self, step: Any) -> np.ndarray:
        """An action for each row of a step, or for each game of a `BatchEnv`."""
        knowledge, rules = knowledge_behind(step)
        self.check_game(rules, int(knowledge["public"]["players"][0]))
        return self.choose(knowledge)

    def act(self, view: Any) -> str:
        if not checked_view(view).moves:
            raise ValueError(f"seat {view.seat} has no move to make")
        if not isinstance(view, View):  # the dice game has no decisions
            return next(iter(view.moves))
        self.check_game(view.rules, len(view.scores))
        action = self.choose(knowledge_in(view))[0]
        return next(move for move, number in view.moves.items() if number == action)

"""Agents that decide in compiled code.

A compiled policy is the address of an `@addressable` function `(know, settings, extra)` and the
address of its settings, so any mix of policies plays in one loop that is compiled only once. An
agent has one for each of three questions:

- `ACTION`: `extra` is a random key for this one decision, and the function returns the action.
- `PROBABILITIES` and `VALUES`: `extra` is the address of an `ANSWER`, which the function fills.
"""

import copy
import time
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.base.batches import Batch
from chicago_agents.base.policy import Policy
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS, KNOWLEDGE, Knowledge
from chicago_env.jit import addressable, compiled, inlined
from chicago_env.jit.intrinsics import (
    address_of,
    call_policy,
    clear_record,
    lowest_bit,
    policy_address,
    record_at,
)
from chicago_env.rng import root_key, subkey, subkeys

# The questions, each named by the attribute of a `CompiledAgent` that answers it.
ACTION, PROBABILITIES, VALUES = "function", "probability_function", "value_function"

# Two addresses, which hold only in this process and only while their agent lives.
POLICY = np.dtype([("function", "i8"), ("settings", "i8")], align=True)
CompiledPolicy: TypeAlias = Any
# The asker gives a random key, and starts `by_action` as 0 for probabilities or NaN for values.
ANSWER = np.dtype([("key", "i8"), ("by_action", "f8", ACTIONS)], align=True)
Answer: TypeAlias = Any


def compiled_policy(function: Callable[..., int], settings: np.ndarray) -> CompiledPolicy:
    """The caller must keep `settings` alive."""
    return np.array([(policy_address(function, KNOWLEDGE), settings.ctypes.data)], POLICY)[0]


@inlined
def decide(policy: CompiledPolicy, know: Knowledge, key: int) -> int:
    """The action of an `ACTION` policy, which is not asked when there is only one."""
    legal = actions_open(know)
    if legal & (legal - 1) == 0:
        return lowest_bit(legal)
    return call_policy(policy.function, know, policy.settings, key)


@inlined
def write_probabilities(policy: CompiledPolicy, know: Knowledge, key: int, out: Answer) -> None:
    """Ask a `PROBABILITIES` policy, unless the move is forced."""
    clear_record(out)
    legal, out.key = actions_open(know), key
    if legal & (legal - 1):
        call_policy(policy.function, know, policy.settings, address_of(out))
    else:
        out.by_action[lowest_bit(legal)] = 1


@inlined
def write_values(policy: CompiledPolicy, know: Knowledge, key: int, out: Answer) -> None:
    """Ask a `VALUES` policy."""
    out.key = key
    for action in range(ACTIONS):
        out.by_action[action] = np.nan
    call_policy(policy.function, know, policy.settings, address_of(out))


@addressable
def _one_hot(know: Knowledge, action_policy: int, address: int) -> int:
    answer = record_at(address, ANSWER)
    answer.by_action[decide(record_at(action_policy, POLICY), know, answer.key)] = 1
    return action_policy  # nothing reads it, but a function called by address gives a number


@addressable
def _no_values(know: Knowledge, settings: int, address: int) -> int:
    return settings


@compiled
def decide_all(policy: CompiledPolicy, knowledge: np.ndarray, keys: np.ndarray) -> np.ndarray:
    actions = np.empty(len(knowledge), np.int64)
    for row in range(len(knowledge)):
        actions[row] = decide(policy, knowledge[row], keys[row])
    return actions


@compiled
def _answer_all(
    policy: CompiledPolicy, values: bool, knowledge: np.ndarray, keys: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(knowledge)):
        if values:
            write_values(policy, knowledge[row], keys[row], out[row])
        else:
            write_probabilities(policy, knowledge[row], keys[row], out[row])


class CompiledAgent(Agent, Policy):
    """A built-in: it has no memory, so one object serves any seat of any game.

    A subclass names its `function` for the action. One that names no `probability_function` is
    taken to be deterministic, unless it `searches`. It takes its settings as keyword arguments and
    keeps them, checked, in `settings`. The first line of its docstring describes it to users.
    """

    function: ClassVar[Callable[..., int]]
    probability_function: ClassVar[Callable[..., int] | None] = None
    value_function: ClassVar[Callable[..., int] | None] = None

    def __init__(self, **settings: Any) -> None:
        self.settings = settings
        self._key, self._decisions = root_key(None, "agents"), 0
        # By question: the policy, and the settings that it points to.
        self._policies: dict[str, tuple[CompiledPolicy, np.ndarray]] = {}

    @property
    def only_sampled(self) -> bool:  # type: ignore[override]
        return self.searches

    def function_for(self, question: str) -> Callable[..., int] | None:
        return getattr(type(self), question)

    def pack_settings(self) -> np.ndarray:
        """The array whose address its functions get. What it points to must be kept on `self`."""
        return np.zeros(1)

    def compiled(self, question: str) -> CompiledPolicy:
        """Its policy for a question, in the games that `check_game` has been told of."""
        if question not in self._policies:
            function, settings = self.function_for(question), self.pack_settings()
            if function is None and question == PROBABILITIES:
                function, settings = _one_hot, np.array([self.policy])
            self._policies[question] = compiled_policy(function or _no_values, settings), settings
        return self._policies[question][0]

    @property
    def policy(self) -> CompiledPolicy:
        return self.compiled(ACTION)

    def policy_for(self, rules: Rules, players: int, question: str = ACTION) -> CompiledPolicy:
        """Its policy, ready for this game. It holds for as long as the agent lives."""
        self.check_game(rules, players)
        return self.compiled(question)

    def probabilities_for_one_thread(
        self, rules: Rules, players: int
    ) -> tuple[CompiledPolicy, Any]:
        """A `PROBABILITIES` policy that may keep a cache, and what must live as long as it."""
        return self.policy_for(rules, players, PROBABILITIES), self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_policies": {}}

    def __repr__(self) -> str:
        return f"<agent {self.name}>"

    def new_player(self, seed: int | None) -> "CompiledAgent":
        player = copy.copy(self)
        player._key, player._decisions = root_key(seed, "agents"), 0
        return player

    def identity(self) -> dict[str, Any]:
        return self.settings

    def actions(self, batch: Batch) -> np.ndarray:
        policy = self.policy_for(batch.rules, batch.players)
        self._decisions += 1
        return decide_all(policy, batch.knowledge, self._keys(self._decisions - 1, batch))

    def probabilities(self, batch: Batch) -> np.ndarray:
        return super().probabilities(batch) if self.searches else self._ask(PROBABILITIES, batch)

    def values(self, batch: Batch) -> np.ndarray:
        values = self._ask(VALUES, batch)
        self._decisions += self.searches
        return values

    def _ask(self, question: str, batch: Batch) -> np.ndarray:
        """With the keys of its next moves, so that a search values the move that it would make."""
        policy = self.policy_for(batch.rules, batch.players, question)
        keys, out = self._keys(self._decisions, batch), np.empty(len(batch.knowledge), ANSWER)
        _answer_all(policy, question == VALUES, batch.knowledge, keys, out)
        return out["by_action"]

    def _keys(self, decision: int, batch: Batch) -> np.ndarray:
        return subkeys(subkey(self._key, decision), np.arange(len(batch.knowledge)))

    def seconds_over(self, knowledge: np.ndarray) -> float:
        """How long these decisions take. They leave no trace on the agent's later choices."""
        policy, keys = self.policy, np.arange(len(knowledge))
        # The first call loads the code, which is not the agent's time.
        decide_all(policy, knowledge[:0], keys[:0])
        started = time.perf_counter()
        decide_all(policy, knowledge, keys)
        return time.perf_counter() - started

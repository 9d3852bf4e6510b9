"""Asking a policy for its probabilities in many positions at once, from compiled code.

A plug-in is reached through a C callback, so one compiled algorithm serves it and the built-ins.
"""

import contextlib
import ctypes
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.base.batches import Batch
from chicago_agents.base.compiled import (
    ANSWER,
    POLICY,
    CompiledAgent,
    CompiledPolicy,
    write_probabilities,
)
from chicago_agents.base.lineup import Lineup
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.classes import has_method
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.plugins.seats import memoryless_policy
from chicago_env.cards.padding import field_bits
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS, KNOWLEDGE, Knowledge
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import address_of, call_with, copy_record, value_at
from chicago_env.rng import subkey

ORACLE = np.dtype(
    [
        ("policy", POLICY),  # for `PROBABILITIES`; it is used if there is no callback
        ("callback", "i8"),
        ("samples", "i8"),  # whether one position may get different answers
    ],
    align=True,
)
Oracle: TypeAlias = Any

_CALLBACK = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)
_FIELD_BITS = field_bits(KNOWLEDGE)
_WORD_KEYS = np.random.default_rng(0).integers(2**62, size=len(_FIELD_BITS)) * 2 + 1


@inlined
def _hash(know: Knowledge) -> int:
    total = 0
    for word in range(len(_FIELD_BITS)):
        bits = value_at(address_of(know), word, np.int64)[0] & _FIELD_BITS[word]
        total += (bits ^ bits >> 29) * _WORD_KEYS[word]
    return subkey(total, 0)


@compiled
def number_distinct(knowledge: np.ndarray, count: int, numbers: np.ndarray) -> int:
    """Give equal rows equal numbers, from 0 in the order of their first rows. Returns how many."""
    size, distinct = 16, 0
    while size < 2 * count:
        size *= 2
    hashes, found = np.empty(size, np.int64), np.zeros(size, np.int64)
    for row in range(count):
        key = _hash(knowledge[row])
        place = key & (size - 1)
        while found[place] and hashes[place] != key:
            place = (place + 1) & (size - 1)
        if not found[place]:
            distinct += 1
            hashes[place], found[place] = key, distinct
        numbers[row] = found[place] - 1
    return distinct


@compiled
def ask(oracle: Oracle, knowledge: np.ndarray, count: int, answers: np.ndarray) -> np.ndarray:
    """For each of the first `count` positions, its row in `answers`. It reorders `knowledge`."""
    rows, distinct = np.empty(count, np.int64), 0
    if not oracle.samples:
        number_distinct(knowledge, count, rows)
    for row in range(count):
        rows[row] = row if oracle.samples else rows[row]
        if rows[row] == distinct:
            if row != distinct:
                copy_record(knowledge[distinct], knowledge[row])
            distinct += 1
    if oracle.callback and distinct:
        call_with(oracle.callback, address_of(knowledge[0]), distinct, address_of(answers[0]))
    for row in range(0 if oracle.callback else distinct):
        write_probabilities(oracle.policy, knowledge[row], 0, answers[row])
    return rows


def compiled_oracle(policy: CompiledPolicy) -> Oracle:
    return np.array([(policy, 0, False)], ORACLE)[0]


def objection(agent: Agent) -> str | None:
    """Why the agent cannot be asked about thousands of guessed positions, if it cannot."""
    for part in agent.parts():
        if part.searches:
            return f"{part.name} searches, so its moves have no known probabilities"
        if isinstance(part, Plugin) and part.recurrent:
            return f"{part.name} has a memory, so its moves do not follow from its view"
    return None


def why_unknown(agent: Agent) -> str | None:
    """Why the lab cannot be sure of the agent's policy from asking it in any order, if so."""
    if why := objection(agent):
        return why
    for part in agent.parts():
        if not isinstance(part, Plugin) or part.batched:
            continue
        if part.listens:
            return f"{part.name} has round_over, so it remembers earlier rounds"
        if not any(
            has_method(part.prototype, f"{one}_probabilities") for one in ("move", "action")
        ):
            return (
                f"{part.name} has neither act_batch nor move_probabilities, so it can only be "
                "sampled one game at a time, and may have a memory"
            )
    return None


def refuse_unaskable(agent: Agent) -> None:
    if why := objection(agent):
        raise ValueError(f"{why}; name a policy that plays like it and needs only its view")


class AskedPolicy:
    """An agent, or one for each seat. Compiled code may use its oracle inside `asking()`.

    It serves one thread.
    """

    def __init__(
        self, agents: Agent | Sequence[Agent], rules: Rules, players: int, seed: int | None = 0
    ) -> None:
        self.rules, self.players = rules, players
        by_seat = [agents] * players if isinstance(agents, Agent) else agents
        self._policies = []  # each with its seats
        for agent in dict.fromkeys(by_seat):
            refuse_unaskable(agent)
            seats = [seat for seat in range(players) if by_seat[seat] is agent]
            self._policies.append((memoryless_policy(agent, rules, players, seed), seats))
        self.is_one_agent = len(self._policies) == 1
        self.only_sampled = any(policy.only_sampled for policy, _ in self._policies)
        self._error: BaseException | None = None
        parts: set[Any] = {part for agent in by_seat for part in agent.parts()}
        if all(isinstance(part, CompiledAgent) for part in parts):
            self._kept = {p: p.probabilities_for_one_thread(rules, players) for p in parts}
            self._lineup = Lineup([[self._kept[p][0] for p in one.parts()] for one in by_seat])
            self._oracle = compiled_oracle(self._lineup.policy)
        else:
            self._callback = _CALLBACK(self._answer)
            address = ctypes.cast(self._callback, ctypes.c_void_p).value
            self._oracle = np.array([((0, 0), address, self.only_sampled)], ORACLE)[0]

    def probabilities(self, batch: Batch) -> np.ndarray:
        found = np.empty((len(batch.knowledge), ACTIONS))
        for policy, seats in self._policies:
            if len(rows := np.flatnonzero(np.isin(batch.knowledge["seat"], seats))):
                found[rows] = policy.probabilities(Batch(batch.knowledge.take(rows), self.rules))
        return found

    @contextlib.contextmanager
    def asking(self) -> Iterator[Oracle]:
        """An error cannot pass through compiled code, so a plug-in's is raised at the end."""
        with borrowed_globals() if self._oracle["callback"] else contextlib.nullcontext():
            yield self._oracle
        error, self._error = self._error, None
        if error is not None:
            raise error

    def _answer(self, knowledge_at: int, count: int, answers_at: int) -> int:
        answers = _array_at(answers_at, ANSWER, count)["by_action"]
        answers[:] = 0
        try:
            if self._error is None:
                batch = Batch(_array_at(knowledge_at, KNOWLEDGE, count).copy(), self.rules)
                answers[:] = self.probabilities(batch)
        except BaseException as error:
            self._error = error
        return 0


def _array_at(address: int, dtype: np.dtype, count: int) -> np.ndarray:
    memory = (ctypes.c_char * (count * dtype.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), dtype)

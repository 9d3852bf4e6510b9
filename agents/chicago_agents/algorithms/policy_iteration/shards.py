"""A worker's side of policy iteration: it plays a shard of an update, and gives its gradient.

Examples are used where they are made, since they far outweigh the weights.
"""

import contextlib
import dataclasses
import functools
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from chicago_agents.algorithms.policy_iteration import experience
from chicago_agents.algorithms.policy_iteration.gradient import write_gradient
from chicago_agents.algorithms.policy_iteration.plugins import PluginPolicies
from chicago_agents.base.agent import DECISIONS, Agent
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.base.lineup import Lineup
from chicago_agents.base.units import in_lowest_terms
from chicago_agents.estimates.corrections import inputs_of
from chicago_agents.models.values import SeatedValues
from chicago_agents.networks.graph import Graph, Weights
from chicago_agents.networks.shapes import ValueShape
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.generators import borrowed_globals
from chicago_env.cards.rules import Rules, rules_record
from chicago_env.rng import subkey

# A place among the shard player's `rivals`, a snapshot's weights, or None for the learner itself.
Rival = int | np.ndarray | None


class Shard(NamedTuple):
    weights: np.ndarray
    key: int
    rules: Rules
    rivals: list[Rival]  # from seat 1 on
    exploration: float
    temperature: float


class Fitted(NamedTuple):
    gradient: np.ndarray
    losses: dict[str, float]  # by network, of those that had examples


@dataclasses.dataclass
class ShardPlayer:
    """All that stays the same through a run. It is sent to each worker once."""

    shape: ValueShape
    graph: Graph
    by_hand: bool  # whether the hand-written gradient fits the network
    decisions: tuple[str, ...]
    partner: Agent
    rivals: list[Agent]
    size: int
    exploring_starts: float  # their share of the examples

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    @functools.cached_property
    def _memory(self) -> tuple[Weights, Weights, list[np.ndarray]]:
        room = self.size + experience.ROUND_ROOM
        kinds = experience.CHOICE, experience.CHOICE, experience.HAND, experience.ROUND
        return Weights(self.graph), Weights(self.graph), [np.zeros(room, kind) for kind in kinds]

    @functools.cached_property
    def _threads(self) -> ThreadpoolController:
        return ThreadpoolController()

    @functools.cached_property
    def _write_gradient(self) -> Callable[..., dict[str, float]]:
        if self.by_hand:
            return write_gradient
        from chicago_agents.algorithms.policy_iteration.loss import TorchGradient

        return TorchGradient(self.shape)

    def fit(self, shard: Shard) -> Fitted:
        with self._threads.limit(limits=1):  # more would round differently
            return self._fit(shard)

    def _fit(self, shard: Shard) -> Fitted:
        weights, gradient, (discards, tricks, hands, rounds) = self._memory
        weights.flat[:], gradient.flat[:] = shard.weights, 0
        match = self._play(shard, weights, discards, tricks, hands, rounds)
        rounds = rounds[: match["rounds"]]
        examples = experience.Examples(
            discards[: match["discards"]],
            tricks[: match["tricks"]],
            hands[: match["hands"]],
            inputs_of(in_lowest_terms(shard.rules), 1 + len(shard.rivals), rounds["standing"]),
            rounds["error"],
        )
        if not examples.by_network():
            raise ValueError(
                f"in {experience.MAX_IDLE_ROUNDS:,} rounds the learner never had a choice of "
                f"{' or '.join(self.decisions)}; change the decisions, rules or partner"
            )
        losses = self._write_gradient(weights, examples, gradient)
        return Fitted(gradient.flat.copy(), losses)

    def _play(self, shard: Shard, weights: Weights, *examples: np.ndarray) -> np.void:
        players, match = 1 + len(shard.rivals), np.zeros(1, experience.MATCH)[0]
        plugins = PluginPolicies(match, shard.rules, subkey(shard.key, -1))
        game = shard.rules, players, shard.temperature
        own, seats = (
            SeatedValues(weights, *game).for_one_thread(),
            list[list[Agent | SeatedValues]](),
        )
        for seat, rival in enumerate([None, *shard.rivals]):
            if isinstance(rival, int):
                seats.append(list(self.rivals[rival].parts()))
                continue
            network = own if rival is None else SeatedValues(self._snapshot(rival), *game)
            learned = [decision in self.decisions for decision in DECISIONS]
            match["learns"][seat, : len(DECISIONS)] = np.logical_and(learned, rival is None)
            parts = zip(learned, self.partner.parts(), strict=True)
            seats.append([network if is_learned else part for is_learned, part in parts])

        def policy(part: Agent | SeatedValues, seat: int) -> np.void:
            if isinstance(part, Plugin):
                return plugins.policy(part, seat)
            assert isinstance(part, SeatedValues | CompiledAgent)
            return (
                part.policy
                if isinstance(part, SeatedValues)
                else part.policy_for(shard.rules, players)
            )

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # the run has already given them
            lineup = Lineup([[policy(p, seat) for p in parts] for seat, parts in enumerate(seats)])
        match["rules"], match["players"] = rules_record(shard.rules), players
        match["rollout"] = own.record["estimates"]["winning"], lineup.policy, lineup.policy, False
        match["model"] = own.policy["settings"]
        has_plugins = any(isinstance(part, Plugin) for parts in seats for part in parts)
        match["exploration"] = shard.exploration
        # Such a start is in mid-race, which a plug-in with a memory need not expect.
        explores = not has_plugins and not shard.rules.rounds
        match["exploring_starts"] = self.exploring_starts if explores else 0
        with borrowed_globals() if has_plugins else contextlib.nullcontext():
            experience.play_games(match, shard.key, self.size, *examples)
        plugins.raise_failure()
        return match

    def _snapshot(self, flat: np.ndarray) -> Weights:
        weights = Weights(self.graph)
        weights.flat[:] = flat
        return weights

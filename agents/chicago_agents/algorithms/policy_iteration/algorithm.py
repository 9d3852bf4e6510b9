"""Fitted policy iteration as an `Algorithm`.

An update is the mean gradient of a fixed number of shards. Each is played with the weights from
before the previous update, so workers need never wait for one. Nothing depends on who plays which.

The policy is `softmax(values / temperature)`, and an update moves the values a small share `s` of
the way to the returns. The new policy is then `old ** (1 - s) * exp(s * returns / temperature)`, up
to a factor: a step of magnetic mirror descent, whose magnet is the uniform policy.
"""

import collections
import dataclasses
import itertools
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from chicago_agents.algorithms.policy_iteration.network import first_weights, take_over, traced
from chicago_agents.algorithms.policy_iteration.optimiser import Optimiser
from chicago_agents.algorithms.policy_iteration.shards import Fitted, Rival, Shard, ShardPlayer
from chicago_agents.algorithms.protocol import (
    DIVERGED,
    SELF,
    SNAPSHOTS,
    Arrays,
    CheckpointInterval,
    Progress,
    Task,
    value_at,
)
from chicago_agents.base.agent import Agent
from chicago_agents.legacy.models import first_checkpoint_tensors
from chicago_agents.models.model import Model
from chicago_agents.models.value_agent import ValueAgent
from chicago_agents.networks.graph import Weights
from chicago_agents.networks.shapes import ValueShape
from chicago_env.rng import root_key, subkey

_WARM_UP_UPDATES = 20


def _take(weights: Weights, model: Model) -> Weights:
    assert isinstance(model.shape, ValueShape)
    return take_over(weights, model.tensors, model.shape.inputs_version)


def _in_process(player: ShardPlayer) -> Callable[..., Iterator[Fitted]]:
    return lambda fit, shards: (fit(player, shard) for shard in shards)


class PolicyIteration:
    """`settings` is the config's section. `share(player)` gives the `Workers.map` that plays."""

    def __init__(
        self,
        task: Task,
        seed: int,
        shape: ValueShape,
        start: Model | None,
        settings: Any,
        share: Callable[[ShardPlayer], Callable[..., Iterator[Fitted]]] = _in_process,
    ) -> None:
        self._shape = ValueShape(shape.hidden, shape.card_width, history=shape.history)
        self._graph, by_hand = traced(self._shape)
        if not by_hand:
            warnings.warn(
                "the network has been changed, so it trains by torch's gradient", stacklevel=1
            )
        self._task, self._settings = task, settings
        self._progress = 0.0  # the share of the run's updates that are made
        self.stages, self.update_size = {"policy_iteration": task.steps}, settings.batch
        weights = first_weights(self._shape, self._graph, seed)
        if start:
            _take(weights, start)
        self._optimiser = Optimiser(weights, settings.weight_decay)
        rivals = [rival for rival, _ in task.opponents if isinstance(rival, Agent)]
        size = -(-settings.batch // settings.shards)
        network = self._shape, self._graph, by_hand
        self._player = ShardPlayer(
            *network, task.decisions, task.partner, rivals, size, settings.detours
        )
        self._map = share(self._player)
        self._games = list(itertools.product((task.rules, *task.more_rules), task.players))
        # Here and once, so that warnings are given once and workers find the tables built.
        for part in {part for agent in (task.partner, *rivals) for part in agent.parts()}:
            for rules, players in dict.fromkeys(self._games):
                part.check_game(rules, players)

    def learn(self, interval: CheckpointInterval, seed: int) -> Iterator[Progress]:
        optimiser, count = self._optimiser, self._settings.shards
        played_with = dict.fromkeys(interval.updates[:2], optimiser.weights.flat.copy())
        shards = self._shards(interval, seed, played_with)
        results, gradient = self._map(ShardPlayer.fit, shards), Weights(self._graph)
        for update in interval.updates:
            gradient.flat[:], losses = 0, collections.defaultdict(list)
            for fitted in itertools.islice(results, count):
                gradient.flat += fitted.gradient / count
                for net, loss in fitted.losses.items():
                    losses[net].append(loss)
            if not np.isfinite(gradient.flat).all():
                raise ValueError(DIVERGED)
            rate = interval.scheduled(self._settings.learning_rate, update)
            rate *= min((update + 1) / _WARM_UP_UPDATES, 1)
            optimiser.step(gradient, list(losses), rate)
            played_with[update + 2] = optimiser.weights.flat.copy()
            self._progress = (update + 1) / interval.stage_updates
            yield self.update_size, {f"loss/{net}": sum(v) / len(v) for net, v in losses.items()}

    def _shards(
        self, interval: CheckpointInterval, seed: int, played_with: dict[int, np.ndarray]
    ) -> Iterator[Shard | None]:
        """Each has one set of rules, one table size and one line-up drawn from the pool."""
        pool, shares = self._pool()
        root, rng = root_key(seed, "shards"), np.random.default_rng(seed)
        for update in interval.updates:
            while update not in played_with:
                yield None
            weights, count = played_with.pop(update), self._settings.shards
            schedules = self._settings.exploration, self._settings.temperature
            noise = [interval.scheduled(schedule, update) for schedule in schedules]
            for number in range(update * count, (update + 1) * count):
                rules, players = self._games[number % len(self._games)]
                rivals = [pool[index] for index in rng.choice(len(pool), players - 1, p=shares)]
                yield Shard(weights, subkey(root, number), rules, rivals, *noise)

    def _pool(self) -> tuple[list[Rival], np.ndarray]:
        pool, shares = [], []
        for opponent, weight in self._task.opponents:
            members: list[Any] = [None]
            if opponent == SNAPSHOTS:
                members = [_take(Weights(self._graph), m).flat for m in self._task.snapshots()]
            elif opponent != SELF:
                members = [self._player.rivals.index(opponent)]  # type: ignore[arg-type]
            pool += members
            shares += [weight / len(members)] * len(members)
        return pool, np.array(shares) / sum(shares)

    def model(self) -> Model:
        tensors = {name: t.copy() for name, t in self._optimiser.average.tensors.items()}
        model = self._task.model(self._shape, tensors, self._graph)
        if not self._settings.mixes:
            return model
        temperature = round(value_at(self._settings.temperature, self._progress), 6)
        return dataclasses.replace(model, temperature=temperature)

    def agent(self, model: Model) -> ValueAgent:
        return ValueAgent(model, partner=self._task.partner)

    def state_dict(self) -> Arrays:
        return {name: array.copy() for name, array in self._optimiser.state().items()}

    def load_state_dict(self, state: Arrays) -> None:
        optimiser = self._optimiser
        if len(state["counts"]) == 2:  # the first policy iteration's; the moments start afresh
            for name, weights in (("weights", optimiser.weights), ("average", optimiser.average)):
                take_over(weights, first_checkpoint_tensors(state[name], weights.tensors), 1)
            return
        for name, array in optimiser.state().items():
            array[...] = state[name]

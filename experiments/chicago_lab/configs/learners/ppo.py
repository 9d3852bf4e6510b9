"""The learner `ppo`."""

# mypy: disable-error-code="valid-type"

import dataclasses
import functools
from pathlib import Path
from typing import Any

import pydantic
from pydantic import Field

from chicago_agents.algorithms.protocol import Algorithm
from chicago_agents.base.versions import PPO_LEARNER, SINGLE_SEAT
from chicago_agents.networks.shapes import PolicyShape
from chicago_env.cards.layout import HISTORY_FEATURES, OBSERVATION, SIZES, version_for
from chicago_env.cards.rules import Rules, has_customs
from chicago_lab.configs.fields import Mistake, Rate, Section, schedule
from chicago_lab.configs.learners.base import Learner, Setup
from chicago_lab.datasets.reading import recorded_batches
from chicago_lab.tournaments.settings import Number, Whole

PPO = "ppo"
MAX_ROLLOUT = 2**22  # decisions
_BYTES_A_DECISION = 1400
_WITHOUT_HISTORY = OBSERVATION.fields[HISTORY_FEATURES[0].name][1] // 4  # type: ignore[index]


class Ppo(Section):
    """MaskablePPO's settings."""

    games: Whole = Field(1024, ge=1, le=2**18, description="Games played at once.")
    rollout: Whole = Field(8, ge=1, le=2**16, description="Decisions in each game per update.")
    minibatch: Whole = Field(1024, ge=2, le=MAX_ROLLOUT, description="Decisions per gradient step.")
    epochs: Whole = Field(1, ge=1, le=1000, description="Passes over each rollout.")
    learning_rate: Rate = Field([4e-3, 0], description="Adam's step size; a schedule.")
    entropy: schedule(100) = Field([0.015, 0], description="The entropy bonus; a schedule.")
    call_entropy: Number = Field(
        30, ge=0, le=1e6, description="Multiplies that bonus at calls, to keep them being tried."
    )
    clip_range: schedule(100) = Field(0.2, description="PPO's clipping; a schedule.")
    gamma: Number = Field(1, ge=0, le=1, description="The discount.")
    gae_lambda: Number = Field(0.6, ge=0, le=1, description="The λ of the advantage estimate.")
    value_weight: Number = Field(3, ge=0, le=1e4, description="The weight of the critic's loss.")
    max_grad_norm: Number = Field(0.5, gt=0, description="Gradients are clipped to this length.")
    target_kl: Number | None = Field(None, gt=0, description="End an update early at this KL.")
    critic_sees_cards: bool = Field(
        True, description="Show the critic, and never the policy, the rivals' hands."
    )

    @pydantic.model_validator(mode="after")
    def _fits(self) -> "Ppo":
        if not 2 <= self.games * self.rollout <= MAX_ROLLOUT:
            size = f"{self.games * self.rollout:,}"
            raise Mistake(("rollout",), f"games × rollout is {size}; use 2 to {MAX_ROLLOUT:,}")
        return self


class PpoLearner(Learner):
    name, settings, needs_torch, samples = PPO, Ppo, True, True
    model_kinds = ("policy", "network")
    parts = (SINGLE_SEAT, PPO_LEARNER)

    def shape(self, network: Any, rules: Rules) -> PolicyShape:
        if not isinstance(network, PolicyShape):
            card_width = network.card_width if network.kind == "cards" else 0
            inputs = SIZES[1] if network.history else _WITHOUT_HISTORY
            network = PolicyShape(network.hidden, card_width, network.activation, inputs)
        # The features of the table customs come last in the observation.
        inputs = SIZES[version_for(rules)] if has_customs(rules) else network.inputs
        return dataclasses.replace(network, inputs=inputs)

    def check(self, train: Any, rules: Rules) -> None:
        self.check_memory("games × rollout", train.ppo.games * train.ppo.rollout, _BYTES_A_DECISION)

    def check_network(self, shape: PolicyShape) -> None:
        from chicago_agents.networks.policy import policy_graph

        policy_graph(shape)

    def build(self, setup: Setup) -> Algorithm:
        from chicago_agents.algorithms.ppo import algorithm

        train, task, seed, start, code, _ = setup
        network = code or self.shape_of_run(train.network, start, task.rules)
        teacher: Any = task.teacher
        if train.imitate and train.imitate.data:
            teacher = functools.partial(recorded_batches, Path(train.imitate.data), task.decisions)
        how = train.ppo, train.device, train.imitate, teacher
        return algorithm.Ppo(task, seed, network, start.tensors if start else None, *how)

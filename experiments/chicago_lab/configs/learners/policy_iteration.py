"""The learner `policy_iteration`."""

# mypy: disable-error-code="valid-type"

import dataclasses
import functools
from typing import Annotated, Any

import pydantic
from pydantic import Field, WithJsonSchema

from chicago_agents.algorithms.policy_iteration import algorithm
from chicago_agents.algorithms.policy_iteration.network import traced
from chicago_agents.algorithms.protocol import Algorithm
from chicago_agents.base.versions import POLICY_ITERATION_LEARNER, VALUE_MODEL
from chicago_agents.models.model import Model
from chicago_agents.networks.shapes import ValueShape
from chicago_env.cards.rules import Rules, as_rules, has_full_size
from chicago_lab.configs.fields import Mistake, Rate, Section, full_rules, rules_schema, schedule
from chicago_lab.configs.learners.base import Learner, Setup
from chicago_lab.tournaments.settings import Number, Whole

POLICY_ITERATION = "policy_iteration"
_BYTES_AN_EXAMPLE = 30_000

CardRules = Annotated[
    Any,
    pydantic.AfterValidator(functools.partial(full_rules, "cards")),
    WithJsonSchema(rules_schema()),
]


class PolicyIteration(Section):
    """Policy iteration's settings."""

    batch: Whole = Field(1024, ge=1, le=2**18, description="Decisions per update.")
    shards: Whole = Field(
        2, ge=1, le=1024, description="Parts of a batch. Up to twice as many workers are kept busy."
    )
    learning_rate: Rate = Field([8e-3, 0], description="The step size; a schedule.")
    weight_decay: Number = Field(0.02, ge=0, le=1, description="Of the hidden layers.")
    exploration: schedule(1) = Field(
        0.3, description="How often play goes on with a discard other than the best; a schedule."
    )
    temperature: schedule(1000) = Field(
        0, description="In points, how freely it mixes its moves while it learns; a schedule."
    )
    mixes: bool = Field(
        False, description="The model plays at its latest `temperature`, and not its best moves."
    )
    detours: Number = Field(
        0.1, ge=0, le=1, description="The share of exploring starts, from any scores or rare hands."
    )
    more_rules: list[CardRules] = Field(
        [], max_length=16, description="Rules that take turns with the config's own."
    )

    @pydantic.model_validator(mode="after")
    def _fits(self) -> "PolicyIteration":
        if self.shards > self.batch:
            raise Mistake(("shards",), "must be at most the batch")
        if self.mixes and not all(self.temperature):
            raise Mistake(
                ("mixes",), "needs a 'temperature' that stays above 0, as [0.5, 0.1] does"
            )
        return self


class PolicyIterationLearner(Learner):
    name, settings = POLICY_ITERATION, PolicyIteration
    ignored_keys = (
        *("imitate", "reward", "episode", "device", "threads"),
        *("network.kind", "network.activation"),
    )
    model_kinds = ("values",)
    parts = (POLICY_ITERATION_LEARNER, VALUE_MODEL, "odds")

    def shape(self, network: Any, rules: Rules) -> ValueShape:
        return ValueShape(network.hidden, network.card_width, history=network.history)

    def shape_of_run(self, network: Any, start: Model | None, rules: Rules) -> ValueShape:
        """It keeps a model's history, and may add it to a model that lacks it."""
        shape = super().shape_of_run(network, start, rules)
        return dataclasses.replace(shape, history=True) if network and network.history else shape

    def fits(self, network: Any, start: Model, rules: Rules) -> bool:
        run = self.shape_of_run(network, start, rules)
        return dataclasses.replace(self.shape(network, rules), history=run.history) == run

    def check(self, train: Any, rules: Rules) -> None:
        for index, other in enumerate(map(as_rules, train.policy_iteration.more_rules)):
            if (has_full_size(other), not other.rounds) != (has_full_size(rules), not rules.rounds):
                why = (
                    "one model cannot learn both the full deck and a small one, or games both "
                    "with and without 'rounds'; train one for each"
                )
                raise Mistake((self.name, "more_rules", index), why)
        self.check_memory("batch", train.policy_iteration.batch, _BYTES_AN_EXAMPLE)

    def check_network(self, shape: ValueShape) -> None:
        traced(shape)

    def build(self, setup: Setup) -> Algorithm:
        train, task, seed, start, _, share = setup
        shape = self.shape_of_run(train.network, start, task.rules)
        return algorithm.PolicyIteration(task, seed, shape, start, train.policy_iteration, share)

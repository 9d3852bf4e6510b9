"""Agents that play a trained network."""

import dataclasses
from numbers import Real
from typing import Any

import numpy as np

from chicago_agents.base.agent import DECISIONS, Agent
from chicago_agents.base.batches import BatchLike
from chicago_agents.base.made_for import warn_of_other_game
from chicago_agents.base.mixed import MixedPlayer
from chicago_agents.models.model import Model, checksum
from chicago_env.cards.rules import Rules


class ModelAgent(Agent):
    """Plays a model's decisions, by default at its own temperature; a partner has the rest."""

    name = "model"
    warns_of_other_games = True
    model: Model
    temperature: float
    partner: Agent | None

    def __init__(
        self, model: Model, temperature: float | None = None, partner: Agent | None = None
    ) -> None:
        temperature = model.temperature if temperature is None else temperature
        if isinstance(temperature, bool) or not (
            isinstance(temperature, Real) and 0 <= float(temperature) <= 1000
        ):
            raise ValueError(f"temperature must be a number from 0 to 1,000, not {temperature!r}")
        self.model, self.temperature = model, float(temperature)
        self.partner = partner if set(model.decisions) != set(DECISIONS) else None

    def parts(self) -> tuple[Agent, ...]:
        others = super().parts() if self.partner is None else self.partner.parts()
        made = self.model.decisions
        return tuple(
            self if d in made else other for d, other in zip(DECISIONS, others, strict=True)
        )

    def new_player(self, seed: int | None) -> Any:
        player = super().new_player(seed)  # type: ignore[safe-super]
        if self.partner is None:
            return player
        return PartneredPlayer(player, self.partner.new_player(seed), self.model.decisions)

    def identity(self) -> dict[str, Any]:
        model = self.model
        network = dataclasses.asdict(model.shape) | {"weights": checksum(model.tensors)}
        return (
            super().identity()
            | network
            | {
                "temperature": self.temperature,
                "decisions": model.decisions,
                "partner": self.partner,
            }
        )

    def check_game(self, rules: Rules, players: int) -> None:
        super().check_game(rules, players)
        if self.warns_of_other_games:
            own = rules if self.model.knows(rules) else self.model.rules
            warn_of_other_game(f"{self.name} was trained", own, self.model.players, rules, players)


class PartneredPlayer(MixedPlayer):
    """A model that makes some decisions, with the partner that makes the others."""

    def __init__(self, trained: Any, partner: Any, decisions: tuple[str, ...]) -> None:
        super().__init__({d: trained if d in decisions else partner for d in DECISIONS})
        self.trained = trained
        self.value_unit = trained.value_unit or self.value_unit

    def inputs(self, batch: BatchLike) -> dict[str, np.ndarray]:
        return self.trained.inputs(batch)

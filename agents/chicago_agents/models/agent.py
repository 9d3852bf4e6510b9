"""Agents that play a trained network."""

import dataclasses
from numbers import Real
from typing import Any

import numpy as np

from chicago_agents.base.agent import DECISIONS, Agent
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.base.made_for import warn_of_other_game
from chicago_agents.base.mixed import MixedPlayer
from chicago_agents.models.forward import network_policy, pack_network, write_probabilities
from chicago_agents.models.model import Model, checksum
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS
from chicago_env.checks import flag


class ModelAgent(Agent):
    """Plays a model's decisions, at its best unless `temperature` > 0; a partner has the rest."""

    name = "model"
    warns_of_other_games = True
    model: Model
    temperature: float
    partner: Agent | None

    def __init__(self, model: Model, temperature: float = 0, partner: Agent | None = None) -> None:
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
        partner = self.partner.new_player(seed)
        return MixedPlayer({d: player if d in self.model.decisions else partner for d in DECISIONS})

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
            known = (self.model.rules, *self.model.more_rules)
            warn_of_other_game(
                f"{self.name} was trained", known, self.model.players, rules, players
            )


class PolicyAgent(ModelAgent, CompiledAgent):
    """The agent of a model that gives its moves' logits. With `proofs`, proved moves come first."""

    function = network_policy

    def __init__(
        self,
        model: Model,
        temperature: float = 0,
        partner: Agent | None = None,
        proofs: bool = False,
    ) -> None:
        ModelAgent.__init__(self, model, temperature, partner)
        # Left out when it is off, so that stored fingerprints hold.
        asked = {"proofs": True} if flag("proofs", proofs) else {}
        CompiledAgent.__init__(self, temperature=self.temperature, **asked)

    def take_weights(self, tensors: dict[str, np.ndarray]) -> None:
        for name, tensor in tensors.items():
            self.model.tensors[name][:] = tensor  # in place: compiled code has their addresses

    def pack_settings(self) -> np.ndarray:
        return pack_network(self.model, self.temperature, "proofs" in self.settings)

    def probabilities(self, knowledge: np.ndarray) -> np.ndarray | None:
        if not self.temperature:
            return super().probabilities(knowledge)
        chances = np.zeros((len(knowledge), ACTIONS))
        write_probabilities(self.pack_settings()[0], knowledge, chances)
        return chances

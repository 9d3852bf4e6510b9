"""The agent of a model whose tensors are the state of a user's own class."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import Model
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.classes import UserClass
from chicago_env.cards.layout import version_for
from chicago_env.cards.rules import Rules

# Makes a player of the agent's class and model: it has `act_batch` and `load(tensors)`.
NewPlayer = Callable[["CustomAgent"], Any]


class CustomAgent(ModelAgent, Plugin):
    """It plays as a plug-in with `act_batch`, and is built only once in a process."""

    batched = True

    def __init__(
        self,
        code: UserClass,
        new_player: NewPlayer,
        model: Model,
        temperature: float = 0,
        partner: Agent | None = None,
    ) -> None:
        super().__init__(model, temperature, partner)
        self.code, self._new_player = code, new_player
        self._player: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_player": None}

    @property
    def prototype(self) -> type:
        return self.code.cls

    @property
    def module(self) -> ModuleType | None:
        return self.code.module

    def build(self, seed: int | None) -> Any:
        if self._player is None:
            self._player = self._new_player(self)
        return self._player

    def check_game(self, rules: Rules, players: int) -> None:
        if (then := version_for(self.model.rules)) != (now := version_for(rules)):
            raise ValueError(
                f"{self.name} reads version {then} of the observation, and these rules give "
                f"version {now}; "
                f"play it {'with' if then > now else 'without'} open_card or four_of_a_kind"
            )
        super().check_game(rules, players)

    def take_weights(self, tensors: dict[str, np.ndarray]) -> None:
        self.model = dataclasses.replace(self.model, tensors=tensors)
        if self._player is not None:
            self._player.load(tensors)

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"code": self.code.fingerprint()}

    def files(self) -> list[Path]:
        return sorted({*self.code.files(), *super().files()})

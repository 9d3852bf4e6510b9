"""Agents that play a trained network."""

import contextvars
import dataclasses
import hashlib
import json
import warnings
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from chicago_agents.agent import DECISIONS, Agent
from chicago_agents.compiled import CompiledAgent
from chicago_agents.mixed import MixedPlayer
from chicago_agents.models.forward import network_policy, pack_network
from chicago_agents.models.model import Model, checksum, load_model
from chicago_agents.models.references import is_code, offer_modules, relocate
from chicago_agents.registry import resolve
from chicago_env.cards.rules import Rules

MAX_PARTNERS = 16

_partner_depth = contextvars.ContextVar("partner_depth", default=0)


class NetworkAgent(CompiledAgent):
    """Plays a model's decisions, and leaves the others to a partner."""

    name = "model"
    function = network_policy
    model: Model
    partner: Agent | None

    def __init__(self, model: Model, temperature: float = 0, partner: Any = "basic") -> None:
        if isinstance(temperature, bool) or not (
            isinstance(temperature, Real) and 0 <= float(temperature) <= 1000
        ):
            raise ValueError(f"temperature must be a number from 0 to 1,000, not {temperature!r}")
        super().__init__(temperature=float(temperature))
        self.model = model
        self.partner = resolve(partner) if set(model.decisions) != set(DECISIONS) else None

    def pack_settings(self) -> np.ndarray:
        return pack_network(self.model, self.settings["temperature"])

    def parts(self) -> tuple[Agent, ...]:
        others = super().parts() if self.partner is None else self.partner.parts()
        made = self.model.decisions
        return tuple(
            self if d in made else other for d, other in zip(DECISIONS, others, strict=True)
        )

    def new_player(self, seed: int | None) -> Any:
        player = super().new_player(seed)
        if self.partner is None:
            return player
        partner = self.partner.new_player(seed)
        return MixedPlayer({d: player if d in self.model.decisions else partner for d in DECISIONS})

    def fingerprint(self) -> str:
        partner = self.partner and self.partner.fingerprint()
        own = super().fingerprint(), checksum(self.model.tensors)
        described = json.dumps([*own, self.model.describe() | {"partner": partner}])
        return hashlib.sha256(described.encode()).hexdigest()

    def check_game(self, rules: Rules, players: int) -> None:
        model = self.model
        if players not in model.players:
            counts = " or ".join(map(str, model.players))
            self._warn(f"for {counts} players, and is now at a table of {players}", "players")
        # The round limit only stops games that would not end, so it changes no good move.
        if rules != model.rules and rules != dataclasses.replace(
            model.rules, max_rounds=rules.max_rounds
        ):
            changed = [key for key, value in vars(rules).items() if vars(model.rules)[key] != value]
            then, now = (
                ", ".join(f"{key}={vars(side)[key]}" for key in changed)
                for side in (model.rules, rules)
            )
            self._warn(f"under the rules {then}, and now plays under {now}", "rules")

    def _warn(self, how: str, setting: str) -> None:
        advice = f"set the same {setting} to see it at its best"
        warnings.warn(
            f"{self.name} was trained {how}, so it may play badly; {advice}", stacklevel=1
        )


class ModelAgent(NetworkAgent):
    """A model file, or a run folder's model. It plays its best move unless `temperature` > 0."""

    def __init__(self, path: Path, temperature: float = 0, partner: Any = None) -> None:
        model = load_model(Path(path))
        _warn_if_unfinished(Path(path))
        if partner is None and set(model.decisions) != set(DECISIONS):
            partner = _recorded_partner(model, Path(path))
        super().__init__(model, temperature, partner)


def _warn_if_unfinished(path: Path) -> None:
    """A run writes `run.json` when it starts, and `training.json` when its training ends."""
    if (path / "run.json").is_file() and not (path / "training.json").exists():
        warnings.warn(
            f"the training in {path} is unfinished, so its best checkpoint so far plays; "
            f"if it was stopped, 'chicago run {path} --resume' finishes it",
            stacklevel=1,
        )


def _recorded_partner(model: Model, path: Path) -> Agent:
    """A run folder may run the plug-ins that it holds, as a config does. A file never runs code."""
    folder = path if path.is_dir() else path.parent
    name = relocate(model.partner, folder)
    if is_code(name) and not path.is_dir():
        raise ValueError(
            f"{path} plays with the plug-in {model.partner} as its partner, and a model file never "
            f"runs code; name its run folder, or say '{path}(partner=...)'"
        )
    if path.is_dir():
        offer_modules(path)
    if _partner_depth.get() == MAX_PARTNERS:
        raise ValueError(f"{path} has partners of partners more than {MAX_PARTNERS} deep")
    token = _partner_depth.set(_partner_depth.get() + 1)
    try:
        return resolve(name)
    except ValueError as error:
        if _partner_depth.get() > 1:
            raise
        raise ValueError(f"the partner of {path} cannot be loaded: {error}") from None
    finally:
        _partner_depth.reset(token)

"""The agent in a model file or a run folder."""

import contextvars
import warnings
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import DECISIONS, Agent, Resolve
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import Model, load_model
from chicago_agents.registry.paths import is_code, offer_modules, relocate

MAX_PARTNERS = 16

_partner_depth = contextvars.ContextVar("partner_depth", default=0)


def stored_agent(
    resolve: Resolve, path: Path, /, temperature: float = 0, partner: Any = None
) -> Agent:
    """It plays its best move unless `temperature` is above 0."""
    model = load_model(path)
    _warn_if_unfinished(path)
    if set(model.decisions) != set(DECISIONS):
        partner = _recorded_partner(resolve, model, path) if partner is None else resolve(partner)
    return ModelAgent(model, temperature, partner)


def _warn_if_unfinished(path: Path) -> None:
    """A run writes `run.json` when it starts, and `training.json` when its training ends."""
    if (path / "run.json").is_file() and not (path / "training.json").exists():
        warnings.warn(
            f"the training in {path} is unfinished, so its best checkpoint so far plays; "
            f"if it was stopped, 'chicago run {path} --resume' finishes it",
            stacklevel=1,
        )


def _recorded_partner(resolve: Resolve, model: Model, path: Path) -> Agent:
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

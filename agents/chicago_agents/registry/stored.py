"""The agent in a model file or a run folder."""

import contextvars
import pkgutil
import warnings
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import DECISIONS, Agent, Resolve
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import Model, load_model
from chicago_agents.models.shapes import CustomCode
from chicago_agents.plugins.classes import ALGORITHM, NETWORK, user_class
from chicago_agents.registry.paths import is_code, offering_modules, relocate
from chicago_env.checks import suggestion

MAX_PARTNERS = 16
# By the kind of model. As with the built-ins, each is imported on demand: one needs torch.
_AGENTS = {
    "policy": "models.policy_agent:PolicyAgent",
    "values": "models.value_agent:ValueAgent",
    "table": "models.table:TableAgent",
    "network": "algorithms.ppo.custom_network:network_agent",
    "algorithm": "algorithms.custom:algorithm_agent",
}

_partner_depth = contextvars.ContextVar("partner_depth", default=0)


def stored_agent(
    resolve: Resolve,
    path: Path,
    /,
    temperature: float | None = None,
    partner: Any = None,
    **more: Any,
) -> ModelAgent:
    """The path of a model file or a run folder names an agent too.

    Its settings go in brackets, as in `runs/caller(partner=basic)`.

    - `temperature`: 0 plays the best move, and a higher value samples moves more freely. The
      default is 0, unless the model was trained with `mixes`.
    - `partner`: for a model that learned only some decisions, the agent that makes the others. By
      default it is the one that the model was trained with.
    - `proofs`: only for a model from PPO or `export`; as for `ppo`.
    - `samples`: only for a model from policy iteration; as for `champion`.
    - `code`: only for a model of your own network or algorithm; its class, as in
      `code=net.py:Mine`.

    A model file holds the weights and the network's graph, and the rules, player counts, decisions,
    partner and observation version that it was trained for, all under one checksum. The lab's own
    networks play in compiled code, without torch. With another number of players or under other
    rules, a model warns and plays on. Another observation version is an error. So is another kind
    of game, such as a small one in place of the full one, for a model from policy iteration.

    Loading a model file never unpickles or runs anything. So if its partner or its network is a
    class of your own, you must name that class in `partner` or `code`. A run folder, like a config,
    does run the classes that it names.

    A run's house rules do not come with its agent, so give them again when you measure it. Only a
    model of a small game stands in for the preset: with `--rule` and no `--rules`, the commands
    `tournament`, `exploit`, `dataset`, `play` and `serve` apply the change to its own rules.
    """
    model = load_model(path)
    _warn_if_unfinished(path)
    if set(model.decisions) != set(DECISIONS):
        partner = _recorded_partner(resolve, model, path) if partner is None else resolve(partner)
    elif isinstance(partner, str):
        warnings.warn(f"{path} makes every decision, so {partner} makes none", stacklevel=1)
    shape = model.shape
    own = {"values": ["samples"], "policy": ["proofs"], "table": []}.get(shape.kind, ["code"])
    for key in more.keys() - own:
        hint = suggestion(key, ["temperature", "partner", *own])
        raise ValueError(f"{path} has no setting {key!r}; {hint}")
    if isinstance(shape, CustomCode):
        name = more.get("code") or _recorded(shape.code, "code", path)
        with offering_modules(None if more.get("code") else path):
            more["code"] = user_class(name, NETWORK if shape.kind == "network" else ALGORITHM)
    return model_agent(model, temperature, partner, **more)


def model_agent(
    model: Model, temperature: float | None, partner: Agent | None, **more: Any
) -> ModelAgent:
    kind = pkgutil.resolve_name(f"chicago_agents.{_AGENTS[model.shape.kind]}")
    return kind(model=model, temperature=temperature, partner=partner, **more)


def _warn_if_unfinished(path: Path) -> None:
    """A run writes `run.json` when it starts, and `training.json` when its training ends."""
    if (path / "run.json").is_file() and not (path / "training.json").exists():
        warnings.warn(
            f"the training in {path} is unfinished, so its best checkpoint so far plays; "
            f"if it was stopped, 'chicago run {path} --resume' finishes it",
            stacklevel=1,
        )


def _recorded(name: str, setting: str, path: Path) -> str:
    """A run folder may run the plug-ins that it holds, as a config does. A file never runs code."""
    moved = relocate(name, path if path.is_dir() else path.parent)
    if is_code(moved) and not path.is_dir():
        raise ValueError(
            f"{path} plays with the plug-in {name} as its {setting}, and a model file never "
            f"runs code; name its run folder, or say '{path}({setting}=...)'"
        )
    return moved


def _recorded_partner(resolve: Resolve, model: Model, path: Path) -> Agent:
    name = _recorded(model.partner, "partner", path)
    if _partner_depth.get() == MAX_PARTNERS:
        raise ValueError(f"{path} has partners of partners more than {MAX_PARTNERS} deep")
    token = _partner_depth.set(_partner_depth.get() + 1)
    try:
        with offering_modules(path):
            return resolve(name)
    except ValueError as error:
        if _partner_depth.get() > 1:
            raise
        raise ValueError(f"the partner of {path} cannot be loaded: {error}") from None
    finally:
        _partner_depth.reset(token)

"""Finding an agent by its name."""

import importlib
import inspect
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from chicago_agents.agent import Agent, Player
from chicago_agents.mixed import MixedPlayer
from chicago_agents.names import join_name, split_name
from chicago_agents.plugins import ClassPlugin, ObjectPlugin, check_settings
from chicago_env.checks import suggestion

# Imported on demand, so that naming one built-in does not load them all.
BUILT_INS = {
    "random": "scripted.random:Random",
    "basic": "scripted.basic:Basic",
    "heuristic": "scripted.heuristic.agent:Heuristic",
    "odds": "odds.agent:Odds",
    "search": "search.agent:Search",
    "ppo": "models.pretrained:Ppo",
    "champion": "champion.agent:Champion",
    "mixed": "mixed:Mixed",
}

_DESCRIBED = re.compile(r"^(\w+(?:, \w+)*): (.*(?:\n +.*)*)", re.MULTILINE)
_MODULE = re.compile(r"\w+(\.\w+)*")


def built_in_class(name: str) -> type[Agent]:
    module, class_name = BUILT_INS[name].split(":")
    return getattr(importlib.import_module(f"chicago_agents.{module}"), class_name)


def built_ins() -> list[dict[str, Any]]:
    """Each built-in's name, description and settings, from its class's docstring and signature."""
    listed = []
    for name in BUILT_INS:
        built_in = built_in_class(name)
        description, _, details = (inspect.getdoc(built_in) or "").partition("\n\n")
        meanings = {
            key: " ".join(meaning.split())
            for keys, meaning in _DESCRIBED.findall(details)
            for key in keys.split(", ")
        }
        settings = {
            key: {"default": parameter.default, "meaning": meanings.get(key, "")}
            for key, parameter in inspect.signature(built_in).parameters.items()
        }
        description = " ".join(description.split())
        listed.append({"name": name, "description": description, "settings": settings})
    return listed


def resolve(agent: Any, /, **settings: Any) -> Agent:
    """The agent for a name or path, a mapping of `agent` and its settings, a class or an object."""
    if isinstance(agent, Mapping) and "agent" in agent:
        settings = {**agent, **settings}
        return resolve(settings.pop("agent"), **settings)
    if isinstance(agent, str | os.PathLike):
        text = os.fspath(agent)
        # A folder may be named like settings, as a sweep's variants are.
        name, inline = (text, {}) if os.path.lexists(text) else split_name(text)
        found = _find(name, inline | settings)
        found.name = join_name(name, inline | settings) if settings else text.strip()
        return found
    if isinstance(agent, Mapping):
        raise ValueError(f"an agent given as a mapping needs the key 'agent', unlike {dict(agent)}")
    if isinstance(agent, type) and issubclass(agent, Agent):
        check_settings(agent.name, agent, settings)
        return agent(**settings)
    if isinstance(agent, type):
        return ClassPlugin(agent, agent.__name__, settings)
    if settings:
        raise ValueError("settings go with an agent's name or class, not with a built object")
    if isinstance(agent, Agent):
        return agent
    if isinstance(agent, MixedPlayer):
        return agent.as_agent()
    if hasattr(agent, "act") or hasattr(agent, "act_batch"):
        return ObjectPlugin(agent)
    raise ValueError(f"{agent!r} is not an agent: give a name, or an object with act(view)")


def _find(name: str, settings: dict[str, Any]) -> Agent:
    if name.lower() in BUILT_INS:
        built_in = built_in_class(name.lower())
        check_settings(name, built_in, settings)
        return built_in(**settings)
    # The class comes after the last colon, since a Windows path has a colon of its own.
    where, _, class_name = name.rpartition(":")
    if class_name.isidentifier() and where.lower().endswith(".py"):
        return ClassPlugin(Path(where).expanduser().resolve(), class_name, settings)
    path = Path(name).expanduser()
    if path.suffix.lower() == ".py":
        raise ValueError(f"name the agent's class too, as in {name}:MyBot")
    if class_name.isidentifier() and _MODULE.fullmatch(where) and not os.path.lexists(path):
        return ClassPlugin(where, class_name, settings)
    if name and (os.path.lexists(path) or path.suffix or path.name != name):
        from chicago_agents.models.agent import ModelAgent

        check_settings(name, ModelAgent, settings | {"path": path})
        return ModelAgent(path, **settings)
    raise ValueError(
        f"unknown agent {name!r}; {suggestion(name, BUILT_INS)} "
        "(or give a run folder, a model file, file.py:Class or package.module:Class)"
    )


def make(agent: Any, /, seed: int | None = None, **settings: Any) -> Player:
    """An object with `act(view)`: a built-in, a run folder, a model file or a plug-in class."""
    return resolve(agent, **settings).new_player(seed)

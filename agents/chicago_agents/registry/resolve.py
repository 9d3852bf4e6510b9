"""Finding an agent by its name."""

import functools
import importlib
import inspect
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import Agent, Player
from chicago_agents.base.mixed import MixedPlayer
from chicago_agents.base.names import BUILT_INS, join_name, split_name
from chicago_agents.bots.mixed import NamedMixed
from chicago_agents.models.agent import PartneredPlayer
from chicago_agents.models.custom import CustomAgent
from chicago_agents.plugins.agents import ClassPlugin, ObjectPlugin
from chicago_agents.plugins.classes import AGENT, check_settings, class_named, has_method
from chicago_agents.plugins.player import PluginPlayer
from chicago_agents.plugins.proxy import Proxy, proxy_for
from chicago_agents.registry.stored import stored_agent
from chicago_env.checks import suggestion

_DESCRIBED = re.compile(r"^- (`\w+`(?:, `\w+`)*): (.*(?:\n +.*)*)", re.MULTILINE)


def built_in_class(name: str) -> type[Agent]:
    module, class_name = BUILT_INS[name].split(":")
    return getattr(importlib.import_module(f"chicago_agents.{module}"), class_name)


def _constructor(kind: Callable[..., Agent]) -> Callable[..., Agent]:
    """What takes an agent's settings. One whose settings name other agents is given `resolve`."""
    names_others = "resolve" in inspect.signature(kind).parameters
    return functools.partial(kind, resolve) if names_others else kind


def _build(name: str, constructor: Callable[..., Agent], settings: dict[str, Any]) -> Agent:
    check_settings(name, constructor, settings)
    return constructor(**settings)


def built_ins() -> list[dict[str, Any]]:
    """Each built-in's name, description and settings, from its class's docstring and signature."""
    listed = []
    for name in BUILT_INS:
        built_in = built_in_class(name)
        description, _, details = (inspect.getdoc(built_in) or "").partition("\n\n")
        meanings = {
            key: " ".join(meaning.split())
            for keys, meaning in _DESCRIBED.findall(details)
            for key in keys.replace("`", "").split(", ")
        }
        settings = {
            key: {"default": parameter.default, "meaning": meanings.get(key, "")}
            for key, parameter in inspect.signature(_constructor(built_in)).parameters.items()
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
        return _build(agent.name, _constructor(agent), settings)
    if isinstance(agent, type):
        return ClassPlugin(agent, agent.__name__, settings)
    if settings:
        raise ValueError("settings go with an agent's name or class, not with a built object")
    if isinstance(agent, Proxy | PluginPlayer):
        return _plugin_behind(agent._lab_player if isinstance(agent, Proxy) else agent)
    if isinstance(agent, Agent):
        return agent
    if isinstance(agent, PartneredPlayer) and isinstance(agent.trained, PluginPlayer):
        return resolve(agent.trained)
    if isinstance(agent, MixedPlayer):
        return NamedMixed(resolve, **agent.players)  # so that the compiled ones stay compiled
    if not AGENT.lacking(agent):
        return ObjectPlugin(agent)
    raise ValueError(f"{agent!r} is not an agent: give a name, or an object with act(view)")


def _plugin_behind(player: PluginPlayer) -> Agent:
    """A run's own agent, or else the user's object as it now stands."""
    if isinstance(player.plugin, CustomAgent):
        return player.plugin
    # The prototype decides which seed each generator gets, so seeded results rest on this choice.
    return ObjectPlugin(player.own, None if has_method(player.own, "act") else type(player.own))


def _find(name: str, settings: dict[str, Any]) -> Agent:
    if name.lower() in BUILT_INS:
        return _build(name, _constructor(built_in_class(name.lower())), settings)
    if found := class_named(name):
        return ClassPlugin(*found, settings)
    path = Path(name).expanduser()
    if path.suffix.lower() == ".py":
        raise ValueError(f"name the agent's class too, as in {name}:MyBot")
    if name and (os.path.lexists(path) or path.suffix or path.name != name):
        return _build(name, functools.partial(stored_agent, resolve, path), settings)
    raise ValueError(
        f"unknown agent {name!r}; {suggestion(name, BUILT_INS)} "
        "(or give a run folder, a model file, file.py:Class or package.module:Class)"
    )


def make(agent: Any, /, seed: int | None = None, **settings: Any) -> Player:
    """Make an agent from its name, and return it as a `Policy`.

    - `agent`: a name from the table below; a mapping of `agent` and its settings; or a class or an
      object of your own, which plays as Python holds it.
    - `seed`: fixes the agent's random choices.
    - `settings`: the agent's own. See the [built-in agents and models](agents.md); for your own
      class, they go to its constructor.

    ```python
    import chicago_agents
    import chicago_env

    env = chicago_env.cards_env()
    env.reset(seed=1)
    bold = chicago_agents.make("heuristic", seed=0, boldness=2)
    env.step(bold.act(env.unwrapped.view(env.agent_selection)))
    ```

    ### Agent names

    The same names work here, in configs and on the command line. Configs take mappings too.

    | name | agent |
    |---|---|
    | `heuristic` | a built-in, in any letter case |
    | `runs/quickstart` | a run folder's model |
    | `policy.safetensors` | a model file |
    | `bots/mine.py:Bot` | a class in a file, which may import the files beside it |
    | `package.module:Bot` | a class in a module that is installed or under the working folder |

    Settings go in brackets, and may nest: `mixed(call=heuristic(boldness=2), trick=bot.py:Bot)`. A
    value is a number, `true`, `false`, `none`, JSON or text. Quote text that holds a comma or looks
    like a number: `Bot(keep='9')`. A name may have 4,096 characters and nest 16 deep.

    A name always means the files as they are now, even if Python imported them before an edit. A
    module that you imported yourself is left as it is, and a run folder's copy of a module serves
    only that folder.
    """
    player = resolve(agent, **settings).new_player(seed)
    return proxy_for(player) if isinstance(player, PluginPlayer) else player

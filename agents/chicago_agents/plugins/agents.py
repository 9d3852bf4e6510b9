"""Users' own agents: a class in a file or a module, or an object."""

import abc
import contextlib
import functools
import hashlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_agents.plugins import sources
from chicago_agents.plugins.calling import Caller
from chicago_agents.plugins.classes import AGENT, UserClass, has_method, state_hash
from chicago_agents.plugins.copies import fresh_copy, is_sb3_model
from chicago_agents.plugins.generators import generators_of, is_generator
from chicago_agents.plugins.imports import file_of
from chicago_agents.plugins.player import PluginPlayer
from chicago_agents.plugins.proxy import Proxy


class Plugin(Agent):
    """A user's agent, which decides in Python."""

    # Set in a worker that was sent the class without its module: that module's generators.
    sent_generators: list[Any] | None = None
    # Whether `build` copies one object, generators and all, and so ignores its seed.
    copied = False
    uses_generators = True  # of this process, which are then seeded for each call

    @property
    @abc.abstractmethod
    def prototype(self) -> Any:
        """The class or object whose methods its players have."""

    @abc.abstractmethod
    def build(self, seed: int | None) -> Any:
        """The user's own object."""

    def extra_seconds(self, own: Any) -> float:
        """By how much a time limit is longer for the next call of this object."""
        return 0.0

    def at_home(self) -> contextlib.AbstractContextManager:
        """Where its code runs."""
        return contextlib.nullcontext()

    @property
    @abc.abstractmethod
    def module(self) -> ModuleType | None:
        """The one that defines its class."""

    @property
    def is_live(self) -> bool:
        """Whether it was given as a class or an object, and not by the name of its code."""
        return False

    def module_generators(self) -> list[Any]:
        return generators_of(self.module) if self.sent_generators is None else self.sent_generators

    def shared_generators(self) -> list[Any]:
        """Those that all its instances draw on."""
        return self.module_generators() + generators_of(self.prototype)

    @property
    def batched(self) -> bool:
        """Whether one instance serves all games, and is asked for many decisions at once."""
        has = functools.partial(has_method, self.prototype)
        return has("act_batch") or (has("action_probabilities") and not has("act"))

    @property
    def recurrent(self) -> bool:
        """Whether the lab keeps a memory for it."""
        return all(has_method(self.prototype, name) for name in ("act_batch", "initial_memory"))

    @property
    def listens(self) -> bool:
        """Whether it is told how each round ended."""
        return has_method(self.prototype, "round_over") and not self.batched

    def new_player(self, seed: int | None) -> PluginPlayer:
        return PluginPlayer(self, self.build(seed), Caller(), seed)


class ClassPlugin(Plugin):
    """A class that is built afresh for each game and seat."""

    def __init__(self, where: Path | str | type, class_name: str, settings: dict[str, Any]) -> None:
        self.code, self.name = UserClass(where, class_name, settings, AGENT), class_name

    @property
    def prototype(self) -> type:
        return self.code.cls

    @property
    def module(self) -> ModuleType | None:
        return self.code.module

    @property
    def is_live(self) -> bool:
        return not self.code.carries_code

    def build(self, seed: int | None) -> Any:
        return self.code.build(seed=seed)

    def at_home(self) -> contextlib.AbstractContextManager:
        return self.code.at_home()

    def files(self) -> list[Path]:
        return self.code.files()

    def fingerprint(self) -> str:
        return self.code.fingerprint()


class ObjectPlugin(Plugin):
    """An object that is copied for each game and seat, unless it is batched."""

    is_live = copied = True

    def __init__(self, player: Any, prototype: Any = None) -> None:
        self.player, self.name = player, type(player).__name__
        self._prototype = player if prototype is None else prototype
        try:
            self.build(None)
        except Exception as error:
            raise ValueError(
                f"{self.name} cannot be copied for each game ({error}); give its class instead, "
                "and make that part in its constructor or at module level"
            ) from None

    @property
    def prototype(self) -> Any:
        return self._prototype

    @property
    def module(self) -> ModuleType | None:
        return sys.modules.get(type(self.player).__module__)

    def build(self, seed: int | None) -> Any:
        return self.player if self.batched else fresh_copy(self.player)

    def fingerprint(self) -> str:
        file = file_of(self.module)
        code = sources.digest_of([file] if file else [])
        # One by one, so that an attribute that cannot be pickled hides no change in another.
        attributes = getattr(self.player, "__dict__", {}).items()
        state = [(name, state_hash(_comparable(value))) for name, value in attributes]
        return hashlib.sha256(f"{code}{type(self.player).__name__}{state}".encode()).hexdigest()


def _comparable(value: Any) -> Any:
    """Without what differs between equal agents: a tensor's address, or a generator's state."""
    if isinstance(value, Proxy):
        own = value._lab_player.own
        return _comparable(own if has_method(own, "act") else vars(own))
    if is_sb3_model(value):
        value = getattr(value, "policy", value)
    if has_method(value, "state_dict"):
        return _comparable(value.state_dict())
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if has_method(value, "detach"):
        return value.detach().cpu().tolist()
    return None if is_generator(value) else value

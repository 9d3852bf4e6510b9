"""Users' own agents: a class in a file or a module, or an object."""

import copy
import hashlib
import importlib
import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from chicago_agents.agent import Agent, Player
from chicago_env.checks import suggestion


class PluginError(Exception):
    """The user's own code raised; the original error is this one's `__cause__`."""


def check_settings(name: str, constructor: Any, settings: dict[str, Any]) -> None:
    """Refuse settings that a constructor does not take, and name those that it needs."""
    parameters = inspect.signature(constructor).parameters
    if not any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        for key in settings.keys() - parameters.keys():
            hint = suggestion(key, parameters) if parameters else "it takes none"
            raise ValueError(f"{name} has no setting {key!r}; {hint}")
    for key, p in parameters.items():
        named = p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        if named and p.default is p.empty and key not in {*settings, "seed"}:
            raise ValueError(f"{name} needs the setting {key!r}, as in '{name}({key}=...)'")


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise ValueError(f"there is no agent file {path}")
    source = path.read_bytes()
    name = f"_chicago_plugin_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        # As when it is run as a script, the file may import its neighbours.
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        try:
            exec(compile(source, str(path), "exec"), vars(module))
        except Exception as error:
            del sys.modules[name]
            raise PluginError(f"{path} raised an error while it was imported") from error
    return sys.modules[name]


def _import_module(name: str) -> ModuleType:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise ValueError(f"there is no module {name!r}; a file is named 'bot.py:Bot'") from None
        raise PluginError(f"{name} raised an error while it was imported") from error


def _source_of(cls: type) -> bytes:
    path = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return Path(path).read_bytes() if path and Path(path).is_file() else b""


class Plugin(Agent):
    """A user's agent, which decides in Python."""

    @property
    def player_class(self) -> type:
        raise NotImplementedError

    @property
    def batched(self) -> bool:
        """Whether it has `act_batch`, and so no memory."""
        return hasattr(self.player_class, "act_batch")


class ClassPlugin(Plugin):
    """A class that is built afresh for each game and seat."""

    def __init__(self, where: Path | str | type, class_name: str, settings: dict[str, Any]) -> None:
        self.where, self.settings = where, settings
        self.name = self._class_name = class_name
        self._class: type | None = None
        check_settings(class_name, self.player_class, settings)
        self._takes_seed = "seed" in inspect.signature(self.player_class).parameters

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_class": None}

    @property
    def player_class(self) -> type:
        if self._class is None:
            self._class = self.where if isinstance(self.where, type) else self._find_class()
            if not hasattr(self._class, "act") and not hasattr(self._class, "act_batch"):
                raise ValueError(f"{self._class.__name__} needs a method act(self, view)")
        return self._class

    def _find_class(self) -> type:
        where = self.where
        module = _import_file(where) if isinstance(where, Path) else _import_module(str(where))
        classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
        if self._class_name not in classes:
            agents = [key for key, value in classes.items() if hasattr(value, "act")]
            hint = f"it has {', '.join(agents)}" if agents else "it has no class with act(view)"
            raise ValueError(f"{where} has no class {self._class_name!r}; {hint}")
        return classes[self._class_name]

    def new_player(self, seed: int | None) -> Player:
        seeding = {"seed": seed} if self._takes_seed else {}
        return self.player_class(**seeding | copy.deepcopy(self.settings))

    def fingerprint(self) -> str:
        described = repr((self._class_name, sorted(self.settings.items()))).encode()
        return hashlib.sha256(_source_of(self.player_class) + described).hexdigest()


class ObjectPlugin(Plugin):
    """An object that is copied for each game and seat, unless it is batched."""

    def __init__(self, player: Any) -> None:
        self.player, self.name = player, type(player).__name__

    @property
    def player_class(self) -> type:
        return type(self.player)

    def new_player(self, seed: int | None) -> Player:
        return self.player if self.batched else copy.deepcopy(self.player)

    def fingerprint(self) -> str:
        import joblib

        try:
            state = joblib.hash(getattr(self.player, "__dict__", None))
        except Exception:  # state that cannot be pickled cannot be told apart
            state = ""
        return hashlib.sha256(_source_of(self.player_class) + state.encode()).hexdigest()

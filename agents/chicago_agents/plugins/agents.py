"""Users' own agents: a class in a file or a module, or an object."""

import abc
import contextlib
import copy
import hashlib
import inspect
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from chicago_agents.base.agent import Agent, Player
from chicago_agents.plugins import sources
from chicago_agents.plugins.generators import is_generator
from chicago_env.cards.observation import observe
from chicago_env.cards.view import View, knowledge_in
from chicago_env.checks import suggestion
from chicago_env.envs.batch import Step, empty_step


def _parameters(constructor: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(constructor).parameters)
    except ValueError:  # it is inherited from a class written in C
        return {}


def check_settings(name: str, constructor: Any, settings: dict[str, Any]) -> None:
    """Refuse settings that a constructor does not take, and name those that it needs."""
    parameters = _parameters(constructor)
    if not any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        for key in settings:
            if key not in parameters:
                hint = suggestion(key, parameters) if parameters else "it takes none"
                raise ValueError(f"{name} has no setting {key!r}; {hint}")
    for key, p in parameters.items():
        named = p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        if named and p.default is p.empty and key not in {*settings, "seed"}:
            raise ValueError(f"{name} needs the setting {key!r}, as in '{name}({key}=...)'")


def step_of(knowledge: np.ndarray) -> Step:
    """What `act_batch` is given for these decisions."""
    observation, mask = observe(knowledge)
    step = empty_step(len(knowledge), int(knowledge["public"]["players"][0]))
    step.seat[:], step.phase[:] = knowledge["seat"], knowledge["public"]["phase"]
    return step._replace(observation=observation, action_mask=mask)


def whole_numbers(answer: Any, count: int) -> np.ndarray:
    """The answer of `act_batch` as an array. `ValueError` says what is wrong with it."""
    if hasattr(answer, "detach"):  # a tensor, on any device
        answer = answer.detach().cpu()
    try:
        actions = np.asarray(answer)
    except (ValueError, TypeError):
        actions = np.asarray(None)
    if actions.shape not in ((count,), (count, 1)) or actions.dtype.kind not in "iu":
        raise ValueError(
            f"returned {actions.dtype} values of shape {actions.shape} from act_batch, "
            f"which must give {count} whole numbers"
        )
    return actions.reshape(count)


class _OneAtATime:
    """Gives `act` to a player that has only `act_batch`."""

    def __init__(self, player: Any) -> None:
        self._player = player

    def act_batch(self, step: Step) -> Any:
        return self._player.act_batch(step)

    def act(self, view: Any) -> str | int:
        if not isinstance(view, View):  # the dice game has no decisions
            return next(iter(view.moves))
        return int(whole_numbers(self.act_batch(step_of(knowledge_in(view))), 1)[0])


def _has(player: Any, method: str) -> bool:
    return callable(getattr(player, method, None))


def _file_of(module: str) -> Path | None:
    path = getattr(sys.modules.get(module), "__file__", None)
    return Path(path).resolve() if path and Path(path).is_file() else None


def _root_of(module: str, file: Path) -> Path:
    """The folder from which a module's name leads to its file."""
    depth = module.count(".") + (file.name == "__init__.py")
    return file.parents[min(depth, len(file.parents) - 1)]


def _placeless(setting: Any) -> Any:
    """A file's path as its name, so that moving a run folder does not change its agents."""
    is_path = isinstance(setting, str | Path) and Path(setting).is_absolute()
    return Path(setting).name if is_path else setting


def _state_hash(state: Any) -> str:
    import joblib

    try:
        return joblib.hash(state)
    except Exception:  # state that cannot be pickled cannot be told apart
        return ""


class Plugin(Agent):
    """A user's agent, which decides in Python."""

    # Whether a pickle of it holds its code, or only the name of its class.
    carries_code = False

    @property
    @abc.abstractmethod
    def model(self) -> Any:
        """The class or object whose methods its players have."""

    @abc.abstractmethod
    def build(self, seed: int | None) -> Any:
        """The user's own object."""

    @property
    def module(self) -> str:
        model = self.model
        return (model if isinstance(model, type) else type(model)).__module__

    @property
    def batched(self) -> bool:
        """Whether it has `act_batch`, and so no memory."""
        return _has(self.model, "act_batch")

    @property
    def listens(self) -> bool:
        """Whether it is told how each round ended."""
        return _has(self.model, "round_over") and not self.batched

    def new_player(self, seed: int | None) -> Player:
        player = self.build(seed)
        return player if _has(player, "act") else _OneAtATime(player)


class ClassPlugin(Plugin):
    """A class that is built afresh for each game and seat.

    When pickled it carries its files, and unpacks them on a machine that lacks them.
    """

    def __init__(self, where: Path | str | type, class_name: str, settings: dict[str, Any]) -> None:
        self.where, self.settings = where, settings
        self.name = self._class_name = class_name
        self._class = where if isinstance(where, type) else None
        self.carries_code = self._class is None
        self._folder = self._root = Path.cwd()
        self._home: tempfile.TemporaryDirectory | None = None
        if not _has(self.model, "act") and not self.batched:
            raise ValueError(f"{class_name} needs a method act(self, view)")
        check_settings(class_name, self.model, settings)
        self._takes_seed = "seed" in _parameters(self.model)
        self._files: list[Path] = []
        if file := _file_of(self.module):
            self._files = sources.find_files(file, _root_of(self.module, file), settings.values())
        if isinstance(where, Path):
            self._files = sorted({*self._files, *sources.find_files(where, where.parent, ())})
        elif isinstance(where, str) and (file := _file_of(where)):
            self._root = _root_of(where, file)
            self._files = sorted({*self._files, *sources.find_files(file, self._root, ())})
        self._digest = sources.digest_of(self._files)

    def __deepcopy__(self, memo: dict) -> "ClassPlugin":
        twin = object.__new__(ClassPlugin)
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        if not self.carries_code:
            return vars(self)
        parcel = sources.Parcel.of(path for path in self._files if not sources.is_installed(path))
        return vars(self) | {"_class": None, "_home": None, "parcel": parcel}

    def __setstate__(self, state: dict[str, Any]) -> None:
        parcel = state.pop("parcel", None)
        vars(self).update(state)
        if parcel is None or parcel.is_in_place():
            return
        home = self._home = tempfile.TemporaryDirectory(prefix="chicago-plugin-")
        parcel.unpack(home)

        def moved(path: Path) -> Path:
            return sources.moved(path.as_posix(), home)

        self._folder, self._root = moved(self._folder), moved(self._root)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._files = list(map(moved, self._files))
        if isinstance(self.where, Path):
            self.where = moved(self.where)
        for key, value in self.settings.items():
            if isinstance(value, str | Path) and Path(value).as_posix() in parcel.contents:
                self.settings[key] = type(value)(moved(Path(value)))

    def _at_home(self) -> contextlib.AbstractContextManager:
        """An unpacked plug-in finds its relative paths among the unpacked files."""
        return contextlib.nullcontext() if self._home is None else contextlib.chdir(self._folder)

    @property
    def model(self) -> type:
        if self._class is None:
            with self._at_home():
                self._class = self._find_class()
        return self._class

    def _find_class(self) -> type:
        if isinstance(self.where, Path):
            module = sources.import_file(self.where)
        else:
            module = sources.import_module(str(self.where), self._root)
        classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
        if self._class_name not in classes:
            agents = [key for key, c in classes.items() if _has(c, "act") or _has(c, "act_batch")]
            hint = f"it has {', '.join(agents)}" if agents else "it has no class with act(view)"
            raise ValueError(f"{self.where} has no class {self._class_name!r}; {hint}")
        return classes[self._class_name]

    def build(self, seed: int | None) -> Any:
        seeding = {"seed": seed} if self._takes_seed else {}
        with self._at_home():
            return self.model(**seeding | copy.deepcopy(self.settings))

    def files(self) -> list[Path]:
        return self._files

    def fingerprint(self) -> str:
        settings = sorted((key, _placeless(value)) for key, value in self.settings.items())
        # The address in an object's default text changes from one run to the next.
        described = _state_hash(settings) if " at 0x" in repr(settings) else repr(settings)
        return hashlib.sha256(f"{self._digest}{self._class_name}{described}".encode()).hexdigest()


class ObjectPlugin(Plugin):
    """An object that is copied for each game and seat, unless it is batched."""

    def __init__(self, player: Any) -> None:
        self.player, self.name = player, type(player).__name__
        try:
            self.build(None)
        except Exception as error:
            raise ValueError(
                f"{self.name} cannot be copied for each game ({error}); give its class instead"
            ) from None

    @property
    def model(self) -> Any:
        return self.player

    def build(self, seed: int | None) -> Any:
        return self.player if self.batched else copy.deepcopy(self.player)

    def fingerprint(self) -> str:
        file = _file_of(self.module)
        code = sources.digest_of([file] if file else [])
        # One by one, so that an attribute that cannot be pickled hides no change in another.
        attributes = getattr(self.player, "__dict__", {}).items()
        state = [(name, _state_hash(_comparable(value))) for name, value in attributes]
        return hashlib.sha256(f"{code}{type(self.player).__name__}{state}".encode()).hexdigest()


def _comparable(value: Any) -> Any:
    """Without what differs between equal agents: a tensor's address, or a generator's state."""
    if isinstance(value, _OneAtATime):
        return _comparable(vars(value._player))
    if _has(value, "state_dict"):
        return _comparable(value.state_dict())
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if _has(value, "detach"):
        return value.detach().cpu().tolist()
    return None if is_generator(value) else value

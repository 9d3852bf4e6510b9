"""A user's class, be it an agent, a network or an algorithm: finding, checking and building it."""

import contextlib
import hashlib
import inspect
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from chicago_agents.base.names import join_name, split_name
from chicago_agents.plugins import imports, sources
from chicago_agents.plugins.copies import fresh_copy
from chicago_agents.plugins.imports import file_of, root_of
from chicago_env.checks import suggestion

_MODULE = re.compile(r"\w+(\.\w+)*")


class Role(NamedTuple):
    """What the lab asks of a class."""

    methods: tuple[str, ...]  # each with its arguments
    given: tuple[str, ...] = ()  # its constructor's first arguments
    any_one: bool = False  # whether one of the methods is enough

    def lacking(self, cls: Any) -> list[str]:
        missing = [
            method for method in self.methods if not has_method(cls, method.partition("(")[0])
        ]
        return [] if self.any_one and len(missing) < len(self.methods) else missing

    def check(self, name: str, cls: type) -> None:
        for method in self.lacking(cls):
            raise ValueError(
                f"{name} needs a method {method.replace('(', '(self, ')}".replace(", )", ")")
            )


AGENT = Role(
    ("act(view)", "act_batch(step)", "move_probabilities(view)", "action_probabilities(step)"),
    any_one=True,
)
NETWORK = Role(("forward(observation)",), ("observations", "actions"))
ALGORITHM = Role(
    ("learn(steps, seed)", "act_batch(step)", "state_dict()", "load_state_dict(state)"),
    ("task", "seed"),
)


def class_named(name: str) -> tuple[Path | str, str] | None:
    """The file or module and the class, if this bare name is `file.py:Class` or `module:Class`."""
    # The class comes after the last colon, since a Windows path has a colon of its own.
    where, _, class_name = name.rpartition(":")
    if not class_name.isidentifier():
        return None
    if where.lower().endswith(".py"):
        return Path(where).expanduser().resolve(), class_name
    is_module = _MODULE.fullmatch(where) and not os.path.lexists(name)
    return (where, class_name) if is_module else None


def parameters_of(constructor: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(constructor).parameters)
    except ValueError:  # it is inherited from a class written in C
        return {}


def check_settings(
    name: str, constructor: Any, settings: dict[str, Any], given: tuple[str, ...] = ()
) -> None:
    """Refuse settings that a constructor does not take, and name those that it needs.

    Its first arguments are `given` by the lab.
    """
    parameters = parameters_of(constructor)
    kinds = {p.kind for p in parameters.values()}
    first = [key for key, p in parameters.items() if p.kind < p.VAR_POSITIONAL][: len(given)]
    if len(first) < len(given) and inspect.Parameter.VAR_POSITIONAL not in kinds:
        raise ValueError(f"{name}.__init__ must start with (self, {', '.join(given)}, ...)")
    for key in settings.keys() & first:
        raise ValueError(f"{key!r} is given to {name} by the lab, so it is no setting")
    parameters = {key: p for key, p in parameters.items() if key not in first}
    if inspect.Parameter.VAR_KEYWORD not in kinds:
        for key in settings:
            if key not in parameters:
                hint = suggestion(key, parameters) if parameters else "it takes none"
                raise ValueError(f"{name} has no setting {key!r}; {hint}")
    for key, p in parameters.items():
        named = p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        if named and p.default is p.empty and key not in {*settings, "seed"}:
            raise ValueError(f"{name} needs the setting {key!r}, as in '{name}({key}=...)'")


def has_method(player: Any, method: str) -> bool:
    return callable(getattr(player, method, None))


def _placeless(setting: Any) -> Any:
    """A file's path as its name, so that moving a run folder does not change its agents."""
    is_path = isinstance(setting, str | Path) and Path(setting).is_absolute()
    return Path(setting).name if is_path else setting


def state_hash(state: Any) -> str:
    import joblib

    try:
        return joblib.hash(state)
    except Exception:  # state that cannot be pickled cannot be told apart
        return ""


class UserClass:
    """A class in a file or a module, with its settings.

    When pickled it carries its files, and unpacks them on a machine that lacks them. There, and as
    a run folder's copy, it finds its relative paths among the copies.
    """

    def __init__(
        self, where: Path | str | type, class_name: str, settings: dict[str, Any], role: Role
    ) -> None:
        if where == "__main__":  # a notebook or the running script, which no worker can import
            if role is not AGENT:
                raise _needs_a_file(class_name)
            where = _class_in(sys.modules["__main__"], "__main__", class_name, role)
        self.where, self.settings, self.role = where, settings, role
        self.name = self._class_name = class_name
        self._class = where if isinstance(where, type) else None
        self.carries_code = self._class is None  # or else a pickle holds only the class's name
        self._modules: imports.Modules = {}
        self._unpacked: tempfile.TemporaryDirectory | None = None
        self.source = where if isinstance(where, Path) else None
        self.root = Path.cwd()  # where a module's name leads from
        if isinstance(where, str):
            self.source = imports.source_of(where)
        if isinstance(where, str) and self.source:
            self.root = root_of(where, self.source)
        # Where its relative paths lead from, and whether its code is to run there.
        self.home, self._goes_home = Path.cwd(), False
        if self.source and (home := sources.recorded_home(self.source)):
            self.home = home
            self._goes_home = self._reads_in(home) or self._reads_in(Path.cwd(), logs=False)
        elif self.source and (home := sources.inputs_around(self.source)) and self._reads_in(home):
            self.home, self._goes_home = home, True  # older folders do not record it
        role.check(class_name, self.cls)
        check_settings(class_name, self.cls, settings, role.given)
        self._check_copying()
        self._parameters = set(parameters_of(self.cls))
        if isinstance(where, str) and (file := file_of(self._modules[where])):
            self.source, self.root = file, root_of(where, file)
        found = set(self._named().files(self.home))
        if file := file_of(self.module):
            named = sources.Named(file, root_of(self.cls.__module__, file), settings.values())
            found.update(named.files(self.home))
        self._files, self.reads_at_home = sorted(found), self._reads_in(self.home)
        self._digest = sources.digest_of(self._files)
        # Kept, so that a worker gets the code that was imported here even after an edit.
        own = (path for path in self._files if not sources.is_installed(path))
        self._code = {path: path.read_bytes() for path in own if path.suffix.lower() == ".py"}

    def _named(self) -> sources.Named:
        root = self.where.parent if isinstance(self.where, Path) else self.root
        return sources.Named(self.source, root, self.settings.values())

    def _reads_in(self, folder: Path, logs: bool = True) -> bool:
        return any(logs or sources.is_defining(path) for path in self._named().under(folder))

    def _check_copying(self) -> None:
        for key, value in self.settings.items():
            try:
                fresh_copy(value)
            except Exception as error:
                raise ValueError(
                    f"the setting {key} of {self.name} cannot be copied for each game ({error}); "
                    "make it in the constructor or at module level"
                ) from None

    @property
    def written(self) -> str:
        """Its name with its settings, as a config gives it."""
        where = self.where.as_posix() if isinstance(self.where, Path) else self.where
        return join_name(f"{where}:{self.name}", self.settings)

    def __deepcopy__(self, memo: dict) -> "UserClass":
        twin = object.__new__(UserClass)
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        if not self.carries_code:
            return vars(self)
        own = (path for path in self._files if not sources.is_installed(path))
        parcel = sources.Parcel.of(own, self._code)
        return vars(self) | {"_class": None, "_modules": {}, "_unpacked": None, "parcel": parcel}

    def __setstate__(self, state: dict[str, Any]) -> None:
        parcel = state.pop("parcel", None)
        vars(self).update(state)
        if parcel is None or parcel.is_in_place():
            return
        home = self._unpacked = tempfile.TemporaryDirectory(prefix="chicago-plugin-")
        parcel.unpack(home)

        def moved(path: Path) -> Path:
            return sources.moved(path.as_posix(), home)

        self.home, self.root, self._goes_home = moved(self.home), moved(self.root), True
        if self.source and self.source.as_posix() in parcel.contents:
            self.source = moved(self.source)
        self._files = list(map(moved, self._files))
        self._code = {moved(path): content for path, content in self._code.items()}
        if isinstance(self.where, Path):
            self.where = moved(self.where)
        for key, value in self.settings.items():
            if isinstance(value, str | Path) and Path(value).as_posix() in parcel.contents:
                self.settings[key] = type(value)(moved(Path(value)))

    def at_home(self) -> contextlib.AbstractContextManager:
        if not self._goes_home:
            return contextlib.nullcontext()
        if not self.home.is_dir():  # it holds no file, if all its paths lead out of it
            self.home.mkdir(parents=True, exist_ok=True)
        return contextlib.chdir(self.home)

    @property
    def cls(self) -> type:
        if self._class is None:
            with self.at_home():
                self._class = self._find_class()
        return self._class

    @property
    def module(self) -> ModuleType | None:
        """The one that defines its class, which `sys.modules` may hold another version of."""
        name = self.cls.__module__
        return self._modules.get(name) or sys.modules.get(name)

    def _find_class(self) -> type:
        where = str(self.where)
        if isinstance(self.where, Path):
            self._modules = {where: imports.import_file(self.where, self.home)}
        else:
            self._modules = imports.import_module(where, self.source, self.home)
        return _class_in(self._modules[where], where, self._class_name, self.role)

    def build(self, **given: Any) -> Any:
        """An instance. What the role gives goes by position; a `seed`, by name if it is wanted."""
        first = [given.pop(name) for name in self.role.given]
        wanted = {name: value for name, value in given.items() if name in self._parameters}
        with self.at_home():
            return self.cls(*first, **wanted | fresh_copy(self.settings))

    def files(self) -> list[Path]:
        return self._files

    def fingerprint(self) -> str:
        settings = sorted((key, _placeless(value)) for key, value in self.settings.items())
        # The address in an object's default text changes from one run to the next.
        described = state_hash(settings) if " at 0x" in repr(settings) else repr(settings)
        return hashlib.sha256(f"{self._digest}{self._class_name}{described}".encode()).hexdigest()


def _class_in(module: ModuleType, where: str, name: str, role: Role) -> type:
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    if name not in classes:
        fitting = [key for key, found in classes.items() if not role.lacking(found)]
        hint = f"it has {', '.join(fitting) or f'no class with {role.methods[0]}'}"
        raise ValueError(f"{where} has no class {name!r}; {hint}")
    return classes[name]


def _needs_a_file(name: str) -> ValueError:
    return ValueError(
        f"{name} is defined in a notebook, a function or the running script, and a run folder must "
        f"hold the code of its network or algorithm; put it in a file and name it 'mine.py:{name}' "
        "(in a notebook, start its cell with %%writefile mine.py)"
    )


def learner_name(value: Any) -> str | None:
    """For the class of a network or an algorithm, the name by which a config gives it."""
    if not isinstance(value, type) or not any(has_method(value, m) for m in ("learn", "forward")):
        return None
    # A bot may have these methods too, but its constructor needs nothing that only a learner gets.
    first = next(iter(parameters_of(value).values()), None)
    needs_it = first and first.default is first.empty and first.kind < first.VAR_POSITIONAL
    if first is None or not (first.name == "task" or (needs_it and first.name != "seed")):
        return None
    module, name = value.__module__, value.__name__
    file = file_of(sys.modules.get(module))
    if module == "__main__" or file is None or value.__qualname__ != name:
        raise _needs_a_file(name)
    return f"{file.as_posix() if module.startswith(imports.MODULE_PREFIX) else module}:{name}"


def user_class(name: str, role: Role) -> UserClass:
    """From a name with its settings, such as `net.py:Mine(width=64)`."""
    bare, settings = split_name(name)
    if (found := class_named(bare)) is None:
        raise ValueError(f"{bare!r} names no class; write file.py:Class or package.module:Class")
    return UserClass(*found, settings, role)

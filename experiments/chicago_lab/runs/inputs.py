"""The copies of plug-ins, models and data that make a run folder whole."""

import contextlib
import functools
import hashlib
import os
import re
import shutil
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_agents.models.model import load_model, model_path
from chicago_agents.plugins.classes import UserClass
from chicago_agents.plugins.imports import MODULES, root_of, source_of
from chicago_agents.plugins.sources import HOME_SUFFIX, is_installed
from chicago_agents.registry.paths import bare_names, offering_modules, relocate
from chicago_env.files import replacing, write_atomically
from chicago_lab.configs.experiment import MANY_RUNS, Experiment, with_agents
from chicago_lab.configs.schema import Config
from chicago_lab.datasets.reading import data_files

INPUTS, DATA = "inputs", "data"
_NO_FILES = "empty"  # the home of a plug-in that read nothing from its working folder


def changed_keys(base: Any, other: Any, key: str = "") -> dict[str, Any]:
    """The dotted keys that turn one resolved config into another."""
    if not (isinstance(base, dict) and isinstance(other, dict) and base.keys() == other.keys()):
        return {} if base == other else {key[1:]: other}
    inner = (changed_keys(base[name], other[name], f"{key}.{name}") for name in base)
    return {changed: value for changes in inner for changed, value in changes.items()}


class Inputs:
    """The files that an experiment's agents need. Their copies keep their places to each other."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._files: set[Path] = set()
        self._modules: dict[Path, Path] = {}  # by its place under MODULES
        self._classes: list[UserClass] = []
        used: set[Path] = set()
        for name, named in experiment.all_named().items():
            self._collect(name, Path.cwd())
            used.update(named.files())
            self._classes += _classes_in(named)
        for code in self._classes:
            self._modules |= {
                file.relative_to(code.root): file
                for file in code.files()
                if _is_among_modules(file, code)
            }
        self._files |= used - set(self._modules.values())
        # A file that a module reads stays beside it, and a plug-in file may need its own copy.
        for code in self._classes:
            self._files.update(file for file in code.files() if isinstance(code.where, Path))
        self._homes = [
            code.home
            for code in self._classes
            if code.reads_at_home and not _is_among_modules(code.home, code)
        ]

    def _collect(self, name: str, base: Path) -> None:
        relocate(name, base, self._add, must_exist=True)
        for bare in bare_names(name):
            if re.fullmatch(r"\w+(\.\w+)*:\w+", bare) and ".py:" not in bare.lower():
                with offering_modules(base), offering_modules(self._experiment.base):
                    self._modules |= _own_modules(bare.partition(":")[0])

    def _add(self, path: Path) -> Path:
        file = model_path(path.resolve())
        if file not in self._files:
            self._files.add(file)
            with contextlib.suppress(ValueError):  # a file that a plug-in reads, and no model
                model = load_model(file)
                for name in filter(None, (model.partner, getattr(model.shape, "code", None))):
                    self._collect(name, file.parent)
        return path

    def _place(self, path: Path) -> Path:
        everywhere = [*(file.parent for file in self._files), *self._homes]
        # Only Windows has more than one root.
        folders = [folder for folder in everywhere if folder.anchor == path.anchor]
        drive = path.drive.strip(":\\") if len(folders) < len(everywhere) else ""
        return Path(INPUTS, drive, path.relative_to(os.path.commonpath(folders)))

    @functools.cached_property
    def _data_places(self) -> dict[Path, Path]:
        """Data is filed under its checksum, so a config with other data is another config."""
        places = {}
        for source in set(filter(None, map(_data_of, self._experiment.configs()))):
            digest = hashlib.sha256()
            for path in data_files(source):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            places[source] = Path(DATA, digest.hexdigest()[:12], source.name)
        return places

    def moved(self, name: str) -> str:
        return relocate(name, Path.cwd(), lambda path: self._place(path.resolve()), must_exist=True)

    def config_data(self) -> dict[str, Any]:
        """The resolved config. A grid becomes the variants that it stands for."""

        def dumped(config: Config) -> dict[str, Any]:
            data = with_agents(config, lambda _, name: self.moved(name)).model_dump()
            if source := _data_of(config):
                data["train"]["imitate"]["data"] = self._data_places[source].as_posix()
            return data

        experiment = self._experiment
        data = dumped(experiment.config)
        variants = {
            name: changed_keys(data | MANY_RUNS, dumped(config))
            for name, config in experiment.variants.items()
        }
        return data | {"grid": None, "variants": variants or None}

    def copy_to(self, folder: Path) -> None:
        copies = {self._place(file): file for file in self._files}
        copies |= {MODULES / place: file for place, file in self._modules.items()}
        for source, place in self._data_places.items():
            copies |= {place / file.relative_to(source): file for file in data_files(source)}
        for place, file in copies.items():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            with file.open("rb") as original, replacing(folder / place) as copy:
                shutil.copyfileobj(original, copy)
            if os.access(file, os.X_OK):  # a program
                shutil.copymode(file, folder / place)
        for code in self._classes:
            self._note_home(code, folder)

    def _note_home(self, code: UserClass, folder: Path) -> None:
        def place(path: Path) -> Path:
            is_module = _is_among_modules(path, code)
            return MODULES / path.relative_to(code.root) if is_module else self._place(path)

        assert code.source is not None
        if isinstance(code.where, Path) or _is_among_modules(code.source, code):
            source = place(code.source)
            home = place(code.home) if code.reads_at_home else source.parent / _NO_FILES
            way = Path(os.path.relpath(home, source.parent)).as_posix()
            write_atomically(folder / source.with_name(source.name + HOME_SUFFIX), way + "\n")


def _classes_in(named: Agent | UserClass) -> list[UserClass]:
    """Those that are named by their file or module, and so play from the folder's copies."""
    agents = named.members() if isinstance(named, Agent) else []
    found = [named, *(getattr(agent, "code", None) for agent in agents)]
    return [code for code in found if isinstance(code, UserClass) and code.source]


def _is_among_modules(path: Path, code: UserClass) -> bool:
    """Whether it lies under the folder from which a class named `module:Class` was imported."""
    is_own = isinstance(code.where, str) and code.source and not is_installed(code.source)
    return bool(is_own) and path.is_relative_to(code.root)


def _data_of(config: Config) -> Path | None:
    imitate = config.train and config.train.imitate
    return Path(imitate.data) if imitate and imitate.data else None


def _own_modules(module: str) -> dict[Path, Path]:
    """The source of a module and all of its top-level package, unless pip has installed it."""
    source = None if module.startswith(("chicago_", "__main__")) else source_of(module)
    if source is None or is_installed(source):
        return {}
    root = root_of(module, source)
    package = root / module.partition(".")[0]
    files = package.rglob("*.py") if source.is_relative_to(package) else [source]
    return {file.relative_to(root): file.resolve() for file in files}

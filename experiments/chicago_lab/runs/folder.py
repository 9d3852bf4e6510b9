"""A run folder holds all that its run needs, so that it can be resumed, moved and reproduced."""

import contextlib
import dataclasses
import importlib.util
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chicago_agents.base.versions import (
    CARD_GAME,
    CHANCE_OF_WINNING,
    DICE_GAME,
    PPO_LEARNER,
    SINGLE_SEAT,
)
from chicago_agents.models.model import load_model, model_path
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.sources import is_installed
from chicago_agents.registry.paths import MODULES, bare_names, relocate
from chicago_env.files import write_atomically
from chicago_lab.configs.draft import CONFIG_FILE, Draft
from chicago_lab.configs.experiment import MANY_RUNS, Experiment, checked, with_agents
from chicago_lab.configs.reader import as_yaml, read_file
from chicago_lab.configs.schema import Config
from chicago_lab.runs import provenance
from chicago_lab.storage import layout
from chicago_lab.storage.folders import claim_folder, read_json, write_json
from chicago_lab.storage.lineage import Lineage, checked_lineage
from chicago_lab.tournaments.execution import Execution

RUN_VERSION = 2
RUN_FILE = "run.json"
INPUTS = "inputs"


def default_folder(name: str, resume: bool) -> Path:
    """`runs/NAME`, then `runs/NAME-2` and so on: the first that is free, or the last to resume."""
    folders = (Path("runs", name + (f"-{n}" if n > 1 else "")) for n in itertools.count(1))
    for last, folder in itertools.pairwise(itertools.chain([None], folders)):
        if folder is not None and not folder.exists():
            return last if resume and last else folder
    raise AssertionError


def stored_experiment(folder: Path, objects: dict[str, Any] | None = None) -> Experiment:
    draft = Draft.of(folder / CONFIG_FILE)
    return checked(dataclasses.replace(draft, objects=objects or {}))


def read_run(folder: Path) -> dict[str, Any]:
    if not (folder / RUN_FILE).is_file():
        raise ValueError(f"{folder} has no {RUN_FILE}; give a folder that 'chicago run' made")
    return checked_lineage(read_json(folder / RUN_FILE, RUN_VERSION), folder / RUN_FILE)


@contextlib.contextmanager
def run_folder(
    experiment: Experiment, path: Path, kind: str, how: Execution
) -> Iterator[tuple[Path, Experiment]]:
    """The claimed folder, and the experiment as it reads from the folder's own copies."""
    inputs = _Inputs(experiment)
    config, description = inputs.config_data(), describe(experiment, kind)
    with claim_folder(path, RUN_FILE, how.resume) as folder:
        resumed = (folder / CONFIG_FILE).exists()
        if resumed:
            _refuse_other_run(folder, config, kind)
        else:
            write_json(folder / RUN_FILE, description)
            requirements = provenance.pinned_requirements(description["packages"])
            write_atomically(folder / "requirements.txt", requirements)
            inputs.copy_to(folder)
        if resumed and (kind == "tune" or not (folder / layout.RESULTS).exists()):
            _carry_on(folder, experiment, kind, how.accept_changes)
        # Written last, as the mark of a complete folder. A resumed search may have more trials.
        if not resumed or kind == "tune":
            write_atomically(folder / CONFIG_FILE, as_yaml(config))
        yield folder, stored_experiment(folder, experiment.objects)


def lineage(experiment: Experiment) -> Lineage:
    inputs, parts = _Inputs(experiment), set()
    for config in (experiment.config, *experiment.variants.values()):
        parts.add(CARD_GAME if config.game == "cards" else DICE_GAME)
        if config.train is not None:
            parts |= {SINGLE_SEAT, PPO_LEARNER, "model"}
            parts |= {CHANCE_OF_WINNING} if config.train.reward == "chance" else set()
    names = experiment.agent_names()
    return Lineage({inputs.moved(name): experiment.agent(name) for name in names}, parts)


def describe(experiment: Experiment, kind: str) -> dict[str, Any]:
    """The content of `run.json`."""
    agents = map(experiment.agent, experiment.agent_names())
    # Nobody can tell which packages a plug-in needs.
    has_plugins = any(isinstance(p, Plugin) for agent in agents for p in agent.parts())
    return {
        "version": RUN_VERSION,
        "kind": kind,
        "machine": provenance.machine(),
        **lineage(experiment).describe(),
        "packages": provenance.package_versions(has_plugins),
    }


def _refuse_other_run(folder: Path, config: dict[str, Any], kind: str) -> None:
    if (stored_kind := read_run(folder).get("kind")) != kind:
        raise ValueError(f"{folder} was made by 'chicago {stored_kind}'; resume it with that")
    changes = _changes(read_file(folder / CONFIG_FILE).data, config)
    for key in changes.keys() - {"tune.trials"}:
        raise ValueError(
            f"{folder} was started with another value of {key}; "
            f"'chicago {kind} {folder} --resume' goes on with its own config"
        )


def _carry_on(folder: Path, given: Experiment, kind: str, accept_changes: bool) -> None:
    stored, own = read_run(folder), lineage(stored_experiment(folder, given.objects))
    if changed := lineage(given).changed_agents(own.describe() | {"version": RUN_VERSION}):
        raise ValueError(
            f"cannot resume {folder}: {changed[0]}; "
            f"'chicago {kind} {folder} --resume' goes on with the folder's own copy"
        )
    carried = own.carried_on(stored, folder, accept_changes)
    if own.changes(stored):
        stored.pop("code", None)  # version 1's hashes of the source
        write_json(folder / RUN_FILE, stored | carried | {"version": RUN_VERSION})


def _changes(base: Any, other: Any, key: str = "") -> dict[str, Any]:
    """The dotted keys that turn one resolved config into another."""
    if not (isinstance(base, dict) and isinstance(other, dict) and base.keys() == other.keys()):
        return {} if base == other else {key[1:]: other}
    inner = (_changes(base[name], other[name], f"{key}.{name}") for name in base)
    return {changed: value for changes in inner for changed, value in changes.items()}


class _Inputs:
    """The files that an experiment's agents need. Their copies keep their places to each other."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._files: set[Path] = set()
        self._modules: dict[Path, Path] = {}  # by its place under MODULES
        for name in experiment.agent_names():
            self._collect(name, Path.cwd())
            self._files.update(experiment.agent(name).files())
        self._files -= set(self._modules.values())

    def _collect(self, name: str, base: Path) -> None:
        relocate(name, base, self._add, must_exist=True)
        for bare in bare_names(name):
            if re.fullmatch(r"\w+(\.\w+)*:\w+", bare) and ".py:" not in bare.lower():
                self._modules |= _own_modules(re.split(r"[.:]", bare)[0])

    def _add(self, path: Path) -> Path:
        file = model_path(path.resolve())
        if file not in self._files:
            self._files.add(file)
            with contextlib.suppress(ValueError):  # a file that a plug-in reads, and no model
                self._collect(load_model(file).partner, file.parent)
        return path

    def _place(self, path: Path) -> Path:
        path = path.resolve()
        # Only Windows has more than one root.
        folders = [file.parent for file in self._files if file.anchor == path.anchor]
        drive = path.drive.strip(":\\") if len(folders) < len(self._files) else ""
        return Path(INPUTS, drive, path.relative_to(os.path.commonpath(folders)))

    def moved(self, name: str) -> str:
        return relocate(name, Path.cwd(), self._place, must_exist=True)

    def config_data(self) -> dict[str, Any]:
        """The resolved config. A grid becomes the variants that it stands for."""

        def dumped(config: Config) -> dict[str, Any]:
            return with_agents(config, lambda _, name: self.moved(name)).model_dump()

        experiment = self._experiment
        data = dumped(experiment.config)
        variants = {
            name: _changes(data | MANY_RUNS, dumped(config))
            for name, config in experiment.variants.items()
        }
        return data | {"grid": None, "variants": variants or None}

    def copy_to(self, folder: Path) -> None:
        copies = {self._place(file): file for file in self._files}
        copies |= {MODULES / place: file for place, file in self._modules.items()}
        for place, file in copies.items():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / place, file.read_bytes())


def _own_modules(top: str) -> dict[Path, Path]:
    """The source of a top-level module or package, unless pip has installed it."""
    spec = importlib.util.find_spec(top)
    if spec is None or top.startswith("chicago_"):
        return {}
    roots = [Path(place) for place in spec.submodule_search_locations or [str(spec.origin)]]
    return {
        file.relative_to(root.parent): file.resolve()
        for root in roots
        if root.exists() and not is_installed(root)
        for file in (root.rglob("*.py") if root.is_dir() else [root])
    }

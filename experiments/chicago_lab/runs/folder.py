"""A run folder holds all that its run needs, so that it can be resumed, moved and reproduced."""

import contextlib
import dataclasses
import importlib.metadata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_agents.base.versions import (
    CARD_GAME,
    CHANCE_OF_WINNING,
    DICE_GAME,
)
from chicago_agents.plugins.agents import Plugin
from chicago_env.files import write_atomically
from chicago_lab.configs.draft import CONFIG_FILE, Draft
from chicago_lab.configs.experiment import Experiment, checked
from chicago_lab.configs.reader import as_yaml, read_file, read_text
from chicago_lab.runs import provenance
from chicago_lab.runs.algorithms import try_learners
from chicago_lab.runs.inputs import Inputs
from chicago_lab.storage import layout
from chicago_lab.storage.edits import edits, refuse_edits
from chicago_lab.storage.folders import claim_folder, write_json
from chicago_lab.storage.lineage import Lineage
from chicago_lab.storage.training import RUN_FILE, RUN_VERSION, read_run
from chicago_lab.tournaments.execution import Execution

_MAY_CHANGE = ("tune.trials", "version")


def stored_experiment(folder: Path, objects: dict[str, Any] | None = None) -> Experiment:
    draft = Draft.of(folder / CONFIG_FILE)
    return checked(dataclasses.replace(draft, objects=objects or {}))


def started_config(folder: Path) -> dict[str, Any] | None:
    """A run's config with every key of this release, or None if it has not been started."""
    source: Any = folder / CONFIG_FILE
    if not source.exists():
        source = read_run(folder).get("config") if (folder / RUN_FILE).exists() else None
    return None if source is None else Draft.of(source).config().model_dump()


def config_edits(folder: Path) -> dict[str, str]:
    """How `config.yaml` differs from what the run was started with. Older folders cannot tell."""
    started = read_run(folder).get("config")
    found = {} if started is None else edits(started, read_file(folder / CONFIG_FILE).data)
    return {key: phrase for key, phrase in found.items() if key not in _MAY_CHANGE}


@contextlib.contextmanager
def run_folder(
    experiment: Experiment, path: Path, kind: str, how: Execution, trains_here: bool | None = None
) -> Iterator[tuple[Path, Experiment]]:
    """The claimed folder, and the experiment as it reads from the folder's own copies."""
    inputs = Inputs(experiment)
    config, description = inputs.config_data(), describe(experiment, kind)
    if trains_here is None:
        trains_here = how.ray is None or not (experiment.variants or kind == "tune")
    if (path / RUN_FILE).exists() and (stored_kind := read_run(path).get("kind")) != kind:
        raise ValueError(
            f"{path} was made by 'chicago {stored_kind}'; "
            "resume it with that, or choose another folder"
        )
    if not (path / CONFIG_FILE).exists():
        try_learners(experiment)
        for one in experiment.variants.values() or [experiment.config]:
            if one.train is not None and trains_here:
                provenance.check_device(one.train.device)
    with claim_folder(path, RUN_FILE, how.resume) as folder:
        _restore_config(folder)
        resumed = (folder / CONFIG_FILE).exists()
        if resumed:
            refuse_edits(folder / CONFIG_FILE, config_edits(folder))
            _refuse_other_run(folder, config, kind, experiment.objects)
        else:
            write_json(folder / RUN_FILE, description)
            requirements = provenance.pinned_requirements(description["packages"])
            write_atomically(folder / "requirements.txt", requirements)
            inputs.copy_to(folder)
            as_read = read_text(as_yaml(config), CONFIG_FILE).data
            write_json(folder / RUN_FILE, description | {"config": as_read})
        if resumed and (kind == "tune" or not (folder / layout.RESULTS).exists()):
            _carry_on(folder, experiment, kind, how.accept_changes)
        # Written last, as the mark of a complete folder. A resumed search may have more trials.
        if not resumed:
            write_atomically(folder / CONFIG_FILE, as_yaml(config))
        elif kind == "tune":
            own = Draft.of(folder / CONFIG_FILE).changed(
                "tune.trials", config["tune"]["trials"], ""
            )
            write_atomically(folder / CONFIG_FILE, as_yaml(own.data))
        yield folder, stored_experiment(folder, experiment.objects)


def _restore_config(folder: Path) -> None:
    """Without it, the folder would pass for new, and another config go on from its checkpoints."""
    if (folder / RUN_FILE).exists() and not (folder / CONFIG_FILE).exists():
        started = read_run(folder).get("config")
        if started is not None:
            write_atomically(folder / CONFIG_FILE, as_yaml(started))


def lineage(experiment: Experiment) -> Lineage:
    inputs, parts = Inputs(experiment), set()
    for config in experiment.configs():
        parts.add(CARD_GAME if config.game == "cards" else DICE_GAME)
        if config.train is not None:
            parts |= {*config.train.learner.parts, "model"}
            parts |= {CHANCE_OF_WINNING} if config.train.reward == "chance" else set()
    return Lineage({inputs.moved(name): one for name, one in experiment.all_named().items()}, parts)


def describe(experiment: Experiment, kind: str) -> dict[str, Any]:
    """The content of `run.json`."""
    named = experiment.all_named().values()
    # Nobody can tell which packages a plug-in needs.
    has_plugins = any(
        not isinstance(one, Agent) or any(isinstance(p, Plugin) for p in one.parts())
        for one in named
    )
    return {
        "version": RUN_VERSION,
        "kind": kind,
        "machine": provenance.machine(),
        **lineage(experiment).describe(),
        "packages": provenance.package_versions(has_plugins) | _extras_used(experiment, kind),
    }


def _extras_used(experiment: Experiment, kind: str) -> dict[str, str]:
    """The versions of the optional packages that bear on the results."""
    imitated = (config.train and config.train.imitate for config in experiment.configs())
    used = {"optuna": kind == "tune", "pyarrow": any(one and one.data for one in imitated)}
    versions = {}
    for name in filter(used.get, used):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):  # records need none
            versions[name] = importlib.metadata.version(name)
    return versions


def _refuse_other_run(
    folder: Path, config: dict[str, Any], kind: str, objects: dict[str, Any]
) -> None:
    # Read afresh, since an earlier release wrote neither the keys added since nor their variants.
    stored = Draft.of(folder / CONFIG_FILE).config().model_dump()
    if stored["variants"]:
        stored["variants"] = Inputs(stored_experiment(folder, objects)).config_data()["variants"]
    for key in (key for key in edits(stored, config) if key not in _MAY_CHANGE):
        raise ValueError(
            f"{folder} was started with another value of {key}; "
            f"'chicago {kind} {folder} --resume' goes on with its own config"
        )


def as_meant_in(folder: Path, given: Experiment) -> Experiment:
    """The same command as when a folder was started names the same agents as then."""
    if not (folder / CONFIG_FILE).exists():
        return given
    version = Draft.of(folder / CONFIG_FILE).config().version
    return dataclasses.replace(given, config=given.config.model_copy(update={"version": version}))


def _carry_on(folder: Path, given: Experiment, kind: str, accept_changes: bool) -> None:
    stored, own = read_run(folder), lineage(stored_experiment(folder, given.objects))
    now = lineage(as_meant_in(folder, given))
    if changed := now.changed_agents(own.describe() | {"version": RUN_VERSION}):
        raise ValueError(
            f"cannot resume {folder}: {changed[0]}; "
            f"'chicago {kind} {folder} --resume' goes on with the folder's own copy"
        )
    carried = own.carried_on(stored, folder, accept_changes)
    if own.changes(stored):
        stored.pop("code", None)  # version 1's hashes of the source
        write_json(folder / RUN_FILE, stored | carried | {"version": RUN_VERSION})

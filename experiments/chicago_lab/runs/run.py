"""`chicago run`: a checked config in, a run folder out."""

import os
from pathlib import Path
from typing import Any

from chicago_lab.configs.draft import CONFIG_FILE
from chicago_lab.configs.experiment import Experiment, Overrides, Source, checked, drafted
from chicago_lab.reports.build import report
from chicago_lab.runs.folder import RUN_FILE, run_folder
from chicago_lab.runs.single import run_single
from chicago_lab.runs.sweep import run_sweep
from chicago_lab.storage import layout
from chicago_lab.storage.folders import default_folder
from chicago_lab.storage.results import read_results
from chicago_lab.tournaments.execution import Execution

Out = str | os.PathLike[str] | None


def run(
    config: Source,
    out: Out = None,
    *,
    overrides: Overrides = None,
    resume: bool = False,
    accept_changes: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Run a config file, a shipped config's name or a mapping, and give its `results.json`.

    `overrides` maps dotted keys to values. The folder is `out`, or else a new one under `runs/`.
    """
    experiment = checked(drafted(config, overrides))
    folder = folder_for(config, experiment.name, out, resume)
    how = Execution(resume, accept_changes, workers, ray, progress=progress)
    return run_experiment(experiment, folder, how)


def folder_for(config: Source, name: str, out: Out, resume: bool) -> Path:
    """Where a run goes. To resume a run folder, or the config in one, is to go on in it."""
    if out is not None:
        return Path(out).expanduser()
    if resume and isinstance(config, str | os.PathLike):
        path = Path(config).expanduser()
        if ((folder := path.parent if path.name == CONFIG_FILE else path) / RUN_FILE).is_file():
            return folder
    return default_folder(name, resume)


def run_experiment(experiment: Experiment, path: Path, how: Execution) -> dict[str, Any]:
    with run_folder(experiment, path, "run", how) as (folder, stored):
        if (folder / layout.RESULTS).exists():
            results = read_results(folder)
        elif stored.variants:
            results = run_sweep(stored, folder, how)
        else:
            results = run_single(stored, folder, how)
        report(folder, workers=1 if how.ray else how.workers)
    return results

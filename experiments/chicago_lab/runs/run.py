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
    """Run a config, which trains a policy, plays a tournament, or does both.

    - `config`: a YAML file, a run folder, the name of a [shipped
      config](config.md#shipped-configs), or a mapping of [keys](config.md#keys). A mapping may hold
      agent objects, but no folder can store those, so such a run cannot be reproduced.
    - `out`: the run folder; by default, a new one under `runs/`. A folder in use is refused.
    - `overrides`: values by dotted key, such as `{"train.steps": 1e5}`, which replace the config's.

    The whole config is checked before any work starts. It returns the content of the folder's
    `results.json`. For a single run, those are the [results](#tournament-results) of its closing
    tournament, in which the policy is called `trained`.

    ```python
    import chicago_lab

    config = {"tournament": {"agents": ["basic", "random"]}}
    results = chicago_lab.run(config, "match", overrides={"tournament.games": 20})
    ```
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

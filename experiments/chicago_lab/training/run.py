"""`chicago run`: a checked config in, a run folder out."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chicago_agents.models.agent import ModelAgent
from chicago_lab.configs.draft import CONFIG_FILE
from chicago_lab.configs.experiment import Experiment, Overrides, Source, checked, drafted
from chicago_lab.configs.schema import TRAINED
from chicago_lab.folders import read_json
from chicago_lab.reports.build import report
from chicago_lab.tournaments import layout
from chicago_lab.tournaments.run import TournamentStopped, checked_execution, play_tournament
from chicago_lab.training.folder import RUN_FILE, default_folder, run_folder
from chicago_lab.training.record import TRAINING_FILE

Out = str | os.PathLike[str] | None

_IN_SELECTION = (
    f"That game was a checkpoint's test, where {TRAINED} plays with its train.partner. "
    "Mend the plug-in, and start a new run"
)
_IN_THE_TOURNAMENT = "In a run with tournament.forfeit=true, such games are lost and play goes on"


def run(
    config: Source,
    out: Out = None,
    *,
    overrides: Overrides = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Run a config file, a shipped config's name or a mapping, and give its `results.json`.

    `overrides` maps dotted keys to values. The folder is `out`, or else a new one under `runs/`.
    """
    experiment = checked(drafted(config, overrides))
    folder = folder_for(config, experiment.name, out, resume)
    return run_experiment(experiment, folder, resume, workers, ray, progress)


def folder_for(config: Source, name: str, out: Out, resume: bool) -> Path:
    """Where a run goes. To resume a run folder, or the config in one, is to go on in it."""
    if out is not None:
        return Path(out).expanduser()
    if resume and isinstance(config, str | os.PathLike):
        path = Path(config).expanduser()
        if ((folder := path.parent if path.name == CONFIG_FILE else path) / RUN_FILE).is_file():
            return folder
    return default_folder(name, resume)


def run_experiment(
    experiment: Experiment,
    path: Path,
    resume: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    checked_execution(workers, ray, None)
    with run_folder(experiment, path, "run", resume) as (folder, stored):
        if (folder / layout.RESULTS).exists():
            results = read_json(folder / layout.RESULTS, layout.VERSION)
        elif stored.variants:
            from chicago_lab.training.sweep import run_sweep

            results = run_sweep(stored, folder, workers, ray, progress)
        else:
            results = run_single(stored, folder, workers, ray, progress)
        report(folder)
    return results


@contextlib.contextmanager
def _advising(advice: str) -> Iterator[None]:
    """A stopped tournament's own advice names an option that a run does not have."""
    try:
        yield
    except TournamentStopped as error:
        error.args = (f"{str(error).partition(' With --forfeit')[0]} {advice}", *error.args[1:])
        raise


def run_single(
    experiment: Experiment,
    folder: Path,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Train, if the config does and that is still to do, and play the closing tournament."""
    trained = None
    if (settings := experiment.config.train) is not None:
        if not (folder / TRAINING_FILE).exists():
            if progress:
                print(f"Training in {folder}", file=sys.stderr)
            from chicago_lab.training.trainer import train

            with _advising(_IN_SELECTION):
                train(experiment, folder, progress)
        trained = ModelAgent(folder, partner=experiment.agent(settings.partner))
    closing = experiment.tournament(trained)
    with _advising(_IN_THE_TOURNAMENT):
        return play_tournament(closing, folder, workers=workers, ray=ray, progress=progress).results

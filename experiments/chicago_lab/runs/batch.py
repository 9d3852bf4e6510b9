"""Making many runs, each in a folder of its own: in turn, in parallel or on Ray."""

import dataclasses
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from chicago_env.files import write_atomically
from chicago_lab.configs.experiment import Experiment
from chicago_lab.reports.build import report
from chicago_lab.reports.page import REPORT
from chicago_lab.runs.folder import run_folder, stored_experiment
from chicago_lab.runs.single import run_single
from chicago_lab.storage import layout
from chicago_lab.storage.folders import claim_folder
from chicago_lab.storage.training import RUN_FILE
from chicago_lab.tournaments.execution import Execution
from chicago_lab.workers import Workers
from chicago_lab.workers.back_end import Needs

Files = dict[str, bytes]


class _Task(NamedTuple):
    folder: Path
    files: Files | None  # the folder's content, for a machine that cannot see it
    needs: Needs


def make_runs(runs: dict[Path, Experiment], how: Execution) -> Iterator[Path]:
    """Each folder, in order, once it has its results and its report. Stopped runs are resumed."""
    waiting = [folder for folder in runs if not (folder / layout.RESULTS).exists()]

    # Several progress bars at once would garble each other.
    alone = how.progress and how.workers == 1 and how.ray is None
    each = Execution(resume=True, accept_changes=how.accept_changes, progress=alone)

    def tasks() -> Iterator[_Task]:
        for folder in waiting:
            with run_folder(runs[folder], folder, "run", each, trains_here=how.ray is None):
                files = None if how.ray is None else _packed(folder)
            train = runs[folder].config.train
            needs = Needs() if train is None else Needs(train.threads, train.device)
            yield _Task(folder.absolute(), files, needs)

    objects = next(iter(runs.values())).objects
    with Workers(how.workers, how.ray, (objects, each)) as pool:
        finished = pool.map(_make_run, tasks())
        for folder in runs:
            if folder in waiting and (files := next(finished)) is not None:
                _unpack(files, folder)
            if not (folder / REPORT).exists():
                report(folder)
            yield folder


def _make_run(shared: tuple[dict[str, Any], Execution], task: _Task) -> Files | None:
    objects, how = shared
    if task.files is None:
        with claim_folder(task.folder, RUN_FILE, resume=True):
            run_single(stored_experiment(task.folder, objects), task.folder, how)
        return None
    with tempfile.TemporaryDirectory(prefix="chicago-run-") as scratch:
        _unpack(task.files, folder := Path(scratch))
        run_single(_on_the_gpu_given(stored_experiment(folder, objects)), folder, how)
        return _packed(folder)


def _on_the_gpu_given(experiment: Experiment) -> Experiment:
    """Ray shows a task only its own GPU, so any number in `cuda:1` means that one."""
    config = experiment.config
    if config.train is None or not config.train.device.startswith("cuda:"):
        return experiment
    train = config.train.model_copy(update={"device": "cuda"})
    return dataclasses.replace(experiment, config=config.model_copy(update={"train": train}))


def _packed(folder: Path) -> Files:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _unpack(files: Files, folder: Path) -> None:
    # The results go last, because they mark a run as finished.
    for name in sorted(files, key=lambda name: name == layout.RESULTS):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])

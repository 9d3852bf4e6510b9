"""The training loop.

Training is cut into intervals, with a checkpoint after each. An interval starts new games from a
seed of its own, so it depends only on the checkpoints before it. That is why a resumed run ends
with the very bits of one that never stopped, even against plug-ins with a memory.
"""

import contextlib
import dataclasses
import importlib
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from chicago_agents.algorithms.protocol import (
    CheckpointInterval,
    checkpoint_intervals,
    require_finite,
)
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import MODEL_FILE, Model, load_model, read_tensors, write_tensors
from chicago_agents.models.shapes import CustomCode
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.registry.paths import relative_name
from chicago_env.events import printable
from chicago_lab.configs.experiment import Experiment
from chicago_lab.configs.schema import TRAINED, Train
from chicago_lab.progress import show_progress
from chicago_lab.runs.algorithms import check_saving, new_algorithm, seed_for, task_of
from chicago_lab.runs.board import Board
from chicago_lab.runs.inputs import INPUTS
from chicago_lab.runs.provenance import check_device
from chicago_lab.runs.selection import evaluate, exploitabilities
from chicago_lab.statistics.measures import measure_of, measures_in, merit
from chicago_lab.storage.folders import write_json
from chicago_lab.storage.training import CHECKPOINTS, TRAINING_FILE, TRAINING_VERSION
from chicago_lab.tournaments.execution import Execution
from chicago_lab.workers import Workers

STATE_VERSION = 1


def train(experiment: Experiment, folder: Path, how: Execution) -> None:
    """Train, or go on training, and leave the chosen checkpoint as the folder's model."""
    settings = experiment.config.train
    assert settings is not None
    check_device(settings.device)
    if settings.learner.needs_torch:
        importlib.import_module("torch")  # before its threads are set
    with contextlib.ExitStack() as stack:
        stack.enter_context(borrowed_globals())
        stack.enter_context(threadpool_limits(settings.threads, "blas"))
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(settings.threads)

        def share(shared: Any) -> Any:
            return stack.enter_context(Workers(how.workers, how.ray, shared)).map

        Trainer(experiment, settings, folder, share).run(how.progress)


class Trainer:
    def __init__(
        self, experiment: Experiment, train: Train, folder: Path, share: Any = None
    ) -> None:
        self.experiment, self.train, self.folder = experiment, train, folder.resolve()
        self.curve: list[dict[str, Any]] = []  # a point at the start, and after each interval
        self.task = task_of(experiment, train, self._snapshots)
        labels = {one.agent: one.label for one in experiment.config.tournament.agents}
        names = ((name, relative_name(name, self.folder)) for name in train.selection.rivals)
        # The folder's copy of a model has lost the name by which the user knows it.
        self.rivals = " and ".join(
            labels.get(name) or short if short.startswith(INPUTS) else short
            for name, short in names
        )
        self.algorithm = new_algorithm(experiment, train, self.task, self._seed("weights"), share)
        self.intervals = checkpoint_intervals(self.algorithm, train.checkpoints)
        self.state_file = self.folder / CHECKPOINTS / "state.safetensors"
        self.seconds = {"learning": 0.0, "selection": 0.0}
        if self.state_file.exists():
            state, saved = read_tensors(self.state_file, "checkpoint", STATE_VERSION)
            self.algorithm.load_state_dict(state)
            self.curve, self.seconds = saved["curve"], saved["seconds"]
        self.steps = self.curve[-1]["step"] if self.curve else 0

    def run(self, progress: bool) -> None:
        total = self.algorithm.update_size * sum(len(s.updates) for s in self.intervals)
        self.say = lambda text: print(printable(text), file=sys.stderr) if progress else None
        if self.steps:
            self.say(f"Resuming after {self.steps:,} of {total:,} decisions.")
        self.state_file.parent.mkdir(exist_ok=True)
        self.board = Board(self.folder / "tensorboard", self.steps if self.curve else None)
        with show_progress("decisions", self.steps, total, progress) as self.show:
            if not self.curve:
                self._checkpoint("start")
            for index in range(len(self.curve) - 1, len(self.intervals)):
                with self._timed("learning"):
                    self._learn(self.intervals[index], self._seed(f"stretch {index}"))
                self._checkpoint(self.intervals[index].stage)
        self._finish()

    def _learn(self, interval: CheckpointInterval, seed: int) -> None:
        for steps, figures in self.algorithm.learn(interval, seed):
            self.steps += steps
            self.board.add(figures, self.steps)
            self.show(self.steps)

    def _snapshots(self) -> list[Model]:
        latest = self.curve[-self.train.snapshots :]
        return [load_model(self._checkpoint_file(point["step"])) for point in latest]

    def _checkpoint(self, stage: str) -> None:
        """Nothing is written until the weights are known to be sound, so the last one survives."""
        step, model, state = self.steps, self.algorithm.model(), self.algorithm.state_dict()
        if not isinstance(model.shape, CustomCode):
            require_finite(state)
        check_saving(self.algorithm, model)
        with self._timed("selection"):
            result = evaluate(self.experiment, self._agent(model), self._seed("selection"))
            samples = self.train.learner.samples
            sampling = self.algorithm.agent(model, 1) if samples else None  # type: ignore[call-arg]
            exact = exploitabilities(self.experiment, self._agent(model), sampling)
        point = {"step": step, "stage": stage} | result | exact
        self.curve.append(point)
        self._save(model, self._checkpoint_file(step))
        if self._best() is point:
            self._save(model, self.folder / MODEL_FILE)
        self.board.add({f"selection/{m.key}": m.value(point) for m in measures_in(point)}, step)
        self.board.add({f"selection/{k}": v for k, v in exact.items()}, step)
        saved = {"version": STATE_VERSION, "curve": self.curve, "seconds": self.seconds}
        write_tensors(self.state_file, state, saved)
        line = f"{step:>13,} decisions: {measure_of(point).phrase(point)} against {self.rivals}"
        self.say(f"{line}; exploitability {exact['exploitability']:.4f}" if exact else line)

    def _best(self) -> dict[str, Any]:
        """The latest of the best. Untrained weights count only until there are others."""
        if self.train.selection.keep == "last":
            return self.curve[-1]
        points = self.curve if self.train.start else self.curve[1:] or self.curve
        return max(reversed(points), key=merit)

    def _finish(self) -> None:
        speed = self.steps / self.seconds["learning"]
        times = {f"{name}_seconds": round(value, 2) for name, value in self.seconds.items()}
        write_json(
            self.folder / "training-times.json", times | {"decisions_a_second": round(speed)}
        )
        record = {
            "version": TRAINING_VERSION,
            "rivals": self.rivals,
            "best_step": self._best()["step"],
            "curve": self.curve,
        }
        write_json(self.folder / TRAINING_FILE, record)

    def _agent(self, model: Model) -> ModelAgent:
        agent = self.algorithm.agent(model)
        agent.name = TRAINED
        return agent

    def _save(self, model: Model, path: Path) -> None:
        shape = model.shape
        partner = relative_name(self.experiment.meaning(self.train.partner), path.parent)
        if isinstance(shape, CustomCode):
            shape = dataclasses.replace(shape, code=relative_name(shape.code, path.parent))
        dataclasses.replace(model, shape=shape, partner=partner).save(path)

    def _checkpoint_file(self, step: int) -> Path:
        return self.folder / CHECKPOINTS / f"step-{step}.safetensors"

    def _seed(self, purpose: str) -> int:
        return seed_for(self.experiment, purpose)

    @contextlib.contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[name] += time.perf_counter() - started

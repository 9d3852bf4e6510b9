"""The training loop.

Training is cut into stretches, with a checkpoint after each. A stretch starts new games from a seed
of its own, so it depends only on the checkpoints before it. That is why a resumed run ends with the
very bits of one that never stopped, even against plug-ins with a memory.
"""

import contextlib
import dataclasses
import itertools
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from chicago_agents.algorithms.ppo.learner import Learner, TrainingEnv
from chicago_agents.base.agent import Agent
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import MODEL_FILE, Model, load_model, read_tensors, write_tensors
from chicago_agents.registry.paths import relative_name
from chicago_env.cards.rules import as_rules
from chicago_env.chance import root_key
from chicago_lab.configs.experiment import Experiment, shape_of
from chicago_lab.configs.schema import SELF, SNAPSHOTS, TRAINED, Train
from chicago_lab.runs.habits import measure_habits
from chicago_lab.runs.progress import TrainingProgress
from chicago_lab.runs.selection import evaluate
from chicago_lab.storage.folders import write_json
from chicago_lab.storage.training import CHECKPOINTS, TRAINING_FILE, TRAINING_VERSION

STATE_VERSION = 1


class Stretch(NamedTuple):
    stage: str  # "imitation" or "ppo"
    updates: range  # counted within the stage
    stage_updates: int


def plan(train: Train) -> list[Stretch]:
    """The stages share the checkpoints in proportion to their lengths."""
    steps = {"imitation": train.imitate.steps if train.imitate else 0, "ppo": train.steps}
    updates = {k: math.ceil(n / (train.ppo.games * train.ppo.rollout)) for k, n in steps.items()}
    stretches = []
    for stage, count in updates.items():
        parts = min(count, max(1, round(train.checkpoints * count / sum(updates.values()))))
        edges = [count * part // parts for part in range(parts + 1)] if count else []
        stretches += [Stretch(stage, range(*span), count) for span in itertools.pairwise(edges)]
    return stretches


def scheduled(values: list[float], progress: float) -> float:
    """The values stand evenly spaced over a stage, and are joined by straight lines."""
    return float(np.interp(progress, np.linspace(0, 1, len(values)), values))


@contextlib.contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def train(experiment: Experiment, folder: Path, progress: bool) -> None:
    """Train, or go on training, and leave the best checkpoint as the folder's model."""
    settings = experiment.config.train
    assert settings is not None
    with _torch_threads(settings.threads):
        Trainer(experiment, settings, folder).run(progress)


class Trainer:
    def __init__(self, experiment: Experiment, train: Train, folder: Path) -> None:
        self.experiment, self.train, self.folder = experiment, train, folder.resolve()
        self.config, self.rules = experiment.config, as_rules(experiment.config.rules)
        self.partner = experiment.agent(train.partner)
        self.rivals = " and ".join(relative_name(n, self.folder) for n in train.selection.rivals)
        self.stretches = plan(train)
        self.update_size = train.ppo.games * train.ppo.rollout
        self.state_file = self.folder / CHECKPOINTS / "state.safetensors"
        self.curve: list[dict[str, Any]] = []  # a point at the start, and after each stretch
        self.seconds = {"learning": 0.0, "selection": 0.0}

        start, ppo = experiment.start(), train.ppo
        self.shape = start.model.shape if start else shape_of(train.network)  # type: ignore[arg-type]
        self.learner = Learner(
            self._env(["basic"], [1], seed=0),
            self.shape,
            ppo.call_entropy,
            n_steps=ppo.rollout,
            batch_size=ppo.minibatch,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            vf_coef=ppo.value_weight,
            max_grad_norm=ppo.max_grad_norm,
            target_kl=ppo.target_kl,
            seed=self._seed("weights"),
            device=train.device,
        )
        if self.state_file.exists():
            state, saved = read_tensors(self.state_file, "checkpoint", STATE_VERSION)
            self.learner.load_state(state)
            self.curve, self.seconds = saved["curve"], saved["seconds"]
            self.learner.num_timesteps = self.curve[-1]["step"]
        elif start:
            self.learner.policy.network.load_tensors(start.model.tensors)

    def run(self, show_progress: bool) -> None:
        total = self.update_size * sum(len(stretch.updates) for stretch in self.stretches)
        done = self.learner.num_timesteps
        self.state_file.parent.mkdir(exist_ok=True)
        logs = str(self.folder / "tensorboard")
        with (
            SummaryWriter(logs, purge_step=done + 1 if self.curve else None) as self.board,
            TrainingProgress(total, done, show_progress) as self.progress,
        ):
            if not self.curve:
                self._checkpoint("start")
            for index in range(len(self.curve) - 1, len(self.stretches)):
                with self._timed("learning"):
                    self._learn(self.stretches[index], self._seed(f"stretch {index}"))
                self._checkpoint(self.stretches[index].stage)
        self._finish()

    def _learn(self, stretch: Stretch, seed: int) -> None:
        learner, ppo = self.learner, self.train.ppo
        imitate = self.train.imitate if stretch.stage == "imitation" else None
        current = self._agent(self._model(), temperature=1)
        teacher = self.experiment.agent(imitate.agent) if imitate else None
        learner.sit_down(self._env(*self._pool(current), seed, teacher), seed)
        for update in stretch.updates:
            progress = (update + 0.5) / stretch.stage_updates
            if imitate:
                rate = scheduled(imitate.learning_rate, progress)
                learner.imitate(rate, imitate.epochs, imitate.minibatch)
            else:
                schedules = ppo.learning_rate, ppo.entropy, ppo.clip_range
                learner.update(*(scheduled(values, progress) for values in schedules))
            # In place, since compiled code reads these arrays through their addresses.
            for name, tensor in self._model().tensors.items():
                current.model.tensors[name][:] = tensor
            for name, value in learner.logger.name_to_value.items():
                if name != "train/n_updates":
                    self.board.add_scalar(name, value, learner.num_timesteps)
            learner.logger.dump()
            self.progress.advance(learner.num_timesteps)

    def _pool(self, current: Agent) -> tuple[list[Agent], list[float]]:
        agents, weights = [], []
        for opponent in self.train.opponents:
            if opponent.agent.lower() == SNAPSHOTS:
                latest = self.curve[-self.train.snapshots :]
                models = [load_model(self._checkpoint_file(point["step"])) for point in latest]
                members: list[Agent] = [self._agent(model, temperature=1) for model in models]
            else:
                is_self = opponent.agent.lower() == SELF
                members = [current if is_self else self.experiment.agent(opponent.agent)]
            agents += members
            weights += [opponent.weight / len(members)] * len(members)
        return agents, weights

    def _env(
        self, pool: list[Any], weights: list[float], seed: int, teacher: Agent | None = None
    ) -> TrainingEnv:
        train = self.train
        automatic = "game" if train.reward == "win" else "round"
        return TrainingEnv(
            train.ppo.games,
            self.config.players,
            seed=seed,
            opponent=pool,
            weights=weights,
            decisions=train.decisions,
            partner=self.partner,
            rules=self.rules,
            reward=train.reward,
            episode=automatic if train.episode == "auto" else train.episode,
            hidden=train.ppo.critic_sees_cards,
            teacher=teacher,
        )

    def _checkpoint(self, stage: str) -> None:
        step, model = self.learner.num_timesteps, self._model()
        with self._timed("selection"):
            result = evaluate(self.experiment, self._agent(model), self._seed("selection"))
        point = {"step": step, "stage": stage} | result
        self.curve.append(point)
        self._save(model, self._checkpoint_file(step))
        if self._best() is point:
            self._save(model, self.folder / MODEL_FILE)
        self.board.add_scalar("selection/win_rate", point["win_rate"], step)
        self.board.flush()
        saved = {"version": STATE_VERSION, "curve": self.curve, "seconds": self.seconds}
        write_tensors(self.state_file, self.learner.state(), saved)
        self.progress.report(point, self.rivals)

    def _best(self) -> dict[str, Any]:
        """The latest of the best. Untrained weights count only until there are others."""
        points = self.curve if self.train.start else self.curve[1:] or self.curve
        return max(reversed(points), key=lambda point: point["win_rate"])

    def _finish(self) -> None:
        speed = self.learner.num_timesteps / self.seconds["learning"]
        times = {f"{name}_seconds": round(value, 2) for name, value in self.seconds.items()}
        write_json(
            self.folder / "training-times.json", times | {"decisions_a_second": round(speed)}
        )
        best = self._agent(load_model(self.folder))
        record = {
            "version": TRAINING_VERSION,
            "rivals": self.rivals,
            "best_step": self._best()["step"],
            "curve": self.curve,
            "habits": measure_habits(self.experiment, best, self._seed("habits")),
        }
        write_json(self.folder / TRAINING_FILE, record)

    def _model(self) -> Model:
        tensors = self.learner.policy.network.tensors()
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise ValueError("training diverged; lower train.ppo.learning_rate")
        players, decisions = tuple(sorted(set(self.config.players))), tuple(self.train.decisions)
        return Model(self.shape, tensors, self.rules, players, decisions)

    def _agent(self, model: Model, temperature: float = 0) -> ModelAgent:
        agent = ModelAgent(model, temperature, self.partner)
        agent.name = TRAINED
        return agent

    def _save(self, model: Model, path: Path) -> None:
        partner = relative_name(self.train.partner, path.parent)
        dataclasses.replace(model, partner=partner).save(path)

    def _checkpoint_file(self, step: int) -> Path:
        return self.folder / CHECKPOINTS / f"step-{step}.safetensors"

    def _seed(self, purpose: str) -> int:
        return root_key(self.config.seed, f"training {purpose}") % 2**32

    @contextlib.contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[name] += time.perf_counter() - started

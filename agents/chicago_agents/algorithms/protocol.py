"""All that the trainer knows of an algorithm, and all that an algorithm knows of its run."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import Model
from chicago_agents.models.shapes import AnyShape, CustomCode
from chicago_agents.networks.graph import Graph
from chicago_env.cards.rules import Rules

SELF, SNAPSHOTS = "self", "snapshots"
DIVERGED = "training diverged; lower its learning_rate"

Arrays = dict[str, np.ndarray]
Progress = tuple[int, dict[str, float]]  # the steps just made, and figures to log


def require_finite(arrays: Arrays) -> None:
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"{DIVERGED} ({name} is no longer finite)")


@dataclasses.dataclass(frozen=True)
class Task:
    """What is to be learned, and against whom."""

    rules: Rules
    players: tuple[int, ...]  # a count that is repeated gets more of the games
    decisions: tuple[str, ...]
    steps: int
    partner: Agent
    reward: str
    episode: str
    opponents: list[tuple[Agent | str, float]]  # with their weights; also SELF and SNAPSHOTS
    snapshots: Callable[[], list[Model]]
    more_rules: tuple[Rules, ...] = ()  # they take turns with `rules`, and may be repeated too
    teacher: Agent | None = None  # the agent that the config says to imitate

    def pool(
        self, current: Agent, as_rival: Callable[[Model], Agent]
    ) -> tuple[list[Agent], list[float]]:
        """The rivals as they now stand, and their weights."""
        agents, weights = [], []
        for opponent, weight in self.opponents:
            members = [opponent if isinstance(opponent, Agent) else current]
            if opponent == SNAPSHOTS:
                members = list(map(as_rival, self.snapshots())) or [current]
            agents += members
            weights += [weight / len(members)] * len(members)
        return agents, weights

    def model(self, shape: AnyShape, tensors: Arrays, graph: Graph | None = None) -> Model:
        if not isinstance(shape, CustomCode):  # a user's class has a check that allows for masks
            require_finite(tensors)
        players = tuple(sorted(set(self.players)))
        more = tuple(dict.fromkeys(rules for rules in self.more_rules if rules != self.rules))
        game = self.rules, players, self.decisions
        return Model(shape, tensors, *game, more_rules=more, graph=graph or Graph({}))


def value_at(schedule: list[float], progress: float) -> float:
    """Its values stand evenly spaced from progress 0 to 1, and are joined by straight lines."""
    return float(np.interp(progress, np.linspace(0, 1, len(schedule)), schedule))


class CheckpointInterval(NamedTuple):
    """The work between two checkpoints."""

    stage: str
    updates: range  # counted within the stage
    stage_updates: int

    def scheduled(self, values: list[float], update: int) -> float:
        return value_at(values, (update + 0.5) / self.stage_updates)


class Algorithm(Protocol):
    """An interval must depend on nothing but the state, the task and the interval's seed."""

    stages: dict[str, int]  # in order, with the steps of each
    update_size: int  # in steps

    def learn(self, interval: CheckpointInterval, seed: int) -> Iterator[Progress]:
        """Make the interval's updates."""

    def model(self) -> Model:
        """A copy of the policy as it stands."""

    def agent(self, model: Model) -> ModelAgent:
        """One of its models, playing as its file would, with the task's partner."""

    def state_dict(self) -> Arrays:
        """All that resuming needs."""

    def load_state_dict(self, state: Arrays) -> None: ...


@runtime_checkable
class ChecksSaves(Protocol):
    """An algorithm that may run a user's class, whose `state_dict` can leave something out."""

    def check_saved(self, saved: Model) -> None:
        """Raise `PluginError` unless this model, loaded afresh, answers as the live one does."""


def checkpoint_intervals(algorithm: Algorithm, checkpoints: int) -> list[CheckpointInterval]:
    """The stages share the checkpoints in proportion to their lengths."""
    updates = {name: -(-steps // algorithm.update_size) for name, steps in algorithm.stages.items()}
    intervals = []
    for stage, count in updates.items():
        parts = min(count, max(1, round(checkpoints * count / sum(updates.values()))))
        edges = [count * part // parts for part in range(parts + 1)] if count else []
        intervals += [
            CheckpointInterval(stage, range(*span), count) for span in itertools.pairwise(edges)
        ]
    return intervals

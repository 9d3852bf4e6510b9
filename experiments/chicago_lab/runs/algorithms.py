"""From a config to the algorithm that it names."""

from collections.abc import Callable

from chicago_agents.algorithms.ppo.algorithm import Ppo
from chicago_agents.algorithms.protocol import SELF, SNAPSHOTS, Algorithm, Task
from chicago_agents.models.model import Model
from chicago_env.cards.rules import as_rules
from chicago_lab.configs.experiment import Experiment, shape_of
from chicago_lab.configs.schema import Train


def task_of(experiment: Experiment, train: Train, snapshots: Callable[[], list[Model]]) -> Task:
    own = {name: name for name in (SELF, SNAPSHOTS)}
    automatic = "game" if train.reward == "win" else "round"
    return Task(
        as_rules(experiment.config.rules),
        tuple(experiment.config.players),
        tuple(train.decisions),
        train.steps,
        experiment.agent(train.partner),
        train.reward,
        automatic if train.episode == "auto" else train.episode,
        [
            (own.get(o.agent.lower()) or experiment.agent(o.agent), o.weight)
            for o in train.opponents
        ],
        snapshots,
    )


def new_algorithm(experiment: Experiment, train: Train, task: Task, seed: int) -> Algorithm:
    start = experiment.start()
    network = start.model if start else shape_of(train.network)  # type: ignore[arg-type]
    teacher = experiment.agent(train.imitate.agent) if train.imitate else None
    return Ppo(task, seed, network, train.ppo, train.device, train.imitate, teacher)

"""From a config to the algorithm that it names."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from chicago_agents.algorithms.own import Own
from chicago_agents.algorithms.policy_iteration.algorithm import PolicyIteration
from chicago_agents.algorithms.protocol import SELF, SNAPSHOTS, Algorithm, Task
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import Model
from chicago_agents.models.own import OwnAgent
from chicago_agents.plugins.classes import ALGORITHM, NETWORK, user_class
from chicago_agents.plugins.generators import borrowed_globals
from chicago_env.cards.rules import Rules, as_rules
from chicago_env.envs.batch import BatchEnv
from chicago_lab.configs.experiment import Experiment, shape_of, widened
from chicago_lab.configs.fields import is_class
from chicago_lab.configs.schema import POLICY_ITERATION, Train
from chicago_lab.datasets.reading import recorded_batches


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
        tuple(map(as_rules, train.policy_iteration.more_rules)),
    )


def new_algorithm(
    experiment: Experiment, train: Train, task: Task, seed: int, share: Callable[[Any], Any]
) -> Algorithm:
    """`share` starts workers that hold its argument, and gives their `map`."""
    start = experiment.start()
    tensors = start.model.tensors if start else None
    if is_class(train.algorithm):
        return Own(task, seed, user_class(train.algorithm, ALGORITHM), tensors)
    network = _network(train, task.rules, start)
    if train.algorithm == POLICY_ITERATION:
        return PolicyIteration(task, seed, network, tensors, train.policy_iteration, share)
    from chicago_agents.algorithms.ppo.algorithm import Ppo  # it alone needs torch

    teacher: Any = None
    if (imitate := train.imitate) and imitate.data:
        teacher = functools.partial(recorded_batches, Path(imitate.data), task.decisions)
    elif imitate and imitate.agent:
        teacher = experiment.agent(imitate.agent)
    return Ppo(task, seed, network, tensors, train.ppo, train.device, imitate, teacher)


def _network(train: Train, rules: Rules, start: ModelAgent | None) -> Any:
    if train.network and is_class(train.network.kind):
        return user_class(train.network.kind, NETWORK)
    if start is not None:
        return start.code if isinstance(start, OwnAgent) else widened(start.model.shape, rules)
    assert train.network is not None
    return shape_of(train.network, rules, train.algorithm)


def try_own_classes(experiment: Experiment) -> None:
    """Refuse a user's network or algorithm that breaks its contract, before there is a folder."""
    for config in experiment.variants.values() or [experiment.config]:
        if (train := config.train) is None:
            continue
        one = dataclasses.replace(experiment, config=config)
        with borrowed_globals():
            if is_class(train.algorithm):
                code = user_class(train.algorithm, ALGORITHM)
                Own(task_of(one, train, list), 0, code, None).check()
            elif train.network and is_class(train.network.kind):
                from chicago_agents.algorithms.ppo.own_network import check_network

                games = BatchEnv(16, rules=config.rules, seed=0)
                check_network(_network(train, games.rules, None), games.reset().observation)

"""From a config to the algorithm that it names."""

import dataclasses
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from chicago_agents.algorithms.custom import CustomLearner
from chicago_agents.algorithms.protocol import (
    SELF,
    SNAPSHOTS,
    Algorithm,
    CheckpointInterval,
    ChecksSaves,
    Task,
)
from chicago_agents.envs.all_seats import AllSeatsEnv
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.custom import CustomAgent
from chicago_agents.models.model import MODEL_FILE, Model, load_model
from chicago_agents.models.shapes import CustomCode
from chicago_agents.plugins.classes import ALGORITHM, NETWORK, UserClass, user_class
from chicago_agents.plugins.errors import blaming
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.registry.paths import offering_modules
from chicago_agents.scripted.basic import Basic
from chicago_env.cards.rules import as_rules
from chicago_env.rng import root_key
from chicago_lab.configs.experiment import Experiment
from chicago_lab.configs.fields import is_class
from chicago_lab.configs.learners.base import Setup
from chicago_lab.configs.schema import Train

# One small update, which passes through all that a real one does.
_TRIAL_PPO = {"games": 16, "rollout": 4, "minibatch": 32, "epochs": 1}


def seed_for(experiment: Experiment, purpose: str) -> int:
    return root_key(experiment.config.seed, f"training {purpose}") % 2**32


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
        experiment.agent(train.imitate.agent) if train.imitate and train.imitate.agent else None,
    )


def new_algorithm(
    experiment: Experiment, train: Train, task: Task, seed: int, share: Callable[[Any], Any]
) -> Algorithm:
    """`share` starts workers that hold its argument, and gives their `map`."""
    start = experiment.start()
    model, code = start.model if start else None, _users_class(experiment, train, start)
    return train.learner.build(Setup(train, task, seed, model, code, share))


def _users_class(
    experiment: Experiment, train: Train, start: ModelAgent | None
) -> UserClass | None:
    """The user's own algorithm or network, if the config has one."""
    with offering_modules(experiment.base):
        if is_class(train.algorithm):
            return user_class(train.algorithm, ALGORITHM)
        if train.network and is_class(train.network.kind):
            return user_class(train.network.kind, NETWORK)
    return start.code if isinstance(start, CustomAgent) else None


def check_saving(algorithm: Algorithm, model: Model) -> None:
    """Write a model of a user's class to a file, load that, and hold it against the live one."""
    if isinstance(model.shape, CustomCode) and isinstance(algorithm, ChecksSaves):
        with tempfile.TemporaryDirectory(prefix="chicago-") as scratch:
            model.save(Path(scratch, MODEL_FILE))
            algorithm.check_saved(load_model(Path(scratch)))


def try_learners(experiment: Experiment) -> None:
    """Before there is a folder, trace the lab's network or give a user's class a small run."""
    for config in experiment.variants.values() or [experiment.config]:
        if (train := config.train) is None:
            continue
        one = dataclasses.replace(experiment, config=config)
        if code := _users_class(one, train, start := one.start()):
            with borrowed_globals(), warnings.catch_warnings(action="ignore"):  # the run gives them
                algorithm = _tried(one, train, code)
                check_saving(algorithm, algorithm.model())
                algorithm.load_state_dict(algorithm.state_dict())
                if start is not None:  # it must go on from that model, and not from a part of it
                    _new_trial(one, train).check_saved(start.model)
        else:
            learner, rules = train.learner, as_rules(config.rules)
            model = start.model if start else None
            learner.check_network(learner.shape_of_run(train.network, model, rules))


def _new_trial(experiment: Experiment, train: Train) -> Any:
    """A throwaway instance of the config's algorithm."""
    task = task_of(experiment, train, list)
    if not is_class(train.algorithm):
        small = {"ppo": train.ppo.model_copy(update=_TRIAL_PPO), "device": "cpu", "imitate": None}
        train = train.model_copy(update=small)
        # The rivals and the partner are not on trial, and a plug-in would see these games.
        task = dataclasses.replace(task, partner=Basic(), opponents=[(SELF, 1)])
    return new_algorithm(experiment, train, task, seed_for(experiment, "weights"), lambda _: map)


def _tried(experiment: Experiment, train: Train, code: UserClass) -> Algorithm:
    """A throwaway instance that has kept its contract, and has played and learned if it is PPO."""
    if code.role is NETWORK:
        from chicago_agents.algorithms.ppo.custom_network import check_network

        step = AllSeatsEnv(16, rules=experiment.config.rules, seed=0).reset()
        check_network(code, step, bool(train.imitate and train.imitate.data))
    algorithm = _new_trial(experiment, train)
    if isinstance(algorithm, CustomLearner):
        algorithm.check_contract()
    else:
        with blaming(f"training {code.name}"):  # a backward pass fails outside its `forward`
            list(
                algorithm.learn(
                    CheckpointInterval("ppo", range(1), 1), seed_for(experiment, "trial")
                )
            )
    return algorithm

"""PPO as an `Algorithm`, with a stage of imitation before it if there is a teacher."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from chicago_agents.algorithms.ppo.custom_network import (
    CustomModule,
    check_saved_network,
    network_agent,
)
from chicago_agents.algorithms.ppo.learner import Learner, TrainingEnv
from chicago_agents.algorithms.protocol import (
    Arrays,
    CheckpointInterval,
    Progress,
    Task,
    require_finite,
)
from chicago_agents.algorithms.saving import Probe
from chicago_agents.base.agent import Agent
from chicago_agents.models.custom import CustomAgent
from chicago_agents.models.model import Model
from chicago_agents.models.policy_agent import PolicyAgent
from chicago_agents.models.shapes import CustomNetwork, version_read
from chicago_agents.networks.graph import Graph
from chicago_agents.networks.policy import policy_graph
from chicago_agents.networks.shapes import PolicyShape
from chicago_agents.plugins.classes import UserClass

# From the observation's version, a seed and a size: batches of observations, masks and the
# probabilities to learn.
Recorded = Callable[[int, int, int], Iterator[Sequence[np.ndarray]]]


class Ppo:
    """`settings` and `imitate` are the config's sections `ppo` and `imitate`."""

    def __init__(
        self,
        task: Task,
        seed: int,
        network: PolicyShape | UserClass,
        start: Arrays | None,
        settings: Any,
        device: str,
        imitate: Any = None,
        teacher: Agent | Recorded | None = None,
    ) -> None:
        self._task, self._settings, self._imitate, self._teacher = task, settings, imitate, teacher
        self.stages = {"imitation": imitate.steps if imitate else 0, "ppo": task.steps}
        self.update_size = settings.games * settings.rollout
        self._network, self._version = network, version_read(network, task.rules)
        self._graph = policy_graph(network) if isinstance(network, PolicyShape) else Graph({})
        self._learner = Learner(
            self._env(["basic"], [1], seed=0),
            network,
            settings.call_entropy,
            n_steps=settings.rollout,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            vf_coef=settings.value_weight,
            max_grad_norm=settings.max_grad_norm,
            target_kl=settings.target_kl,
            seed=seed,
            device=device,
        )
        if start is not None:
            self._learner.policy.network.load_tensors(start)

    def learn(self, interval: CheckpointInterval, seed: int) -> Iterator[Progress]:
        learner, ppo = self._learner, self._settings
        imitate = self._imitate if interval.stage == "imitation" else None
        current, teacher = self.agent(self.model(), 1), self._teacher if imitate else None
        recorded = teacher(self._version, seed, self.update_size) if callable(teacher) else None
        pool = self._task.pool(current, lambda model: self.agent(model, 1))
        learner.sit_down(self._env(*pool, seed, None if callable(teacher) else teacher), seed)
        for update in interval.updates:
            if imitate:
                how = (
                    interval.scheduled(imitate.learning_rate, update),
                    imitate.epochs,
                    imitate.minibatch,
                )
                learner.imitate_recorded(next(recorded), *how) if recorded else learner.imitate(
                    *how
                )
            else:
                schedules = ppo.learning_rate, ppo.entropy, ppo.clip_range
                learner.update(*(interval.scheduled(values, update) for values in schedules))
            current.take_weights(self.model().tensors)
            figures = learner.logger.name_to_value.items()
            yield self.update_size, {k: v for k, v in figures if k != "train/n_updates"}
            learner.logger.dump()

    def model(self) -> Model:
        network = self._network
        shape = network if isinstance(network, PolicyShape) else CustomNetwork(network.written)
        return self._task.model(shape, self._learner.policy.network.tensors(), self._graph)

    def agent(self, model: Model, temperature: float = 0) -> PolicyAgent | CustomAgent:
        network, partner = self._network, self._task.partner
        if isinstance(network, PolicyShape):
            return PolicyAgent(model, temperature, partner)
        return network_agent(network, model=model, temperature=temperature, partner=partner)

    def state_dict(self) -> Arrays:
        state = self._learner.state()
        require_finite({name: array for name, array in state.items() if name.startswith("adam/")})
        return state

    def load_state_dict(self, state: Arrays) -> None:
        self._learner.load_state(state)

    @functools.cached_property
    def _probe(self) -> Probe:
        return Probe(self._task)

    def check_saved(self, saved: Model) -> None:
        live, loaded = self._learner.policy.network, self.agent(saved)
        if isinstance(live, CustomModule) and isinstance(loaded, CustomAgent):
            check_saved_network(live, loaded, self._probe)

    def _env(
        self, pool: list[Any], weights: list[float], seed: int, teacher: Agent | None = None
    ) -> TrainingEnv:
        task = self._task
        return TrainingEnv(
            self._settings.games,
            task.players,
            seed=seed,
            opponent=pool,
            weights=weights,
            decisions=task.decisions,
            partner=task.partner,
            rules=task.rules,
            reward=task.reward,
            episode=task.episode,
            observation_version=self._version,
            hidden=self._settings.critic_sees_cards,
            teacher=teacher,
            network=self._network if isinstance(self._network, UserClass) else None,
        )

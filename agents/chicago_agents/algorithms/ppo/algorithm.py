"""PPO as an `Algorithm`, with a stage of imitation before it if there is a teacher."""

from collections.abc import Iterator
from typing import Any

from chicago_agents.algorithms.ppo.learner import Learner, TrainingEnv
from chicago_agents.algorithms.protocol import Arrays, Stretch, Task
from chicago_agents.base.agent import Agent
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import Model, Shape


class Ppo:
    """`settings` and `imitate` are the config's sections `ppo` and `imitate`."""

    def __init__(
        self,
        task: Task,
        seed: int,
        start: Model | Shape,
        settings: Any,
        device: str,
        imitate: Any = None,
        teacher: Agent | None = None,
    ) -> None:
        self._task, self._settings, self._imitate, self._teacher = task, settings, imitate, teacher
        self.stages = {"imitation": imitate.steps if imitate else 0, "ppo": task.steps}
        self.update_size = settings.games * settings.rollout
        self._shape = start.shape if isinstance(start, Model) else start
        self._learner = Learner(
            self._env(["basic"], [1], seed=0),
            self._shape,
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
        if isinstance(start, Model):
            self._learner.policy.network.load_tensors(start.tensors)

    def learn(self, stretch: Stretch, seed: int) -> Iterator[dict[str, float]]:
        learner, ppo = self._learner, self._settings
        imitate = self._imitate if stretch.stage == "imitation" else None
        current = self._as_rival(self.model())
        pool = self._task.pool(current, self._as_rival)
        learner.sit_down(self._env(*pool, seed, self._teacher if imitate else None), seed)
        for update in stretch.updates:
            if imitate:
                rate = stretch.scheduled(imitate.learning_rate, update)
                learner.imitate(rate, imitate.epochs, imitate.minibatch)
            else:
                schedules = ppo.learning_rate, ppo.entropy, ppo.clip_range
                learner.update(*(stretch.scheduled(values, update) for values in schedules))
            # In place, since compiled code reads these arrays through their addresses.
            for name, tensor in self.model().tensors.items():
                current.model.tensors[name][:] = tensor
            yield {k: v for k, v in learner.logger.name_to_value.items() if k != "train/n_updates"}
            learner.logger.dump()

    def model(self) -> Model:
        return self._task.model(self._shape, self._learner.policy.network.tensors())

    def state_dict(self) -> Arrays:
        return self._learner.state()

    def load_state_dict(self, state: Arrays) -> None:
        self._learner.load_state(state)

    def _as_rival(self, model: Model) -> ModelAgent:
        return ModelAgent(model, 1, self._task.partner)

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
            hidden=self._settings.critic_sees_cards,
            teacher=teacher,
        )

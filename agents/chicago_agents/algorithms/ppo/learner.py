"""MaskablePPO, with a buffer and an environment that keep its time in the network."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from chicago_agents.algorithms.ppo.hidden import HIDDEN_SIZE, write_hidden
from chicago_agents.algorithms.ppo.network_inputs import NetworkInputs
from chicago_agents.algorithms.ppo.networks import NetworkPolicy
from chicago_agents.algorithms.ppo.teacher import Teacher
from chicago_agents.base.batches import Batch
from chicago_agents.envs.sb3_env import SB3VecEnv
from chicago_agents.envs.single_seat import SingleSeatGames
from chicago_agents.networks.shapes import PolicyShape
from chicago_agents.plugins.classes import UserClass
from chicago_agents.scripted.basic import Basic
from chicago_env.cards.layout import BOUND
from chicago_env.cards.state import ACTIONS

_DECISIONS_A_GAME = 64  # roughly


class TrainingEnv(SB3VecEnv):
    """Adds the critic's hidden features and a teacher's moves, and scales rewards in points."""

    def __init__(
        self,
        *args: Any,
        reward: str,
        hidden: bool,
        teacher: Any = None,
        network: UserClass | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(*args, reward=reward, **settings)
        rules, self.version = self.groups[0][0].rules, self.groups[0][0].observation_version
        self._inputs = NetworkInputs(network, self.version)
        features = self._inputs.size + HIDDEN_SIZE
        self.observation_space = gymnasium.spaces.Box(-BOUND, BOUND, (features,), np.float32)
        self._hidden = hidden
        stakes = (rules.rounds or 0) * (rules.chicago_points + rules.last_trick_points)
        span = min(rules.target, stakes) if stakes else rules.target
        self._reward_scale = np.float32(2 / span if reward in ("points", "lead") else 1)
        seed = self._seeds[0]
        self._teachers = [Teacher(teacher, t, seed) for t, _ in self.groups] if teacher else []
        self.lessons: list[np.ndarray] = []  # by step, the teacher's action in each game

    def reset(self) -> np.ndarray:
        """New games, each played some way in, so that no rollout holds only first rounds."""
        super().reset()
        basic = Basic()
        for group, (tables, _) in enumerate(self.groups):
            for played in range(1, min(_DECISIONS_A_GAME, len(tables.rows))):
                rows = np.flatnonzero(tables.rows % _DECISIONS_A_GAME >= played)
                if self._teachers:
                    self._teachers[group].watch(rows)
                outcome = tables.step(
                    rows, basic.actions(Batch(tables.knowledge(rows), tables.rules))
                )
                tables.begin(rows[outcome.terminated | outcome.truncated])
        return self.observe_all()

    def step_wait(self) -> VecEnvStepReturn:
        if self._teachers:
            self.lessons.append(np.concatenate([teacher.moves() for teacher in self._teachers]))
        features, rewards, dones, infos = super().step_wait()
        return features, rewards * self._reward_scale, dones, infos

    def env_method(self, *args: Any, **kwargs: Any) -> Any:
        # MaskablePPO stacks the items of this list in Python, so all masks go as one item.
        return [super().env_method(*args, **kwargs)]

    def observe(self, tables: SingleSeatGames, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        observations, masks = tables.observe(rows)
        if self._inputs.needs_the_lab and len(rows):
            observations = self._inputs.flat(Batch(tables.knowledge(rows), tables.rules))
        hidden = np.zeros((len(rows), HIDDEN_SIZE), np.float32)
        if self._hidden:
            write_hidden(tables.arena.games, rows, tables.seats, hidden)
        return np.concatenate([observations, hidden], axis=1), masks


class FlatBuffer(MaskableRolloutBuffer):
    """Reuses its arrays, and takes minibatches without first transposing the whole rollout."""

    def reset(self) -> None:
        if hasattr(self, "observations"):
            self.pos, self.full = 0, False
        else:
            super().reset()
            self.action_masks = self.action_masks.astype(np.bool_)

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:  # type: ignore[override]
        size = self.buffer_size * self.n_envs
        names = "observations", "actions", "values", "log_probs", "advantages", "returns"
        arrays = [getattr(self, name) for name in (*names, "action_masks")]
        columns = [torch.from_numpy(array).flatten(0, 1) for array in arrays]
        # Even parts, since a last minibatch of one row has no standard deviation.
        for rows in torch.randperm(size).tensor_split(max(size // (batch_size or size), 1)):
            batch = (column.index_select(0, rows).to(self.device) for column in columns)
            yield MaskableRolloutBufferSamples(*batch)


class Learner(MaskablePPO):
    """MaskablePPO driven one update at a time, which can also learn a teacher's moves."""

    policy: NetworkPolicy
    env: TrainingEnv

    def __init__(
        self, env: TrainingEnv, shape: PolicyShape | UserClass, call_entropy: float, **settings: Any
    ) -> None:
        super().__init__(
            NetworkPolicy,
            env,
            policy_kwargs={"shape": shape, "version": env.version, "call_entropy": call_entropy},
            rollout_buffer_class=FlatBuffer,
            **settings,
        )
        self.set_logger(Logger(None, []))
        self._no_callback = ConvertCallback(None)
        self._no_callback.init_callback(self)

    def sit_down(self, env: TrainingEnv, seed: int) -> None:
        """Go on at new tables. All that follows depends only on them, the seed and the weights."""
        self.env = env
        self.set_random_seed(seed)
        self._last_obs = env.reset()
        self._last_episode_starts = np.ones(env.num_envs, np.bool_)

    def update(self, learning_rate: float, entropy: float, clip_range: float) -> None:
        self._play_rollout(learning_rate)
        self.ent_coef, self.clip_range = entropy, lambda _: clip_range
        self.train()

    def imitate(self, learning_rate: float, epochs: int, minibatch: int) -> None:
        """Play a rollout, then learn what the teacher would have done in it, and its values."""
        self._play_rollout(learning_rate)
        self.rollout_buffer.actions[:, :, 0] = self.env.lessons
        self.env.lessons.clear()
        batches = (b for _ in range(epochs) for b in self.rollout_buffer.get(minibatch))
        one_hot = torch.eye(ACTIONS, device=self.device)
        lessons = (
            (b.observations, b.action_masks, one_hot[b.actions[:, 0].long()], b.returns)
            for b in batches
        )
        self._learn_moves(learning_rate, lessons)

    def imitate_recorded(
        self, recorded: Sequence[np.ndarray], learning_rate: float, epochs: int, minibatch: int
    ) -> None:
        """Learn from observations, masks and probabilities. They hold no rewards for the critic."""
        observations, masks, targets = (torch.tensor(c, device=self.device) for c in recorded)
        features = torch.nn.functional.pad(observations, (0, HIDDEN_SIZE))
        parts = max(len(targets) // minibatch, 1)
        batches = (
            r for _ in range(epochs) for r in torch.randperm(len(targets)).tensor_split(parts)
        )
        self._learn_moves(
            learning_rate, ((features[r], masks[r], targets[r], None) for r in batches)
        )

    def _learn_moves(self, learning_rate: float, lessons: Iterable[tuple[Any, ...]]) -> None:
        self.lr_schedule = lambda _: learning_rate
        self._update_learning_rate(self.policy.optimizer)
        self.policy.set_training_mode(True)
        losses, agreement = [], []
        for features, masks, targets, returns in lessons:
            log_probabilities, values = self.policy.log_probabilities(features, masks)
            loss = total = -(targets * log_probabilities).sum(dim=1).mean()
            if returns is not None:
                total = loss + self.vf_coef * torch.nn.functional.mse_loss(values[:, 0], returns)
            self.policy.optimizer.zero_grad()
            total.backward()
            torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
            self.policy.optimizer.step()
            losses.append(loss.item())
            agreement.append(
                (log_probabilities.argmax(dim=1) == targets.argmax(dim=1)).float().mean().item()
            )
        self.logger.record("imitation/loss", np.mean(losses))
        self.logger.record("imitation/agreement", np.mean(agreement))

    def state(self) -> dict[str, np.ndarray]:
        """The weights and the optimiser's moments."""
        state = self.policy.network.tensors()
        for index, moments in self.policy.optimizer.state_dict()["state"].items():
            state |= {f"adam/{index}/{key}": v.cpu().numpy().copy() for key, v in moments.items()}
        return state

    def load_state(self, state: dict[str, np.ndarray]) -> None:
        self.policy.network.load_tensors(state)
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for name, value in state.items():
            if name.startswith("adam/"):
                _, index, key = name.split("/")
                moments.setdefault(int(index), {})[key] = torch.tensor(value)
        optimizer = self.policy.optimizer
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})

    def _play_rollout(self, learning_rate: float) -> None:
        self.lr_schedule = lambda _: learning_rate
        self.collect_rollouts(self.env, self._no_callback, self.rollout_buffer, self.n_steps)
        self.logger.record("rollout/mean_reward", float(self.rollout_buffer.rewards.mean()))

    def _update_info_buffer(self, infos: Any, dones: Any = None) -> None:
        """SB3's record of recent episodes takes a Python loop over all games, and is not used."""

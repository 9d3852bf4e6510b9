"""One seat of many card games as a native Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from chicago_agents.envs.single_seat import SingleSeatGames, checked_actions, spaces
from chicago_env.cards.state import ACTIONS
from chicago_env.chance import root_key, subkey
from chicago_env.checks import whole_number


class SB3VecEnv(VecEnv):
    """Takes the settings of "Chicago-v0". Several `players` counts share the games evenly."""

    render_mode = None

    def __init__(
        self,
        num_envs: int = 256,
        players: int | Sequence[int] = 2,
        *,
        seed: int | None = None,
        **settings: Any,
    ) -> None:
        counts = list(players) if isinstance(players, list | tuple) and players else [players]
        num_envs = whole_number("num_envs", num_envs, len(counts))
        edges = [num_envs * index // len(counts) for index in range(len(counts) + 1)]
        self.groups = [
            (SingleSeatGames(end - start, count, **settings), slice(start, end))  # type: ignore[arg-type]
            for count, start, end in zip(counts, edges, edges[1:], strict=False)
        ]
        super().__init__(num_envs, *spaces(self.groups[0][0].observation_version))
        self._masks = np.zeros((num_envs, ACTIONS), np.bool_)
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._started = time.time()
        self.seed(seed)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Takes effect at the next reset. Neighbouring seeds share no games."""
        self._seeds = [None if seed is None else whole_number("seed", seed, 0)] * self.num_envs
        return self._seeds

    def reset(self) -> np.ndarray:
        seed, options = self._seeds[0], self._options[0]
        if any(other != options for other in self._options):
            raise ValueError("all games of this environment take the same reset options")
        for index, (tables, _) in enumerate(self.groups):
            if seed is not None:
                tables.seed(subkey(root_key(seed, "groups"), index) % 2**63 if index else seed)
            tables.reset(options)
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return self.observe_all()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = checked_actions(actions, self.num_envs)

    def step_wait(self) -> VecEnvStepReturn:
        rewards, dones = np.empty(self.num_envs, np.float32), np.empty(self.num_envs, np.bool_)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for tables, span in self.groups:
            outcome = tables.step(tables.rows, self._actions[span])
            rewards[span], dones[span] = outcome.reward, outcome.terminated | outcome.truncated
            self._returns[span] += outcome.reward
            self._lengths[span] += 1
            ended = np.flatnonzero(dones[span])
            self._describe_ends(tables, ended, span.start + ended, outcome, infos)
            tables.begin(ended)
        self._returns[dones] = self._lengths[dones] = 0
        return self.observe_all(), rewards, dones, infos

    def _describe_ends(
        self,
        tables: SingleSeatGames,
        rows: np.ndarray,
        places: np.ndarray,
        outcome: Any,
        infos: list[dict[str, Any]],
    ) -> None:
        seconds = round(time.time() - self._started, 6)
        columns = places, outcome.truncated[rows], outcome.illegal[rows], tables.won(rows)
        columns += self._returns[places], self._lengths[places]  # type: ignore[assignment]
        for observation, place, truncated, illegal, won, total, length in zip(
            self.observe(tables, rows)[0], *(column.tolist() for column in columns), strict=True
        ):
            infos[place] = {
                "terminal_observation": observation,
                "TimeLimit.truncated": truncated,
                "illegal_action": illegal,
                "won": won,
                "episode": {"r": total, "l": length, "t": seconds},  # as SB3's Monitor gives
            }

    def observe(self, tables: SingleSeatGames, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return tables.observe(rows)

    def observe_all(self) -> np.ndarray:
        parts = [self.observe(tables, tables.rows) for tables, _ in self.groups]
        observations, self._masks = (
            parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        )
        return observations

    def action_masks(self) -> np.ndarray:
        return self._masks.copy()

    def close(self) -> None:
        pass

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * self._count(indices)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if self._count(indices) != self.num_envs:
            raise ValueError(f"all games of this environment share one {attr_name}")
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"the games have the method action_masks, but no {method_name}")
        masks = self.action_masks()
        return masks if indices is None else masks[list(self._get_indices(indices))]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False] * self._count(indices)

    def _count(self, indices: VecEnvIndices) -> int:
        return self.num_envs if indices is None else len(list(self._get_indices(indices)))

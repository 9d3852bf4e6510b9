"""One seat of many card games as a native Stable-Baselines3 `VecEnv`."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from chicago_agents.envs.gymnasium_env import after_reset
from chicago_agents.envs.one_game import OneGame, set_for_all
from chicago_agents.envs.settings import (
    RENDER_METADATA,
    SingleSeatSettings,
    checked_render_mode,
    new_games,
)
from chicago_agents.envs.single_seat import SingleSeatGames, checked_actions, spaces
from chicago_env.checks import Fixed, whole_number
from chicago_env.rng import root_key, subkey


class SB3VecEnv(SingleSeatSettings, VecEnv):
    """Takes the settings of "Chicago-v0". Several `players` counts share the games evenly."""

    num_envs = Fixed()

    def __init__(
        self,
        num_envs: int = 256,
        players: int | Sequence[int] = 2,
        *,
        seed: int | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        counts = list(players) if isinstance(players, list | tuple) and players else [players]
        num_envs = whole_number("num_envs", num_envs, len(counts))
        edges = [num_envs * index // len(counts) for index in range(len(counts) + 1)]
        self.groups = [
            (new_games(end - start, count, settings, "num_envs", "seed"), slice(start, end))  # type: ignore[arg-type]
            for count, start, end in zip(counts, edges, edges[1:], strict=False)
        ]
        several = {"players": tuple(counts)} if len(counts) > 1 else {}
        self._show(self.groups[0][0].settings | several)
        self.render_mode = checked_render_mode(render_mode)
        super().__init__(num_envs, *spaces(self.groups[0][0].observation_version))
        self.metadata = dict(RENDER_METADATA)
        self._masks: np.ndarray | None = None
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._started = time.time()
        if seed is not None:
            self.seed(seed)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Takes effect at the next reset. Neighbouring seeds share no games."""
        if seed is None:  # drawn as SB3's own are, so that `set_random_seed` decides it
            seed = int(np.random.randint(0, np.iinfo(np.uint32).max, dtype=np.uint32))
        self._seeds = [whole_number("seed", seed, 0)] * self.num_envs
        return self._seeds

    def set_options(self, options: list[dict] | dict | None = None) -> None:
        """For the next reset: the options of all games, or a list with those of each."""
        if isinstance(options, list | tuple) and len(options) != self.num_envs:
            raise ValueError(f"give options for each of {self.num_envs} games, not {len(options)}")
        super().set_options(options)

    def reset(self) -> np.ndarray:
        seed = self._seeds[0]
        for index, (tables, span) in enumerate(self.groups):
            if seed is not None:
                tables.seed(subkey(root_key(seed, "groups"), index) % 2**63 if index else seed)
            first, *others = each = self._options[span]
            if not any(each) or all(options is first for options in others):
                tables.reset(first)
            else:
                for row, options in enumerate(each):
                    tables.reset(options, np.array([row]))
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return self._observe_anew(np.arange(self.num_envs))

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
        return self._observe_anew(np.flatnonzero(dones)), rewards, dones, infos

    def _observe_anew(self, begun: np.ndarray) -> np.ndarray:
        observations = self.observe_all()
        first = np.concatenate([tables.first(tables.rows) for tables, _ in self.groups]).tolist()
        for place, mask in zip(begun.tolist(), self.masks_now()[begun].view(np.int8), strict=True):
            self.reset_infos[place] = {"action_mask": mask, "first": first[place]}
        if self.render_mode == "human":
            self.render()
        return observations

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
        columns += tables.game_ended(rows), self._returns[places], self._lengths[places]  # type: ignore[assignment]
        for observation, place, truncated, illegal, won, over, total, length in zip(
            self.observe(tables, rows)[0], *(column.tolist() for column in columns), strict=True
        ):
            infos[place] = {
                "terminal_observation": observation,
                "TimeLimit.truncated": truncated,
                "illegal_action": illegal,
                "won": won,
                "is_success": won if over else None,  # SB3's success rate passes over None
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

    def masks_now(self) -> np.ndarray:
        return after_reset(self._masks)

    def action_masks(self) -> np.ndarray:
        return self.masks_now().copy()

    def get_images(self) -> Sequence[np.ndarray | None]:
        if self.render_mode != "rgb_array":
            warnings.warn("get_images() needs render_mode='rgb_array'", stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def close(self) -> None:
        pass

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(self._games(0)[0], attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(game, attr_name) for game in self._games(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._places(indices))) != self.num_envs:
            raise ValueError(f"all games of this environment share one {attr_name}")
        set_for_all(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name == "action_masks":  # asked at every step, so it is one array
            masks = self.action_masks()
            return masks if indices is None else masks[self._places(indices)]
        if method_name == "set_wrapper_attr":
            self.set_attr(*args, indices=indices)  # type: ignore[misc]
            return [True] * self.num_envs
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False] * len(self._places(indices))

    def _places(self, indices: VecEnvIndices) -> list[int]:
        places = range(self.num_envs)
        wanted: Any = [indices] if isinstance(indices, np.integer) else self._get_indices(indices)
        try:
            return [places[index] for index in wanted]
        except IndexError:
            raise IndexError(f"there are {self.num_envs} games, so no indices {indices}") from None

    def _games(self, indices: VecEnvIndices) -> list[OneGame]:
        return [
            OneGame(self, place, tables, place - span.start)
            for place in self._places(indices)
            for tables, span in self.groups
            if span.start <= place < span.stop
        ]

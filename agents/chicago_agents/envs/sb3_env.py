"""One seat of many card games as a native Stable-Baselines3 `VecEnv`."""

import time
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Never

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from chicago_agents.base.agent import DECISIONS
from chicago_agents.envs.gymnasium_env import after_reset
from chicago_agents.envs.one_game import OneGame, set_for_all
from chicago_agents.envs.settings import (
    RENDER_METADATA,
    SingleSeatSettings,
    checked_render_mode,
    new_games,
)
from chicago_agents.envs.single_seat import SingleSeatGames, checked_actions, spaces
from chicago_env.cards.rules import RulesLike
from chicago_env.checks import Fixed, whole_number
from chicago_env.rng import root_key, subkey


class SB3VecEnv(SingleSeatSettings, VecEnv):
    """Many games of `SingleSeatEnv` in one compiled loop, as a Stable-Baselines3 `VecEnv`.

    - `num_envs`: how many games are played at once.
    - `players`: 2 to 4, or a list of such numbers, among which the games are shared evenly.
    - `seed`: fixes the games from the first reset on.
    - The other settings are those of `SingleSeatEnv`.

    A finished episode restarts at once. A game's `info` is filled only at an episode's end, with
    `terminal_observation`, `TimeLimit.truncated`, `episode`, `won`, `is_success` and
    `illegal_action`. `reset_infos` then holds the new episode's `action_mask` and `first`.

    Any `VecEnvWrapper` works on it. SB3's own evaluation helpers ignore masks, so use those of
    sb3-contrib, or a tournament. This is the only environment that imports torch.

    ```python
    from sb3_contrib import MaskablePPO

    import chicago_agents

    envs = chicago_agents.SB3VecEnv(16, opponent="basic", reward="chance", episode="round")
    model = MaskablePPO("MlpPolicy", envs, n_steps=8, gamma=1, seed=0)
    model.learn(128)  # a real run takes a million steps or more
    chicago_agents.export(model, "mine.safetensors")
    ```
    """

    num_envs = Fixed()

    def __init__(
        self,
        num_envs: int = 256,
        players: int | Sequence[int] = 2,
        *,
        seed: int | None = None,
        render_mode: str | None = None,
        opponent: Any = "basic",
        weights: Sequence[float] | None = None,
        decisions: str | Iterable[str] = DECISIONS,
        partner: Any = "basic",
        rules: RulesLike = None,
        reward: str = "win",
        episode: str = "game",
        observation_version: int | None = None,
        max_episode_steps: int | None = None,
        **unknown: Never,
    ) -> None:
        arguments = locals()
        counts = list(players) if isinstance(players, list | tuple) and players else [players]
        num_envs = whole_number("num_envs", num_envs, len(counts))
        edges = [num_envs * index // len(counts) for index in range(len(counts) + 1)]
        self.groups = [
            (new_games(end - start, count, arguments, "num_envs", "seed"), slice(start, end))  # type: ignore[arg-type]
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
        """Set the seed for the next reset. Neighbouring seeds share no games."""
        if seed is None:  # drawn as SB3's own are, so that `set_random_seed` decides it
            seed = int(np.random.randint(0, np.iinfo(np.uint32).max, dtype=np.uint32))
        self._seeds = [whole_number("seed", seed, 0)] * self.num_envs
        return self._seeds

    def set_options(self, options: list[dict] | dict | None = None) -> None:
        """Set the options for the next reset: one mapping for all games, or a list of them."""
        if isinstance(options, list | tuple) and len(options) != self.num_envs:
            raise ValueError(f"give options for each of {self.num_envs} games, not {len(options)}")
        super().set_options(options)

    def reset(self) -> np.ndarray:
        """Start a new game everywhere, and return the observations."""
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
        """Take an action for each game. `step` calls this and then `step_wait`."""
        self._actions = checked_actions(actions, self.num_envs)

    def step_wait(self) -> VecEnvStepReturn:
        """Make those moves, and return the observations, rewards, dones and infos."""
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
        """Internal: the observations and masks of some games, to which a subclass may add."""
        return tables.observe(rows)

    def observe_all(self) -> np.ndarray:
        """Internal: the observations of all games. It also renews the masks."""
        parts = [self.observe(tables, tables.rows) for tables, _ in self.groups]
        observations, self._masks = (
            parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        )
        return observations

    def masks_now(self) -> np.ndarray:
        """Internal: `action_masks` without the copy."""
        return after_reset(self._masks)

    def action_masks(self) -> np.ndarray:
        """Return the legal actions as booleans, with a row for each game."""
        return self.masks_now().copy()

    def get_images(self) -> Sequence[np.ndarray | None]:
        """Return a picture of each game, under `render_mode="rgb_array"`. `render` tiles them."""
        if self.render_mode != "rgb_array":
            warnings.warn("get_images() needs render_mode='rgb_array'", stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""

    def has_attr(self, attr_name: str) -> bool:
        """Return whether the games have this attribute or method."""
        return hasattr(self._games(0)[0], attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Return an attribute, such as a setting, for each of these games."""
        return [getattr(game, attr_name) for game in self._games(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute of all games. Of the settings, only `render_mode` can be set."""
        if len(set(self._places(indices))) != self.num_envs:
            raise ValueError(f"all games of this environment share one {attr_name}")
        set_for_all(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Call `action_masks`, `view` or `render` for each of these games."""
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
        """Return `False` for each of these games, since none has a Gymnasium wrapper."""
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

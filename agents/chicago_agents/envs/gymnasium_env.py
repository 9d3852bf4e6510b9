"""One seat of the card game as a Gymnasium environment, single or vectorised."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from chicago_agents.envs.single_seat import SingleSeatGames, checked_actions, spaces
from chicago_env.cards.view import View
from chicago_env.checks import one_of, whole_number
from chicago_env.envs.aec import RENDER_MODES

Info = dict[str, Any]


class SingleSeatEnv(gymnasium.Env):
    """The learner plays one seat, and agents the others. `SingleSeatGames` lists the settings."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(self, players: int = 2, render_mode: str | None = None, **settings: Any) -> None:
        self.tables = SingleSeatGames(1, players, **settings)
        self.observation_space, self.action_space = spaces(self.tables.observation_version)
        self.render_mode = render_mode and one_of("render_mode", render_mode, RENDER_MODES)
        self._mask: np.ndarray | None = None

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        if seed is not None:
            self.tables.seed(seed)
        super().reset(seed=None if seed is None else int(seed))
        self.tables.reset(options)
        return self._observe()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, Info]:
        rows = self.tables.rows
        actions = np.ravel(self.view().action(action) if isinstance(action, str) else action)
        reward, terminated, truncated, illegal = (
            column.item() for column in self.tables.step(rows, checked_actions(actions, 1))
        )
        observation, info = self._observe()
        info["illegal_action"] = illegal
        if terminated or truncated:
            info["won"] = self.tables.won(rows).item()
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        return _copy_of(self._mask)

    def view(self) -> View:
        """All that the learner's seat knows."""
        return self.tables.view(0)

    def render(self) -> Any:
        """The table with every hand open: text, a picture, or for `human` printed."""
        from chicago_env.rendering import render

        if self.render_mode is None:
            return gymnasium.logger.warn("render() needs a render_mode")
        seats = range(self.tables.players)
        return render(self.render_mode, [self.tables.view(0, seat) for seat in seats])

    def _observe(self) -> tuple[np.ndarray, Info]:
        if self.render_mode == "human":
            self.render()
        observations, masks = self.tables.observe(self.tables.rows)
        self._mask = masks[0]
        return observations[0], {"action_mask": masks[0].astype(np.int8)}


class SingleSeatVectorEnv(VectorEnv):
    """Many `SingleSeatEnv`s in one compiled loop. An ended episode restarts on the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self, num_envs: int = 1, players: int = 2, render_mode: None = None, **settings: Any
    ) -> None:
        if render_mode is not None:
            raise ValueError("the vector environment does not render; use gymnasium.make for that")
        self.tables = SingleSeatGames(num_envs, players, **settings)
        self.num_envs = len(self.tables.rows)
        self.single_observation_space, self.single_action_space = spaces(
            self.tables.observation_version
        )
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended = np.zeros(self.num_envs, np.bool_)
        self._masks: np.ndarray | None = None

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        if options and "reset_mask" in options:
            raise ValueError("reset_mask is not needed: ended episodes restart on the next step")
        if seed is not None:
            self.tables.seed(seed)
        super().reset(seed=None if seed is None else int(seed))
        self.tables.reset(options)
        self._ended[:] = False
        return self._observe()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        tables, actions = self.tables, checked_actions(actions, self.num_envs)
        moving = np.flatnonzero(~self._ended)
        outcome = tables.step(moving, actions[moving])
        reward, terminated, truncated, illegal = (np.zeros(self.num_envs, c.dtype) for c in outcome)
        reward[moving], terminated[moving], truncated[moving], illegal[moving] = outcome
        tables.begin(np.flatnonzero(self._ended))
        self._ended = terminated | truncated
        observations, info = self._observe()
        info |= {"illegal_action": illegal, "_illegal_action": np.ones(self.num_envs, np.bool_)}
        info |= {"won": tables.won(tables.rows), "_won": self._ended.copy()}
        return observations, reward, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        return _copy_of(self._masks)

    def view(self, game: int) -> View:
        return self.tables.view(whole_number("game", game, 0, self.num_envs - 1))

    def _observe(self) -> tuple[np.ndarray, Info]:
        observations, self._masks = self.tables.observe(self.tables.rows)
        present = np.ones(self.num_envs, np.bool_)
        return observations, {"action_mask": self._masks.astype(np.int8), "_action_mask": present}


def _copy_of(masks: np.ndarray | None) -> np.ndarray:
    if masks is None:
        raise gymnasium.error.ResetNeeded("call reset() before action_masks()")
    return masks.copy()

"""One seat of the card game as a Gymnasium environment, single or vectorised."""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any, Never

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from chicago_agents.base.agent import DECISIONS
from chicago_agents.envs.one_game import OneGame, set_for_all
from chicago_agents.envs.settings import (
    RENDER_METADATA,
    SingleSeatSettings,
    checked_render_mode,
    new_games,
)
from chicago_agents.envs.single_seat import checked_actions, spaces
from chicago_env.cards.rules import RulesLike
from chicago_env.cards.view import View
from chicago_env.checks import Fixed, one_of, whole_number

Info = dict[str, Any]

_FLAGS = ("illegal_action", "won", "is_success")


class SingleSeatEnv(SingleSeatSettings, gymnasium.Env):
    """One seat of the card game as a Gymnasium `Env`, with agents in the other seats.

    `gymnasium.make("chicago_agents:Chicago-v0", ...)` makes it. `SingleSeatVectorEnv` and
    `SB3VecEnv` play many such games in one compiled loop, which is much faster. All three take
    these settings, and can be copied and pickled in the middle of a game.

    - `players`: 2 to 4.
    - `render_mode`: `"ansi"`, `"human"` or `"rgb_array"`.
    - `opponent`: any agent, or a list of them. Each rival seat is drawn from the list for each
      game.
    - `weights`: how likely each agent of that list is to be drawn; by default, equally.
    - `decisions`: what the learner decides: any of `"discard"`, `"call"` and `"trick"`. The
      questions of the table customs count as discards.
    - `partner`: the agent that makes the seat's other decisions.
    - `rules`, `observation_version`: as for `chicago_env.cards_env`.
    - `reward`: see below.
    - `episode`: `"game"`, or `"round"` to make each round an episode, with the game going on in the
      next.
    - `max_episode_steps`: truncate an episode after this many of the learner's decisions. The next
      episode starts a new game.

    Each setting can be read as an attribute. Assigning any but `render_mode` raises
    `AttributeError`, also through `set_attr`, and an assignment to a wrapper never reaches the
    environment inside it. To change the rival, make another environment, and in SB3 give it to
    `model.set_env`.

    ```python
    import gymnasium

    env = gymnasium.make("chicago_agents:Chicago-v0", opponent="basic", decisions=["discard"])
    observation, info = env.reset(seed=1)
    terminated = truncated = False
    while not (terminated or truncated):
        action = env.action_space.sample(info["action_mask"])
        observation, reward, terminated, truncated, info = env.step(action)
    print(reward, info["won"], env.view().scores)
    ```

    ### Rewards

    - `"win"` gives nothing until the game's end: then +1 for a win, −1/(players − 1) for a loss,
      and 0 if nobody wins.
    - `"chance"` gives the change in the seat's chance of winning, on the same scale, so a game adds
      up to the same unless it is truncated. That chance is a function of the scores and the dealer.
      It is fitted to games between `heuristic` bots, once for each set of rules and number of
      players, and does not exist under the rule `rounds`.
    - `"lead"` gives the change in the seat's lead over the best rival, or with the rule `rounds`
      over the rivals' mean. A game adds up to its final lead.
    - `"points"` gives the points that the seat scored. A game adds up to its final score.

    The lab trains with `reward="chance", episode="round"`, which credits a move within its round
    and still takes account of how near each seat is to winning.

    ### What the learner sees

    The [observation](observations.md) is a flat `Box`, and there are 39 actions. A move with no
    alternative is made for the learner, and a game that never asks it for a move is skipped. If
    2,000 games in a row never ask it, `reset` raises `ValueError`.

    Every `reset` and `step` gives these five keys in `info`:

    - `action_mask`: the legal actions, as int8. Once an episode's game or round has ended, it
      allows only action 0, so that a masked sampler never meets an empty row.
    - `first`: whether this is the learner's first decision of a game, where a recurrent policy
      clears its memory. Later rounds do not set it, even if they are episodes.
    - `illegal_action`: whether the action was illegal. That loses the episode, and under `"lead"`
      and `"points"` costs as many points as the target. It cannot be an error here, because
      Gymnasium's checker sends such actions.
    - `won`: at an episode's end, whether the learner has won the game; false until then.
    - `is_success`: the same, but `None` at the end of a round that does not end the game, so that
      SB3's success rate is the win rate.

    Minari's `DataCollector(env, record_infos=True)` records them. It cannot store `None`, so with
    `episode="round"`, drop `is_success` in a `StepDataCallback`.
    """

    metadata = RENDER_METADATA

    def __init__(
        self,
        players: int = 2,
        render_mode: str | None = None,
        *,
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
        self.tables = new_games(1, players, locals())
        self._show(self.tables.settings)
        self.observation_space, self.action_space = spaces(self.tables.observation_version)
        self.render_mode = checked_render_mode(render_mode)
        self._mask: np.ndarray | None = None

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        """Start an episode, and return the observation and the info.

        A `seed` also reseeds the rivals and the partner. The `options` hold for this reset only:
        `seat` is the learner's, which is otherwise drawn for each game, and `dealer`, `scores` and
        `deck` are as for `CardsEnv`. With `episode="round"`, a reset without a seed or options goes
        on with the same game.
        """
        if seed is not None:
            self.tables.seed(seed)
        super().reset(seed=None if seed is None else int(seed))
        if options:
            self.tables.reset(options)
        else:
            self.tables.begin(self.tables.rows)
        return self._observe()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, Info]:
        """Make the learner's move, as a number or as text, and play on to its next decision."""
        rows = self.tables.rows
        actions = np.ravel(self.view().action(action) if isinstance(action, str) else action)
        reward, terminated, truncated, illegal = (
            column.item() for column in self.tables.step(rows, checked_actions(actions, 1))
        )
        observation, info = self._observe()
        info["illegal_action"] = illegal
        if terminated or truncated:
            info["won"] = self.tables.won(rows).item()
            info["is_success"] = info["won"] if self.tables.game_ended(rows).item() else None
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """Return the legal actions as booleans, which is what `MaskablePPO` asks for."""
        return after_reset(self._mask).copy()

    def view(self) -> View:
        """Return all that the learner's seat knows."""
        return self.tables.view(0)

    def render(self) -> Any:
        """Show the table as `render_mode` says."""
        return self.tables.render(0, self.render_mode)

    def _observe(self) -> tuple[np.ndarray, Info]:
        if self.render_mode == "human":
            self.render()
        observations, masks = self.tables.observe(self.tables.rows)
        self._mask = masks[0]
        # Recorders such as Minari's want the same keys from every reset and step.
        flags = dict.fromkeys(_FLAGS, False) | {"first": self.tables.first(self.tables.rows).item()}
        return observations[0], {"action_mask": masks[0].astype(np.int8), **flags}


class SingleSeatVectorEnv(SingleSeatSettings, VectorEnv):
    """Many games of `SingleSeatEnv` in one compiled loop, as a Gymnasium `VectorEnv`.

    `gymnasium.make_vec("chicago_agents:Chicago-v0", num_envs=...)` makes it.

    - `num_envs`: how many games are played at once.
    - `autoreset_mode`: any of Gymnasium's three. By default, the step after an episode's end
      restarts that game and ignores its action.
    - `disable_env_checker`: ignored, and accepted because `gymnasium.make` takes it.
    - The other settings are those of `SingleSeatEnv`.

    The wrappers in `gymnasium.wrappers.vector` work on it. `make_vec` takes `wrappers=` and
    `vector_kwargs=` only with `vectorization_mode="sync"` or `"async"`, which run single
    environments and are much slower.

    ```python
    import gymnasium

    envs = gymnasium.make_vec("chicago_agents:Chicago-v0", num_envs=16, opponent="basic")
    observations, info = envs.reset(seed=0)
    observations, rewards, terminated, truncated, info = envs.step(info["action_mask"].argmax(1))
    ```
    """

    metadata = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    num_envs = Fixed()
    autoreset_mode = Fixed()

    def __init__(
        self,
        num_envs: int = 1,
        players: int = 2,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        disable_env_checker: bool | None = None,  # as `gymnasium.make` takes; there is none here
        *,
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
        self.tables = new_games(num_envs, players, locals(), "num_envs", "autoreset_mode")
        self._show(self.tables.settings)
        self.num_envs = len(self.tables.rows)
        self.render_mode = checked_render_mode(render_mode)
        self.autoreset_mode = _checked_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space, self.single_action_space = spaces(
            self.tables.observation_version
        )
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._restarting = np.zeros(self.num_envs, np.bool_)  # on the next step
        self._masks: np.ndarray | None = None

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        """Start new episodes, and return the observations and the info.

        One `seed` seeds all games, and neighbouring seeds share none. With a list of seeds, each
        game is the one that a single environment plays from its seed. The `options` are those of
        `SingleSeatEnv`, and hold for all games. The option `reset_mask` picks the games to reset,
        each of which then resets as a single environment does.
        """
        options, tables = dict(options or {}), self.tables
        mask = options.pop("reset_mask", None)
        rows = tables.rows if mask is None else self._rows_of(mask)
        if isinstance(seed, list | tuple | range | np.ndarray):
            if len(seed) != self.num_envs:
                raise ValueError(f"give a seed for each of {self.num_envs} games, not {len(seed)}")
            seeds = {row: seed[row] for row in rows.tolist() if seed[row] is not None}
            for row, own in seeds.items():
                tables.seed_table(row, own, 0)
            seed = next(iter(seeds.values()), None)
        elif seed is not None and mask is None:
            tables.seed(seed)  # type: ignore[arg-type]
        elif seed is not None:
            for row in rows.tolist():
                tables.seed_table(row, seed, row)  # type: ignore[arg-type]
        super().reset(seed=None if seed is None else int(seed))  # type: ignore[arg-type]
        if mask is None or options:
            tables.reset(options, rows)
        else:
            tables.begin(rows)
        self._restarting[rows] = False
        observations, info = self._observe()
        for flag in _FLAGS:
            info[flag] = np.zeros(self.num_envs, np.bool_)
            info[f"_{flag}"] = np.full(self.num_envs, flag == "illegal_action")
        return observations, info

    def _rows_of(self, mask: Any) -> np.ndarray:
        mask = np.asarray(mask)
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise ValueError(
                f"reset_mask must hold a boolean for each of {self.num_envs} games, "
                f"not {mask.dtype} values of shape {mask.shape}"
            )
        if self._masks is None and not mask.all():
            raise gymnasium.error.ResetNeeded("the first reset() must be of all the games")
        return np.flatnonzero(mask)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        """Make the learner's move in each game, and play on to its next decision there."""
        tables, actions = self.tables, checked_actions(actions, self.num_envs)
        moving = np.flatnonzero(~self._restarting)
        outcome = tables.step(moving, actions[moving])
        reward, terminated, truncated, illegal = (np.zeros(self.num_envs, c.dtype) for c in outcome)
        reward[moving], terminated[moving], truncated[moving], illegal[moving] = outcome
        tables.begin(np.flatnonzero(self._restarting))
        ended, won = terminated | truncated, tables.won(tables.rows)
        news: Info = {"illegal_action": illegal, "_illegal_action": np.ones_like(ended)}
        news |= {"won": won, "_won": ended.copy()}
        news |= {"is_success": won.copy(), "_is_success": ended & tables.game_ended(tables.rows)}
        if self.autoreset_mode is AutoresetMode.NEXT_STEP:
            self._restarting = ended
        elif self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            news |= self._final(ended, news)
            tables.begin(np.flatnonzero(ended))
        observations, info = self._observe()
        return observations, reward, terminated, truncated, info | news

    def _final(self, ended: np.ndarray, news: Info) -> Info:
        rows = np.flatnonzero(ended)
        masks = np.zeros_like(self._masks, np.int8)
        observations, masks[rows] = self.tables.observe(rows)
        last = np.full(self.num_envs, None, object)
        for row, observation in zip(rows.tolist(), observations, strict=True):
            last[row] = observation
        info = {name: column & ended for name, column in news.items()}
        info |= {"action_mask": masks, "_action_mask": ended.copy()}
        info |= {"first": np.zeros_like(ended), "_first": ended.copy()}
        present = {"_final_obs": ended.copy(), "_final_info": ended.copy()}
        return {"final_obs": last, "final_info": info} | present

    def masks_now(self) -> np.ndarray:
        """Internal: `action_masks` without the copy."""
        return after_reset(self._masks)

    def action_masks(self) -> np.ndarray:
        """Return the legal actions as booleans, with a row for each game."""
        return self.masks_now().copy()

    def view(self, game: int) -> View:
        """Return all that the learner's seat knows in one of the games."""
        return self.tables.view(whole_number("game", game, 0, self.num_envs - 1))

    def render(self) -> tuple[Any, ...]:
        """Return a tuple with each game's text or picture."""
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call `action_masks`, `view` or `render` for each game, or read a setting of each."""
        games = (OneGame(self, row, self.tables, row) for row in range(self.num_envs))
        found = (getattr(game, name) for game in games)
        return tuple(one(*args, **kwargs) if inspect.ismethod(one) else one for one in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return an attribute, such as a setting, for each game."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of all games. Of the settings, only `render_mode` can be set."""
        if isinstance(values, list | tuple) and not isinstance(getattr(type(self), name, 0), Fixed):
            if len(values) != self.num_envs or any(value != values[0] for value in values):
                raise ValueError(f"all games of this environment share one {name}")
            values = values[0]
        set_for_all(self, name, values)

    def _observe(self) -> tuple[np.ndarray, Info]:
        if self.render_mode == "human":
            self.render()
        observations, self._masks = self.tables.observe(self.tables.rows)
        first = self.tables.first(self.tables.rows)
        info = {"action_mask": self._masks.astype(np.int8), "first": first}
        return observations, info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}


def _checked_autoreset_mode(mode: Any) -> AutoresetMode:
    modes = {known.value.lower(): known for known in AutoresetMode}
    word = mode.value if isinstance(mode, AutoresetMode) else str(mode).replace("_", "")
    return modes[one_of("autoreset_mode", word, modes)]


def after_reset(masks: np.ndarray | None) -> np.ndarray:
    if masks is None:
        raise gymnasium.error.ResetNeeded("call reset() before action_masks()")
    return masks

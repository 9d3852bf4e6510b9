"""All that the PettingZoo environments of the two games have in common."""

import abc
import copy
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from chicago_env.cards.rewards import REWARDS
from chicago_env.checks import Fixed, flag, one_of, suggestion, whole_number
from chicago_env.records import Record
from chicago_env.rng import game_key, root_key

RENDER_MODES = ("ansi", "human", "rgb_array")

# After a reset or a move: the seat to move, or None; and what each seat earned, or None.
Outcome = tuple[int | None, Sequence[float] | None]

_SET_BY_RESET = frozenset(
    ("agents", "agent_selection", "rewards", "terminations", "truncations", "infos")
) | {"_cumulative_rewards", "_game"}


class ResetNeeded(RuntimeError, AttributeError):
    """There is no game to act on. As an `AttributeError`, it keeps `hasattr` working."""


def metadata(name: str) -> dict[str, Any]:
    modes = list(RENDER_MODES)
    return {"name": name, "render_modes": modes, "render_fps": 2, "is_parallelizable": False}


class TableEnv(AECEnv, abc.ABC):
    """Seats that take turns until the game ends for all of them at once."""

    reset_options: ClassVar[tuple[str, ...]]
    players, rules, reward = Fixed(), Fixed(), Fixed()
    flat, observation_version = Fixed(), Fixed()

    def __init__(
        self,
        players: int,
        observation: spaces.Box,
        state: spaces.Box,
        actions: int,
        *,
        reward: str,
        flat: bool,
        render_mode: str | None,
        observation_version: int,
    ) -> None:
        self.players = players
        self.reward = one_of("reward", reward, REWARDS)
        self.flat = flag("flat", flat)
        if render_mode is not None:
            render_mode = one_of("render_mode", render_mode, RENDER_MODES)
        self.render_mode = render_mode
        self.observation_version = observation_version
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        mask = spaces.Box(0, 1, (actions,), np.int8)
        space = observation if flat else spaces.Dict(observation=observation, action_mask=mask)
        self.observation_spaces = dict.fromkeys(self.possible_agents, space)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.state_space = state
        self._actions = actions
        self._root, self._episode = root_key(None, "deals"), 0

    @abc.abstractmethod
    def _start(self, key: int, **options: Any) -> Outcome:
        """Set `_game` to a new game. Bad options must raise before anything has changed."""

    @abc.abstractmethod
    def _move(self, action: Any) -> Outcome:
        """Make the move. An illegal one must raise before anything has changed."""

    @abc.abstractmethod
    def _arrays(self, seat: int) -> tuple[np.ndarray, np.ndarray]:
        """A new observation and a new mask."""

    @abc.abstractmethod
    def _mask_of_mover(self) -> np.ndarray:
        """A new mask for the seat to move."""

    @abc.abstractmethod
    def view(self, agent: str) -> Any:
        """Return an immutable snapshot of all that this agent's seat knows."""

    @abc.abstractmethod
    def record(self) -> Record:
        """Return the game so far as a `Record`, which can be saved and replayed."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in _SET_BY_RESET:
                raise ResetNeeded("there is no game yet: call reset() first")
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __copy__(self) -> Self:
        """A shallow copy would play on in the original's game."""
        return copy.deepcopy(self)

    def _seat_of(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            known = f"'player_0' to 'player_{self.players - 1}'"
            raise ValueError(f"unknown agent {agent!r}; the agents are {known}") from None

    def observation_space(self, agent: str) -> spaces.Space:
        """Return the observation space, which is the same for all agents."""
        self._seat_of(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        """Return this agent's `Discrete` action space."""
        self._seat_of(agent)
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start a game.

        A seed fixes a series of games: `reset(seed=1)` starts the first, and each plain `reset()`
        the next. Chance depends only on the seed, the game and the round, never on earlier moves.

        The `options` hold for this reset only. A bad value raises `ValueError` and changes nothing;
        an unknown name is ignored with a warning.
        """
        root, episode = (
            (self._root, self._episode) if seed is None else (root_key(seed, "deals"), 0)
        )
        chosen = {} if options is None else self._known_options(options)
        key = chosen.pop("key") if "key" in chosen else game_key(root, 0, episode)
        outcome = self._start(whole_number("key", key, -(2**63), 2**63 - 1), **chosen)

        self._root, self._episode = root, episode + 1
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: self._idle_info() if self.flat else {} for agent in self.agents}
        self._skip_agent_selection = None
        self._over = self._paid = False
        self._settle(*outcome)

    def _known_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        if not isinstance(options, Mapping):
            raise ValueError(f"options must be a mapping of names to values, not {options!r}")
        known = (*self.reset_options, "key")
        # PettingZoo asks that unknown options be ignored, and probes that with one named "options".
        for name in options.keys() - {*known, "options"}:
            warnings.warn(f"ignored reset option {name!r}; {suggestion(name, known)}", stacklevel=3)
        return {name: options[name] for name in known if options.get(name) is not None}

    def step(self, action: Any) -> None:
        """Make a move, given as its action number or as text.

        An illegal move raises a `ValueError` that says why, and the game stays as it was. Once the
        game is over, each agent steps once with `None`, as PettingZoo requires.
        """
        agent = self.agent_selection
        if self._over:
            self._require_agents()
            self._was_dead_step(action)
            return
        turn, earned = self._move(action)
        self._cumulative_rewards[agent] = 0.0
        if self.flat:
            self.infos[agent] = self._idle_info()
        self._settle(turn, earned)

    def _settle(self, turn: int | None, earned: Sequence[float] | None) -> None:
        if earned is not None:
            self.rewards, self._paid = dict(zip(self.agents, earned, strict=True)), True
            self._accumulate_rewards()
        elif self._paid:
            self.rewards, self._paid = dict.fromkeys(self.agents, 0.0), False
        if turn is None:
            self._over, self.agent_selection = True, self.agents[0]
            truncated = getattr(self.view(self.agent_selection), "truncated", False)
            self.terminations = dict.fromkeys(self.agents, not truncated)
            self.truncations = dict.fromkeys(self.agents, truncated)
        else:
            self.agent_selection = self.possible_agents[turn]
            if self.flat:
                self.infos[self.agent_selection] = {"action_mask": self._mask_of_mover()}
        if self.render_mode == "human":
            self.render()

    def _idle_info(self) -> dict[str, Any]:
        return {"action_mask": np.zeros(self._actions, np.int8)}

    def _require_agents(self) -> None:
        if not self.agents:
            raise ResetNeeded("the game is over and every agent has left: call reset()")

    def observe(self, agent: str) -> Any:
        """Return this agent's `{"observation", "action_mask"}`, or with `flat` the bare array."""
        observation, mask = self._arrays(self._seat_of(agent))
        return observation if self.flat else {"observation": observation, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Return the current agent's observation, reward, termination, truncation and info."""
        self._require_agents()
        return super().last(observe)

    def render(self) -> str | np.ndarray | None:
        """Show the table as `render_mode` says, with nothing hidden."""
        if self.render_mode is None:
            modes = ", ".join(RENDER_MODES)
            warnings.warn(f"render() needs a render_mode, one of {modes}", stacklevel=2)
            return None
        from chicago_env.rendering import render

        return render(self.render_mode, self._views_to_render())

    def _views_to_render(self) -> list[Any]:
        return [self.view(agent) for agent in self.possible_agents]

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""

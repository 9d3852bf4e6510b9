"""The card game as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.layout import BOUND, OBSERVATION_SIZE, OBSERVATION_VERSION, checked_version
from chicago_env.cards.observation import write_row
from chicago_env.cards.rewards import REWARDS, collect_rewards
from chicago_env.cards.rules import RulesLike, as_rules
from chicago_env.cards.start import checked_players, new_game
from chicago_env.cards.state import ACTIONS, KNOWLEDGE, NOBODY
from chicago_env.cards.view import View, view_of
from chicago_env.chance import game_key, root_key
from chicago_env.checks import flag, one_of
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import scratch_record

_ILLEGAL = -2


@compiled
def _step(games: np.ndarray, action: int, by_points: bool, rewards: np.ndarray) -> tuple[int, bool]:
    """The seat to move next, and whether any reward was earned."""
    game = games[0]
    if not core.is_legal(game, action):
        return _ILLEGAL, False
    core.step(game, action)
    return game.public.turn + 0, collect_rewards(game, by_points, rewards, 0)


@compiled
def _observe(games: np.ndarray, seat: int, observation: np.ndarray, mask: np.ndarray) -> None:
    know = scratch_record(KNOWLEDGE)
    copy_knowledge(games[0], seat, know)
    write_row(know, observation, mask, 0)


class CardsEnv(AECEnv):
    """One game of Chicago for 2 to 4 players."""

    metadata = {"name": "chicago_cards_v0", "render_modes": [], "is_parallelizable": False}  # noqa: RUF012

    def __init__(
        self,
        players: int = 2,
        rules: RulesLike = None,
        *,
        reward: str = "win",
        flat: bool = False,
        observation_version: int = OBSERVATION_VERSION,
    ) -> None:
        self.players = checked_players(players)
        self.rules = as_rules(rules)
        self.observation_version = checked_version(observation_version)
        self._by_points = one_of("reward", reward, REWARDS) == "points"
        self._flat = flag("flat", flat)
        self.possible_agents = [f"player_{seat}" for seat in range(self.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: self._new_space() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self._root, self._episode = root_key(None, "deals"), 0
        self._earned = np.zeros((1, self.players))

    def _new_space(self) -> spaces.Space:
        array = spaces.Box(-BOUND, BOUND, (OBSERVATION_SIZE,), np.float32)
        mask = spaces.Box(0, 1, (ACTIONS,), np.int8)
        return array if self._flat else spaces.Dict(observation=array, action_mask=mask)

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        root = self._root if seed is None else root_key(seed, "deals")
        episode = self._episode if seed is None else 0
        start = {name: (options or {}).get(name) for name in ("dealer", "scores", "deck")}
        self._games = new_game(self.rules, self.players, game_key(root, 0, episode), **start)
        self._root, self._episode = root, episode + 1
        self.agents = self.possible_agents.copy()
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        collect_rewards(self._games[0], self._by_points, self._earned, 0)
        self._pay()
        self._pass_turn(int(self._games["public"]["turn"][0]))

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if not (type(action) in (int, np.int64) and 0 <= action < ACTIONS):
            action = self.view(agent).action(action)
        turn, earned = _step(self._games, action, self._by_points, self._earned)
        if turn == _ILLEGAL:
            self.view(agent).action(action)
        self._cumulative_rewards[agent] = 0.0
        if earned:
            self._pay()
        else:
            self.rewards = dict.fromkeys(self.agents, 0.0)
        self._pass_turn(turn)

    def _pay(self) -> None:
        self.rewards = dict(zip(self.agents, self._earned[0].tolist(), strict=True))
        self._accumulate_rewards()

    def _pass_turn(self, turn: int) -> None:
        if turn == NOBODY:
            won = bool(self._games["public"]["winner"][0] != NOBODY)
            self.terminations = dict.fromkeys(self.agents, won)
            self.truncations = dict.fromkeys(self.agents, not won)
        self.agent_selection = self.agents[max(turn, 0)]
        if self._flat:
            self.infos = {a: {"action_mask": self._arrays(a)[1]} for a in self.agents}

    def _arrays(self, agent: str) -> tuple[np.ndarray, np.ndarray]:
        observation, mask = np.empty(OBSERVATION_SIZE, np.float32), np.empty(ACTIONS, np.int8)
        _observe(self._games, self._seats[agent], observation, mask)
        return observation, mask

    def observe(self, agent: str) -> Any:
        observation, mask = self._arrays(agent)
        return observation if self._flat else {"observation": observation, "action_mask": mask}

    def view(self, agent: str) -> View:
        """An immutable snapshot of all that this agent's seat knows."""
        return view_of(self._games, 0, self._seats[agent], self.rules)


cards_env = CardsEnv

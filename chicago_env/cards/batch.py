"""Many card games, stepped together in compiled code."""

from typing import Any, NamedTuple

import numpy as np

from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.layout import OBSERVATION_SIZE, OBSERVATION_VERSION, checked_version
from chicago_env.cards.observation import write_row
from chicago_env.cards.rewards import REWARDS, collect_rewards
from chicago_env.cards.rules import RulesLike, as_rules, rules_record
from chicago_env.cards.start import checked_players
from chicago_env.cards.state import ACTIONS, GAME, GAME_OVER, KNOWLEDGE, NOBODY
from chicago_env.cards.view import View, view_of
from chicago_env.chance import game_key, root_key
from chicago_env.checks import one_of, whole_number
from chicago_env.jit import Record, compiled, inlined
from chicago_env.jit.intrinsics import scratch_record


class Step(NamedTuple):
    """Arrays with a row for each game: the next decision, and what the last actions brought."""

    observation: np.ndarray
    action_mask: np.ndarray
    seat: np.ndarray
    phase: np.ndarray  # 0 discard, 1 call, 2 trick
    rewards: np.ndarray
    done: np.ndarray
    truncated: np.ndarray
    final_scores: np.ndarray


def empty_step(games: int, players: int) -> Step:
    return Step(
        observation=np.empty((games, OBSERVATION_SIZE), np.float32),
        action_mask=np.empty((games, ACTIONS), np.int8),
        seat=np.empty(games, np.int64),
        phase=np.empty(games, np.int64),
        rewards=np.zeros((games, players), np.float32),
        done=np.zeros(games, np.bool_),
        truncated=np.zeros(games, np.bool_),
        final_scores=np.zeros((games, players), np.int64),
    )


@compiled
def _next_game(game: Record, rules: Record, players: int, root: int, row: int, episode: int) -> int:
    """Start a row's next game that has a decision in it, and count the episodes used."""
    while True:
        core.set_up(game, rules, players, game_key(root, row, episode))
        core.deal(game)
        episode += 1
        if game.public.phase != GAME_OVER:
            return episode


@inlined
def _show(game: Record, row: int, out: Step) -> None:
    know = scratch_record(KNOWLEDGE)
    copy_knowledge(game, game.public.turn, know)
    write_row(know, out.observation, out.action_mask, row)
    out.seat[row], out.phase[row] = game.public.turn, game.public.phase


@compiled
def _reset(
    games: np.ndarray, episodes: np.ndarray, rules: Record, players: int, root: int, out: Step
) -> None:
    for row in range(len(games)):
        episodes[row] = _next_game(games[row], rules, players, root, row, episodes[row])
        _show(games[row], row, out)


@compiled
def _step(
    games: np.ndarray,
    episodes: np.ndarray,
    rules: Record,
    root: int,
    by_points: bool,
    actions: np.ndarray,
    out: Step,
) -> int:
    """The first row with an illegal action, in which case no game is touched; else NOBODY."""
    for row in range(len(games)):
        if not core.is_legal(games[row], actions[row]):
            return row
    for row in range(len(games)):
        game = games[row]
        core.step(game, actions[row])
        collect_rewards(game, by_points, out.rewards, row)
        if game.public.phase == GAME_OVER:
            players = game.public.players + 0
            out.done[row], out.truncated[row] = True, game.public.winner == NOBODY
            for seat in range(players):
                out.final_scores[row, seat] = game.public.scores[seat]
            episodes[row] = _next_game(game, rules, players, root, row, episodes[row])
        _show(game, row, out)
    return NOBODY


class BatchEnv:
    """Many card games, each taking one action a step. A finished game starts again by itself."""

    def __init__(
        self,
        games: int = 1024,
        players: int = 2,
        rules: RulesLike = None,
        *,
        seed: int | None = None,
        reward: str = "win",
        observation_version: int = OBSERVATION_VERSION,
    ) -> None:
        self.games = whole_number("games", games, 1)
        self.players = checked_players(players)
        self.rules = as_rules(rules)
        self.observation_version = checked_version(observation_version)
        self._by_points = one_of("reward", reward, REWARDS) == "points"
        self._root = root_key(seed, "deals")
        self._games = np.zeros(self.games, GAME)
        self._episodes = np.zeros(self.games, np.int64)

    def reset(self, seed: int | None = None) -> Step:
        if seed is not None:
            self._root = root_key(seed, "deals")
            self._episodes[:] = 0
        out = empty_step(self.games, self.players)
        _reset(self._games, self._episodes, rules_record(self.rules), self.players, self._root, out)
        return out

    def step(self, actions: Any) -> Step:
        if not self._episodes[0]:
            raise RuntimeError("call reset() before step()")
        actions = np.asarray(actions)
        if actions.shape != (self.games,) or actions.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be {self.games} whole numbers, one a game, "
                f"not {actions.dtype} values of shape {actions.shape}"
            )
        out = empty_step(self.games, self.players)
        numbers = np.require(actions, np.int64, "CW")
        rules = rules_record(self.rules)
        row = _step(self._games, self._episodes, rules, self._root, self._by_points, numbers, out)
        if row != NOBODY:
            try:
                self.view(row).action(actions[row])
            except ValueError as error:
                raise ValueError(f"game {row}: {error}") from None
        return out

    def view(self, game: int) -> View:
        """The view of the seat to move in one of the games."""
        row = whole_number("game", game, 0, self.games - 1)
        return view_of(self._games, row, self._games["public"]["turn"][row], self.rules)

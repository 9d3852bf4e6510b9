"""A learner's rewards. Each is the change in some measure of how its game stands."""

import numpy as np

from chicago_agents.estimates.winning import refuse_rounds, win_chance, win_model
from chicago_env.cards.rewards import lead_of
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import NOBODY
from chicago_env.checks import one_of
from chicago_env.jit import Struct, compiled

REWARDS = ("win", "points", "lead", "chance")


@compiled
def _chances(model: Struct, games: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
    chances = np.empty(len(rows))
    for index in range(len(rows)):
        chances[index] = win_chance(model, games[rows[index]].public, seats[index])
    return chances


@compiled
def _leads(games: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
    leads = np.empty(len(rows))
    for index in range(len(rows)):
        public = games[rows[index]].public
        leads[index] = lead_of(public, public.scores, seats[index])
    return leads


class Standing:
    """The measure behind one of `REWARDS`. It is 0 before a game starts."""

    def __init__(self, reward: str, rules: Rules, players: int) -> None:
        self._reward, self._rules, self._players = one_of("reward", reward, REWARDS), rules, players
        self._in_points = self._reward in ("points", "lead")
        if self._reward == "chance":
            refuse_rounds(rules)

    def __call__(self, games: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """For `seats[i]` at `games[rows[i]]`."""
        players = self._players
        if self._in_points:
            if self._reward == "lead":
                return _leads(games, rows, seats)
            return games["public"]["scores"][rows, seats]
        if self._reward == "chance":
            winning = win_model(self._rules, players, lowest_terms=False)
            chances = _chances(winning, games, rows, seats)
        else:
            winners = games["public"]["winner"][rows]
            chances = np.where(winners == NOBODY, 1 / players, winners == seats)
        return (players * chances - 1) / (players - 1)

    def forfeited(self, standing: np.ndarray) -> np.ndarray:
        """The measure after an illegal action: a lost game, or a whole target's worth of points."""
        if self._in_points:
            return standing - self._rules.target
        return np.full_like(standing, -1 / (self._players - 1))

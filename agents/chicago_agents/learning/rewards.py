"""A learner's rewards. Each is the change in some measure of how its game stands."""

import numpy as np

from chicago_agents.learning.chances import winning_chances
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ALWAYS, NOBODY
from chicago_env.checks import one_of

REWARDS = ("win", "points", "lead", "chance")


class Standing:
    """The measure behind one of `REWARDS`. It is 0 before a game starts."""

    def __init__(self, reward: str, rules: Rules, players: int) -> None:
        self.reward, self._players = one_of("reward", reward, REWARDS), players
        self._target = rules.target
        self._chances = winning_chances(rules, players) if self.reward == "chance" else None

    def __call__(self, publics: np.ndarray, seats: np.ndarray) -> np.ndarray:
        own = np.arange(len(seats)), seats
        if self.reward in ("points", "lead"):
            scores = publics["scores"][:, : self._players].copy()
            points = scores[own]
            scores[own] = ALWAYS
            return points - (scores.max(axis=1) if self.reward == "lead" else 0)
        open_chance = 1 / self._players if self._chances is None else self._chances(publics)[own]
        chance = np.where(publics["winner"] == NOBODY, open_chance, publics["winner"] == seats)
        return (self._players * chance - 1) / (self._players - 1)

    def forfeited(self, standing: np.ndarray) -> np.ndarray:
        """The measure after an illegal action: a lost game, or a whole target's worth of points."""
        if self.reward in ("points", "lead"):
            return standing - self._target
        return np.full_like(standing, -1 / (self._players - 1))

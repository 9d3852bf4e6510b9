"""The chance of winning from given scores, fitted to games between copies of `basic`.

Each seat has a rating: a piecewise linear function of its score, plus a term for its place at the
table. The chances are the softmax of the ratings. The fit takes a fraction of a second, so it is
made afresh for any rules.
"""

import functools

import numpy as np

from chicago_agents.arena import loop
from chicago_agents.arena.arena import Arena
from chicago_agents.scripted.basic import Basic
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import MAX_PLAYERS, NOBODY
from chicago_env.chance import root_key, subkeys

_GAMES = 6000
_MAX_ROUNDS = 200
_MAX_STATES = 60_000
_KNOTS = np.array([0, 0.25, 0.5, 0.65, 0.8, 0.88, 0.94, 1])  # as shares of the target
_NEWTON_STEPS = 6


class WinningChances:
    def __init__(self, rules: Rules, players: int) -> None:
        self._rules, self._players = rules, players
        publics, winners = self._play()
        self._weights = _fit(self._features(publics), winners)

    def __call__(self, publics: np.ndarray) -> np.ndarray:
        """By game and seat, the chance of winning were the round to end with these scores."""
        shares, locked, places = self._standing(publics)
        by_score, (by_lock,), by_place = np.split(self._weights, [len(_KNOTS), len(_KNOTS) + 1])
        ratings = np.interp(shares, _KNOTS, by_score) + by_lock * locked + by_place[places]
        # Below zero the first slope goes on, since a failed call can cost more than the score.
        ratings += np.minimum(shares, 0) * (by_score[1] - by_score[0]) / _KNOTS[1]
        return _softmax(ratings)

    def _standing(self, publics: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scores = publics["scores"][:, : self._players]
        locked = scores >= publics["rules"]["no_draw_from"][:, None]
        places = (np.arange(self._players) - publics["dealer"][:, None]) % self._players
        return scores / self._rules.target, locked, places

    def _features(self, publics: np.ndarray) -> np.ndarray:
        shares, locked, places = self._standing(publics)
        hats = [np.interp(shares, _KNOTS, unit) for unit in np.eye(len(_KNOTS))]
        return np.stack([*hats, locked, *(places == place for place in range(MAX_PLAYERS))], -1)

    def _play(self) -> tuple[np.ndarray, np.ndarray]:
        """The table after each round that did not end its game, and who went on to win."""
        arena = Arena([Basic()], _GAMES, self._players, self._rules, stop_after_rounds=True)
        rows = np.arange(_GAMES)
        keys = subkeys(root_key(0, "chances"), rows)
        arena.start(rows, np.zeros((_GAMES, self._players), np.int64), keys, keys)
        publics, seen, games = arena.games["public"], [], []
        for _ in range(_MAX_ROUNDS):
            arena.advance()
            rows = np.flatnonzero(arena.status == loop.ROUND_ENDED)
            seen.append(publics[rows])
            games.append(rows)
            arena.resume(rows)
        if np.mean(publics["winner"] != NOBODY) < 0.1:
            raise ValueError(
                "under these rules too few games have a winner to estimate the chance of "
                "winning; use the reward 'lead' instead"
            )
        winners = publics["winner"][np.concatenate(games)]
        decided = np.flatnonzero(winners != NOBODY)
        decided = decided[:: 1 + len(decided) // _MAX_STATES]
        return np.concatenate(seen)[decided], winners[decided]


def _softmax(ratings: np.ndarray) -> np.ndarray:
    odds = np.exp(ratings - ratings.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _fit(features: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """Multinomial logistic regression, with a slight pull towards zero."""
    size = features.shape[-1]
    weights, flat = np.zeros(size), features.reshape(-1, size)
    observed = features[np.arange(len(winners)), winners].sum(axis=0)
    for _ in range(_NEWTON_STEPS):
        weighted = _softmax(features @ weights)[..., None] * features
        expected = weighted.sum(axis=1)
        curvature = flat.T @ weighted.reshape(-1, size) - expected.T @ expected + np.eye(size)
        weights += np.linalg.solve(curvature, observed - expected.sum(axis=0) - weights)
    # Rounded, so that the last bits of a BLAS library do not reach the rewards.
    return weights.round(3)


winning_chances = functools.lru_cache(maxsize=16)(WinningChances)

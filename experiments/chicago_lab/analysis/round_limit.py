"""Chances of winning where `max_rounds` may stop the game with no winner.

The champion's estimates take it that somebody wins. So games are played to their very end, and a
logistic regression carries their results over to all play-outs.
"""

from collections.abc import Callable

import numpy as np

# The priors' standard deviations, in log odds: for the level, for the weight of the champion's
# estimate, for a seat's score over the range seen, and for each step up in the asker's.
_LEVEL, _ESTIMATE, _SCORE, _STEP = 10.0, 1.0, 3.0, 0.3


def rounds_left(games: np.ndarray) -> int:
    """After the one in progress."""
    public = games[0]["public"]
    return int(public["rules"]["max_rounds"] - public["round"])


def any_truncated(whole_games: np.ndarray) -> bool:
    """Of play-outs that went to the game's end. There a truncation counts as a share of a win."""
    return bool(((whole_games["later"] > 0) & (whole_games["later"] < 1)).any())


def _undecided(outcomes: np.ndarray) -> np.ndarray:
    return ~(outcomes["wins"] | outcomes["loses"])


def no_later_win(outcomes: np.ndarray) -> None:
    outcomes["chance"] = outcomes["wins"]


def limit_corrector(whole_games: np.ndarray, seat: int) -> Callable[[np.ndarray], None]:
    """What replaces the `chance` of outcomes by how often `seat` won from such scores in time."""
    from scipy.optimize import minimize  # slow to import, and seldom needed
    from scipy.special import expit, logit

    checks = whole_games[_undecided(whole_games)]
    won = checks["later"] == 1
    if not won.any():
        return no_later_win
    middle, spread = checks["scores"].mean(axis=0), np.ptp(checks["scores"], axis=0) + 1
    steps = np.unique(checks["scores"][:, seat])[1:]

    def features_of(outcomes: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [
                np.full(len(outcomes), _LEVEL),
                _ESTIMATE * logit(outcomes["chance"].clip(1e-4, 1 - 1e-4)),
                _SCORE * (outcomes["scores"] - middle) / spread,
                _STEP * (outcomes["scores"][:, [seat]] >= steps),
            ]
        )

    features, rows = np.unique(features_of(checks), axis=0, return_inverse=True)
    games, wins = np.bincount(rows.ravel()), np.bincount(rows.ravel(), won)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = features @ weights
        value = games @ np.logaddexp(0, odds) - wins @ odds + weights @ weights / 2
        return value, (games * expit(odds) - wins) @ features + weights

    weights = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x

    def correct(outcomes: np.ndarray) -> None:
        later = expit((features_of(outcomes) * weights).sum(axis=1))
        outcomes["chance"] = np.where(_undecided(outcomes), later, outcomes["wins"])

    return correct

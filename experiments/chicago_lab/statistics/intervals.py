"""95% intervals in which all the games of one deal count as a single sample."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Z95 = 1.959963984540054


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None


def _unseen_spread(games_per_deal: float) -> float:
    """Squares added to those observed, for deals of a kind too rare to have come up yet."""
    return Z95**2 / (2 * games_per_deal)


def rate_bounds(
    rate: float, squares: float, deals: int, games_per_deal: float = 2
) -> tuple[float, float]:
    """The Agresti-Coull interval, for as many single games as would be equally precise.

    `squares` is the sum of the squared deviations of the deals' own rates from `rate`. When every
    deal went one way, each counts as one game; so does each when a deal is one game.
    """
    if deals == 0:
        return 0.0, 1.0
    unseen = _unseen_spread(games_per_deal)
    worth = deals * (deals * rate * (1 - rate) + unseen) / (max(squares, 0.0) + unseen)
    padded = worth + Z95**2
    centre = (worth * rate + Z95**2 / 2) / padded
    half = Z95 * math.sqrt(centre * (1 - centre) / padded)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))


def _samples(values: ArrayLike) -> np.ndarray:
    samples = np.asarray(values, float)
    if samples.ndim != 1 or not len(samples) or not np.isfinite(samples).all():
        raise ValueError("an interval needs a list of one or more finite numbers")
    return samples


def rate_interval(rates: ArrayLike, games_per_deal: float = 2) -> Estimate:
    """The mean of the deals' win rates."""
    samples = _samples(rates)
    if samples.min() < 0 or samples.max() > 1:
        raise ValueError("win rates must lie between 0 and 1")
    rate = float(samples.mean())
    squares = float(((samples - rate) ** 2).sum())
    return Estimate(rate, *rate_bounds(rate, squares, len(samples), games_per_deal))


def difference_bounds(difference: float, squares: float, deals: int) -> tuple[float, float]:
    """For a difference of two rates. `squares` is of the deals' own differences."""
    # Halving the difference maps it to a rate, and quarters its squares.
    low, high = rate_bounds((difference + 1) / 2, squares / 4, deals, games_per_deal=8)
    return 2 * low - 1, 2 * high - 1


def student(samples: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(samples - 1, 0.975))


def mean_interval(values: ArrayLike) -> Estimate:
    """Student's interval, as across training seeds. One value has none."""
    samples = _samples(values)
    mean = float(samples.mean())
    if len(samples) == 1:
        return Estimate(mean, None, None)
    half = student(len(samples)) * float(samples.std(ddof=1)) / math.sqrt(len(samples))
    return Estimate(mean, mean - half, mean + half)


class Stakes(NamedTuple):
    """The size of a large award in a game played for points, and a bound on any return."""

    award: float
    most: float


def points_bounds(
    mean: float, squares: float, deals: int, games_per_deal: float, stakes: Stakes
) -> tuple[float, float]:
    """Student's interval for a mean return. `squares` is as for `rate_bounds`."""
    if deals < 2:
        return -stakes.most, stakes.most
    unseen = _unseen_spread(games_per_deal) * stakes.award**2
    half = student(deals) * math.sqrt((max(squares, 0.0) + unseen) / (deals * (deals - 1)))
    return max(-stakes.most, mean - half), min(stakes.most, mean + half)


def points_interval(returns: ArrayLike, games_per_deal: float, stakes: Stakes) -> Estimate:
    """The mean of the deals' returns."""
    samples = _samples(returns)
    mean = float(samples.mean())
    squares = float(((samples - mean) ** 2).sum())
    return Estimate(mean, *points_bounds(mean, squares, len(samples), games_per_deal, stakes))


def rounded(values: Sequence[Any] | np.ndarray) -> list[float]:
    """Without the last bits, in which machines may differ."""
    return (np.round(np.array(values, float), 8) + 0.0).tolist()

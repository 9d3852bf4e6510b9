"""95% intervals for a mean over several runs, which count the luck of both seeds and deals."""

import math
from collections.abc import Sequence

import numpy as np

from chicago_lab.statistics.intervals import Z95, Estimate, mean_interval

Limits = tuple[float, float]


def pooled(estimates: Sequence[Sequence[float]]) -> Estimate:
    """The mean of estimates that each had deals of their own, so that margins add in quadrature."""
    values, lows, highs = np.array(estimates, float).T
    mean = float(values.mean())
    below, above = (math.hypot(*(side - values)) / len(values) for side in (lows, highs))
    return Estimate(mean, mean - below, mean + above)


def _widened(
    over_deals: Estimate, by_seed: np.ndarray, counted_twice: float, limits: Limits
) -> Estimate:
    """Add Student's margin across the seeds, less the square of what both margins hold."""
    mean, _, high = mean_interval(by_seed)
    seeds = 0.0 if high is None else math.sqrt(max((high - mean) ** 2 - counted_twice, 0.0))
    value, *bounds = np.array(over_deals, float)
    below, above = (math.hypot(bound - value, seeds) for bound in bounds)
    return Estimate(mean, max(limits[0], mean - below), min(limits[1], mean + above))


def on_shared_deals(table: np.ndarray, over_deals: Estimate, limits: Limits) -> Estimate:
    """From results by seed and deal, and the interval of the deals' means over the seeds.

    The seeds' spread misses the luck that they shared, and the deals' spread misses the seeds'.
    Both hold the luck of one seed on one deal, which a two-way analysis of variance measures.
    """
    seeds, deals = table.shape
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    noise = float((residuals**2).sum()) / max((seeds - 1) * (deals - 1), 1)
    return _widened(over_deals, table.mean(axis=1), Z95**2 * noise / table.size, limits)


def on_own_deals(estimates: Sequence[Sequence[float]], limits: Limits) -> Estimate:
    """From each seed's own interval. The seeds' spread then holds all the deals' luck already."""
    over_deals = pooled(estimates)
    value, low, high = np.array(over_deals, float)
    counted_twice = max(value - low, high - value) ** 2
    return _widened(over_deals, np.array(estimates, float)[:, 0], counted_twice, limits)

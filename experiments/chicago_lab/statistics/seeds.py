"""95% intervals for a mean over several runs, which count the luck of both seeds and deals."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from chicago_lab.statistics.intervals import Z95, Estimate, student

Limits = tuple[float, float]

# How far a rare outcome of training is taken to lie from the others, in standard deviations of one
# deal's result. That is about 2 percentage points of a win rate.
_UNSEEN_GAP = 1 / 15


class Sample(NamedTuple):
    """One run's result on each of its deals. Runs with one `deal_seed` had the same deals."""

    seed: int | None  # of its training, if there was any
    deal_seed: int
    by_deal: np.ndarray


# The runs of each variant, and its weight: 1 for a plain mean, or 1 and -1 for a difference.
Contrast = Sequence[tuple[float, Sequence[Sample]]]


class Spread(NamedTuple):
    """A weighted sum of variants' means, and how far it varies with the deals and the seeds."""

    value: float
    deals: int
    squares: float  # as for `rate_bounds`
    seeds: int  # 1 if their luck cannot be measured
    seed_variance: float
    counted_twice: float  # the variance of one seed's luck on one deal, which both of those hold


class _Clusters:
    """Deviations that add up before they are squared, since they share one seed or deal."""

    def __init__(self) -> None:
        self._sums: dict[Any, np.ndarray] = {}

    def add(self, key: Any, deviations: np.ndarray) -> None:
        self._sums[key] = _padded_sum([self._sums.get(key, np.zeros(0)), deviations])

    def __len__(self) -> int:
        return sum(map(len, self._sums.values()))

    def variance(self) -> float:
        return sum(float((sums**2).sum()) for sums in self._sums.values())


def _padded_sum(arrays: Sequence[np.ndarray]) -> np.ndarray:
    total = np.zeros(max(map(len, arrays)))
    for array in arrays:
        total[: len(array)] += array
    return total


def spread_of(contrast: Contrast) -> Spread:
    """By two-way clustering (Cameron, Gelbach and Miller, 2011).

    Runs that share a seed or deals are thereby paired, in one variant and across them.
    """
    value, counts, by_deal, by_seed, by_both = 0.0, [], _Clusters(), _Clusters(), _Clusters()
    for weight, runs in contrast:
        means = np.array([run.by_deal.mean() for run in runs])
        value += weight * float(means.mean())
        trained = runs[0].seed is not None and len(runs) > 1
        counts += [len(runs)] * trained
        on_like_deals = defaultdict(list)
        for run, mean in zip(runs, means, strict=True):
            centred = run.by_deal - (mean if trained else means.mean())
            deviations = weight * centred / (len(runs) * len(centred))
            by_deal.add(run.deal_seed, deviations)
            if trained:
                gap = weight * (mean - means.mean()) / math.sqrt(len(runs) * (len(runs) - 1))
                by_seed.add(run.seed, np.array([gap]))
                on_like_deals[run.deal_seed].append((run.seed, deviations))
        for deal_seed, alike in on_like_deals.items():
            # What a deal did to all of these runs does not set them apart.
            others = len(alike) - 1
            common = _padded_sum([own for _, own in alike]) / len(alike) * bool(others)
            for seed, own in alike:
                scale = math.sqrt(len(alike) / max(others, 1))
                by_both.add((seed, deal_seed), scale * _padded_sum([own, -common]))
    squares = by_deal.variance() * len(by_deal) ** 2
    seeds = min(counts, default=1)
    return Spread(value, len(by_deal), squares, seeds, by_seed.variance(), by_both.variance())


def _seeds_margin(spread: Spread) -> float:
    """Student's, but no less than an outcome of training that none of the seeds had would need."""
    if spread.seeds == 1:
        return 0.0
    squared = student(spread.seeds) ** 2 * spread.seed_variance - Z95**2 * spread.counted_twice
    # By the rule of three, such an outcome may be as common as 3 in so many seeds.
    unseen = 3 / spread.seeds * _UNSEEN_GAP * math.sqrt(spread.squares / spread.deals)
    return math.sqrt(max(squared, unseen**2))


def across_seeds(spread: Spread, over_deals: Sequence[float], limits: Limits) -> Estimate:
    """Widen the bounds that cover the luck of the deals, to cover that of the seeds too."""
    value, margin = spread.value, _seeds_margin(spread)
    below, above = (math.hypot(bound - value, margin) for bound in over_deals)
    return Estimate(value, max(limits[0], value - below), min(limits[1], value + above))


def pooled(estimates: Sequence[Sequence[float]]) -> Estimate:
    """The mean of estimates that each had deals of their own, so that margins add in quadrature."""
    values, lows, highs = np.array(estimates, float).T
    mean = float(values.mean())
    below, above = (math.hypot(*(side - values)) / len(values) for side in (lows, highs))
    return Estimate(mean, mean - below, mean + above)


def on_own_deals(estimates: Sequence[Sequence[float]], deals: int, limits: Limits) -> Estimate:
    """From each seed's value and bounds on so many deals, whose own results were not kept."""
    (mean, low, high), seeds = np.array(pooled(estimates), float).tolist(), len(estimates)
    variance = float(np.var([own[0] for own in estimates])) / max(seeds - 1, 1)
    luck, total = (max(mean - low, high - mean) / Z95) ** 2, deals * seeds
    spread = Spread(mean, total, luck * total**2, seeds, variance, luck)
    return across_seeds(spread, (low, high), limits)

"""Intervals over seeds and deals, on made-up sweeps whose truth is known."""

import numpy as np
import pytest

from chicago_lab.statistics.intervals import (
    difference_bounds,
    mean_interval,
    rate_bounds,
    rate_interval,
)
from chicago_lab.statistics.seeds import Sample, across_seeds, on_own_deals, spread_of


def interval_of(table, deal_seeds=None):
    deal_seeds = [0] * len(table) if deal_seeds is None else deal_seeds
    spread = spread_of([(1, list(map(Sample, range(len(table)), deal_seeds, table)))])
    return across_seeds(spread, rate_bounds(spread.value, spread.squares, spread.deals), (0, 1))


@pytest.mark.parametrize(
    ("seeds", "deals", "between_seeds", "shared_luck"),
    [
        (2, 50, 0.2, 0.5),
        (3, 400, 0.2, 0.5),
        (5, 200, 0, 0.95),
        (10, 200, 0, 0),
        (5, 200, 0.05, 0.5),
    ],
)
def test_coverage_whichever_luck_matters_most(seeds, deals, between_seeds, shared_luck):
    """A policy wins if its skill beats a number that is the deal's own, or else the game's."""
    chance, covered = np.random.default_rng(0), []
    for _ in range(600):
        skill = 0.4 + between_seeds * (chance.beta(4, 4, (seeds, 1, 1)) - 0.5)
        own, shared = chance.random((seeds, deals, 2)), chance.random((deals, 2))
        luck = np.where(chance.random(own.shape) < shared_luck, shared, own)
        _, low, high = interval_of((luck < skill).mean(axis=2))
        covered.append(low <= 0.4 <= high)
    assert 0.93 <= np.mean(covered) <= 0.99


def test_seeds_that_tie_keep_the_luck_of_their_deals():
    deals = np.array([0.5] * 2 + [0] * 48)
    assert interval_of(np.array([deals] * 3)) == pytest.approx(rate_interval(deals), abs=0.003)
    assert on_own_deals([[0.5, 0.4, 0.6]] * 4, 50, (0, 1)) == pytest.approx(
        (0.5, 0.45, 0.55), abs=0.004
    )


def test_seeds_far_apart_get_students_interval_within_the_limits():
    rates = [0.4, 0.5, 0.6]
    assert on_own_deals([[r, r - 0.01, r + 0.01] for r in rates], 5000, (0, 1)) == pytest.approx(
        mean_interval(rates)
    )
    assert interval_of(np.array([[0.0] * 50, [0.5] * 50])) == (0.25, 0, 1)


def test_five_seeds_allow_for_an_outcome_of_training_that_none_of_them_had(monkeypatch):
    """Most seeds stay on a plateau, and a third get further. Student's margin alone misses that."""

    def coverage():
        rng, covered = np.random.default_rng(0), []
        for _ in range(400):
            skill = 0.47 + (rng.random((5, 1)) < 1 / 3) * rng.uniform(0.01, 0.05, (5, 1))
            _, low, high = interval_of(skill + rng.uniform(-0.45, 0.45, 5000))
            covered.append(low <= 0.48 <= high)
        return np.mean(covered)

    assert coverage() >= 0.93
    monkeypatch.setattr("chicago_lab.statistics.seeds._UNSEEN_GAP", 0)
    assert coverage() < 0.92


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([(0, 0, 300), (1, 0, 300), (2, 0, 300)], [(0, 0, 100), (1, 0, 100), (2, 0, 100)]),
        ([(0, 0, 200), (1, 1, 200), (2, 2, 200)], [(3, 3, 200), (4, 4, 200), (5, 5, 200)]),
        (
            [(0, 0, 200), (1, 0, 200), (2, 0, 200), (7, 7, 200)],
            [(0, 0, 200), (1, 1, 200), (2, 2, 200)],
        ),
    ],
    ids=["unequal games", "nothing shared", "a mixture"],
)
def test_a_difference_is_covered_whichever_seeds_and_deals_the_runs_share(first, second):
    """Each run is a training seed, a deal seed and a number of deals."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        by_seed, by_deal = rng.normal(0, 0.01, 8), rng.random((8, 300))
        contrast = []
        for weight, skill, runs in ((1, 0.5, first), (-1, 0.4, second)):
            samples = []
            for seed, deal_seed, deals in runs:
                luck = np.where(
                    rng.random(deals) < 0.6, by_deal[deal_seed, :deals], rng.random(deals)
                )
                won = luck < skill + by_seed[seed] + rng.normal(0, 0.02)
                samples.append(Sample(seed, deal_seed, won.astype(float)))
            contrast.append((weight, samples))
        spread = spread_of(contrast)
        bounds = difference_bounds(spread.value, spread.squares, spread.deals)
        _, low, high = across_seeds(spread, bounds, (-1, 1))
        covered.append(low <= 0.1 <= high)
    assert 0.93 <= np.mean(covered) < 1

"""Intervals over seeds and deals, on made-up sweeps whose truth is known."""

import numpy as np
import pytest

from chicago_lab.statistics.intervals import mean_interval, rate_interval
from chicago_lab.statistics.seeds import on_own_deals, on_shared_deals


def interval_of(table):
    return on_shared_deals(table, rate_interval(table.mean(axis=0)), (0, 1))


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
    assert interval_of(np.array([deals] * 3)) == pytest.approx(rate_interval(deals))
    assert on_own_deals([[0.5, 0.4, 0.6]] * 4, (0, 1)) == pytest.approx((0.5, 0.45, 0.55))


def test_seeds_far_apart_get_students_interval_within_the_limits():
    rates = [0.4, 0.5, 0.6]
    assert on_own_deals([[r, r - 0.01, r + 0.01] for r in rates], (0, 1)) == pytest.approx(
        mean_interval(rates)
    )
    assert interval_of(np.array([[0.0] * 50, [0.5] * 50])) == (0.25, 0, 1)

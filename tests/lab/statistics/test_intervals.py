"""Intervals, against known values and exact coverage."""

import numpy as np
import pytest
from scipy import stats

from chicago_lab.statistics.intervals import (
    difference_bounds,
    mean_interval,
    rate_bounds,
    rate_interval,
)


def test_single_games_get_the_agresti_coull_interval():
    # 60 of 100: the centre is 61.92 / 103.84, and the half-width 1.96 standard errors of that.
    assert rate_interval([1] * 60 + [0] * 40) == pytest.approx((0.6, 0.50193, 0.69067), abs=1e-5)


@pytest.mark.parametrize("deals", [1, 5, 100])
def test_a_clean_sweep_is_not_certainty(deals):
    won, lost = rate_interval([1] * deals), rate_interval([0] * deals)
    assert (won.high, lost.low) == (1, 0)
    assert won.low == pytest.approx(1 - lost.high)
    assert won.low**deals < 0.17  # at the bound, such a sweep would be a surprise
    assert won.low > 1 - 5 / deals


def test_deals_that_all_split_leave_room_for_rare_ones_that_do_not():
    _, low, high = rate_interval([0.5] * 100)
    assert 0.47 < low < 0.485
    assert 0.515 < high < 0.53


@pytest.mark.parametrize("deals", [2, 5, 10, 30, 100])
@pytest.mark.parametrize(
    "chances",
    [(0.25, 0.5, 0.25), (0.05, 0.6, 0.35), (0, 0.95, 0.05), (0.96, 0.04, 0), (0.9, 0, 0.1)],
)
def test_exact_coverage_of_duplicate_pairs(deals, chances):
    """A deal is lost twice, split or won twice. Every way for the deals to fall is weighed."""
    truth = chances[1] / 2 + chances[2]
    counts = np.array(
        [(deals - s - w, s, w) for s in range(deals + 1) for w in range(deals + 1 - s)]
    )
    covered = []
    for _, split, won in counts:
        rate = (split / 2 + won) / deals
        low, high = rate_bounds(rate, split / 4 + won - deals * rate**2, deals)
        covered.append(low <= truth <= high)
    assert stats.multinomial.pmf(counts[covered], deals, chances).sum() > 0.91


def test_pairing_cancels_shared_luck():
    chance = np.random.default_rng(0)
    luck = chance.integers(0, 2, 4000) / 2
    better = luck + (chance.random(4000) < 0.1) / 2
    leads = better - luck
    low, high = difference_bounds(leads.mean(), leads.var() * len(leads), len(leads))
    error = stats.sem(leads)
    assert (low + high) / 2 == pytest.approx(leads.mean(), rel=0.01)
    assert (high - low) / 2 == pytest.approx(1.96 * error, rel=0.02)


def test_the_mean_across_seeds_is_students():
    values = [0.61, 0.66, 0.64]
    expected = stats.t.interval(0.95, 2, np.mean(values), stats.sem(values))
    assert mean_interval(values)[1:] == pytest.approx(expected)
    assert mean_interval([0.5]) == (0.5, None, None)


@pytest.mark.parametrize("rates", [[], [np.nan], [1.5], [[0.5]]])
def test_bad_samples_are_refused(rates):
    with pytest.raises(ValueError, match=r"finite numbers|between 0 and 1"):
        rate_interval(rates)

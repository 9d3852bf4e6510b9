"""The sequential test keeps its error rates, however often it is read."""

from collections import Counter

import numpy as np
import pytest

from chicago_lab.statistics.sequential import VERDICTS, SequentialTest

TEST = SequentialTest(np.array([-1.0, 0.0, 1.0]), alpha=0.1, beta=0.1, margin=0.15)


def trials(chances, count=200):
    """The counts at which each of many tests stopped."""
    chance = np.random.default_rng(1)
    for _ in range(count):
        counts, stop = np.zeros(3, int), None
        while stop is None:
            outcomes = chance.choice(3, 300, p=chances)
            stop = TEST.first_settled(counts, outcomes)
            counts += np.bincount(outcomes[:stop], minlength=3)
        yield counts


def verdicts(chances):
    return Counter(VERDICTS[index] for index in TEST.verdicts(np.array(list(trials(chances)))))


def test_equal_players_are_seldom_told_apart():
    assert verdicts([0.25, 0.5, 0.25])["equal"] >= 200 * (1 - TEST.alpha)


@pytest.mark.parametrize(
    ("chances", "better"), [([0.2, 0.45, 0.35], "first"), ([0.15, 0.85, 0], "second")]
)
def test_a_lead_of_the_margin_is_found(chances, better):
    assert verdicts(chances)[better] >= 200 * (1 - TEST.beta)


def test_the_interval_holds_at_the_stop():
    bounds = [TEST.bounds(counts) for counts in trials([0.2, 0.5, 0.3], 60)]
    assert np.mean([low <= 0.1 <= high for low, high in bounds]) >= 0.95
    assert np.mean([high - low for low, high in bounds]) < 0.4

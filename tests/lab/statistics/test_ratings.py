"""Bradley-Terry ratings."""

import numpy as np
import pytest

from chicago_lab.statistics.ratings import ELO, bradley_terry


def rate(by_deal, anchor=None):
    flat = by_deal.reshape(len(by_deal), -1)
    met = ~np.eye(by_deal.shape[1], dtype=bool)
    return bradley_terry(by_deal.sum(axis=0), flat.T @ flat, len(by_deal), met, anchor)


def test_three_wins_to_one_is_191_points():
    by_deal = np.array([[[0, 1], [0, 0]]] * 30_000 + [[[0, 0], [1, 0]]] * 10_000)
    ratings, halves = rate(by_deal, anchor=1)
    assert ratings == pytest.approx([400 * np.log10(3), 0], abs=0.01)
    assert halves == pytest.approx([1.96 * ELO / np.sqrt(40_000 * 3 / 16), 0], abs=0.01)


@pytest.mark.parametrize("games", [1, 100, 10**9])
def test_an_agent_that_never_wins_has_a_finite_rating(games):
    ratings, halves = rate(np.triu(np.full((1, 6, 6), games), 1))
    assert np.isfinite([ratings, halves]).all()
    assert (np.diff(ratings) < 0).all()


def test_a_hopeless_agent_does_not_blur_the_others():
    by_deal = np.zeros((2000, 3, 3), int)
    by_deal[::2, 0, 1] = by_deal[1::2, 1, 0] = by_deal[:, :2, 2] = 1
    halves = rate(by_deal)[1]
    assert halves[:2] == pytest.approx(rate(by_deal[:, :2, :2])[1], rel=0.02)
    assert halves[2] > 100


def test_intervals_cover_the_truth_although_a_deals_games_go_together():
    chance, truth = np.random.default_rng(0), np.array([0.0, 60, -90, 150])
    odds = 1 / (1 + np.exp((truth - truth[:, None]) / ELO))
    covered = []
    for _ in range(400):
        won = chance.random((150, 1, 1)) < odds  # one draw settles all of a deal's games
        by_deal = np.triu(won, 1) + np.triu(~won, 1).swapaxes(1, 2).astype(int)
        ratings, halves = rate(by_deal, anchor=0)
        covered.append(abs(ratings - truth)[1:] <= halves[1:])
    assert 0.93 < np.mean(covered) < 0.98

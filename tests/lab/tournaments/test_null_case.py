"""Many seeded tournaments whose truth is known. benchmarks/honesty.py runs far more."""

from collections import Counter

import pytest

from chicago_lab import tournament


def coverage(truth, runs, agents, **settings):
    rows = (
        row
        for seed in range(runs)
        for row in tournament(agents, seed=seed, batch_size=1024, **settings)["standings"]
        if row["entrant"] == 0
    )
    return sum(row["ci95"][0] <= truth <= row["ci95"][1] for row in rows) / runs


@pytest.mark.slow
@pytest.mark.parametrize(("players", "games"), [(2, 300), (4, 40)])
def test_dice_intervals_cover_the_fair_share(players, games):
    settings = {"game": "dice", "duplicate": False, "players": players, "games": games}
    assert 0.92 <= coverage(1 / players, 400, ["basic", "random"], **settings) <= 0.985


@pytest.mark.slow
def test_duplicate_intervals_cover_the_win_rate_of_the_card_game():
    agents, rules = ["heuristic", "basic"], {"target": 20}
    truth = tournament(agents, rules=rules, games=60_000, seed=10**6)["standings"][0]["win_rate"]
    assert 0.92 <= coverage(truth, 300, agents, rules=rules, games=200) <= 0.99


@pytest.mark.slow
def test_the_sequential_test_seldom_finds_skill_at_dice():
    test = {"alpha": 0.2, "beta": 0.2, "margin": 0.2}
    settings = {"game": "dice", "duplicate": False, "sequential": test, "batch_size": 512}
    runs = (tournament(["basic", "random"], seed=seed, **settings) for seed in range(120))
    verdicts = Counter(results["sequential"]["verdict"] for results in runs)
    assert 0 < verdicts["first"] + verdicts["second"] <= 0.2 * 120
    assert verdicts["undecided"] == 0

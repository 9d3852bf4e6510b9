import random

import numpy as np
import pytest

import chicago_lab
from chicago_agents import draw_odds, make
from chicago_agents.estimates.draws.classes import FIRST_HAND, classes, set_number
from chicago_agents.estimates.draws.solver import Solver
from chicago_env import Rules, hand_category
from chicago_env.cards.hands import CATEGORIES
from chicago_env.cards.notation import CARDS, mask_of, names_of
from support.positions import dealt, play, to_move

POINTS = dict(zip(CATEGORIES, (0, *Rules().hand_points), strict=True))


@pytest.fixture(scope="module")
def solved():
    solver = Solver()
    points = np.array([POINTS[hand_category(names_of(hand))] for hand in solver.hands], float)
    return solver, points


def row_of(cards):
    return classes().class_of[set_number(mask_of(map(CARDS.index, cards)))] - FIRST_HAND


def test_the_classes_cover_every_hand_once():
    sizes = classes().sizes[FIRST_HAND:]
    assert (np.count_nonzero(sizes), sizes.sum()) == (134_459, 2_598_960)
    assert row_of(["As", "Ks", "7h", "7d", "2h"]) == row_of(["Ac", "Kc", "7d", "7s", "2d"])
    assert row_of(["As", "Ks", "7h", "7d", "2h"]) != row_of(["As", "Ks", "7h", "7d", "2s"])


def test_one_draw_agrees_with_the_exact_odds(solved):
    solver, points = solved
    values = solver.before_draw(solver.table(points))
    for seed in range(30):
        hand = random.Random(seed).sample(CARDS, 5)
        best = max(
            sum(POINTS[name] * chance for name, chance in chances.items())
            for chances in draw_odds(hand).values()
        )
        assert values[row_of(hand)] == pytest.approx(float(best), abs=1e-4)


def test_an_earlier_draw_counts_the_later_ones(solved):
    solver, points = solved
    first, last = solver.solve([points, points])
    hand = ["As", "Ks", "7s", "2s", "9d"]
    drawn = [[*hand[:4], card] for card in CARDS if card not in hand]
    afterwards = points + solver.before_draw(last)
    expected = np.mean([afterwards[row_of(cards)] for cards in drawn])
    assert solver.before_draw(first)[row_of(hand)] == pytest.approx(expected, abs=1e-4)


def test_odds_breaks_a_flush_for_a_draw_to_a_royal_flush_only_if_that_pays():
    hands = ("As Ks Qs Js 2s", "2c 3d 4h 6c 8d")
    bounty = Rules(draws=1, hand_points=(1, 2, 3, 4, 5, 6, 7, 8, 1000))
    assert make("odds").act(to_move(dealt(*hands, rules=bounty))) == "discard 2s"
    assert make("odds").act(play(dealt(*hands), *["keep"] * 4)) == "keep"


def test_odds_values_each_discard_and_takes_the_best():
    view, bot = to_move(dealt("Ah 9s 9d 4c 2h", "2c 3d 4h 6c 8d")), make("odds")
    values = bot.move_values(view)
    assert values.keys() == view.moves.keys()
    assert max(values, key=values.get) == bot.act(view)
    assert values["discard 2h 4c"] > values["discard 9d Ah"] + 1


def test_odds_discards_better_than_heuristic():
    results = chicago_lab.tournament(["odds", "heuristic"], games=20_000, seed=5)
    best = results["standings"][0]
    assert best["agent"] == "odds" and best["ci95"][0] > 0.5

"""Rules with every point and threshold times ten are the same game."""

import dataclasses
import warnings

import numpy as np
import pytest

import chicago_lab
from chicago_agents import make
from chicago_agents.base.units import in_lowest_terms
from chicago_env import Rules, cards_env
from support.positions import play, to_move
from support.runs import tiny_iteration

TIMES_TEN = {
    "target": 520,
    "no_draw_from": 460,
    "hand_points": [10, 20, 30, 40, 50, 60, 70, 80, 520],
    "last_trick_points": 50,
    "chicago_points": 150,
    "chicago_minimum": 150,
}


def results(agent, rules, games=300):
    row = chicago_lab.tournament([agent, "basic"], games=games, seed=3, rules=rules)
    return [(one["agent"], one["moves"], one["calls"]) for one in row["why"]]


def twin_views(count):
    envs, bot = [cards_env(rules=rules) for rules in (None, TIMES_TEN)], make("basic")
    for env in envs:
        env.reset(seed=5)
    for _ in range(count):
        yield (views := [to_move(env) for env in envs])
        move = bot.act(views[0])
        for env in envs:
            play(env, move)


def test_only_a_factor_of_every_value_is_divided_out():
    assert in_lowest_terms(Rules(**TIMES_TEN)) == Rules()
    never = {"no_draw_from": None, "chicago_minimum": None}
    assert in_lowest_terms(Rules(**TIMES_TEN | never)) == Rules(**never)
    assert in_lowest_terms(Rules(**TIMES_TEN | {"deuce_bonus": 15})).target == 104
    for change in ({"no_draw_from": 461}, {"target": 521}, {"rounds": 3}):
        assert in_lowest_terms(rules := Rules(**TIMES_TEN | change)) == rules


@pytest.mark.parametrize("name", ["heuristic", "odds"])
def test_the_scripted_bots_play_alike_and_their_first_versions_keep_their_fault(name):
    first = f"{name}(version=1)"
    assert results(name, None) == results(name, TIMES_TEN)
    assert [row[1:] for row in results(first, None)] == [row[1:] for row in results(name, None)]
    if name == "heuristic":
        assert results(first, None) != results(first, TIMES_TEN)


def test_champion_plays_alike_and_has_no_warning_to_give():
    with warnings.catch_warnings(action="error"):
        assert results("champion", None) == results("champion", TIMES_TEN)


@pytest.mark.slow
def test_search_plays_alike():
    assert results("search(samples=8)", None, 8) == results("search(samples=8)", TIMES_TEN, 8)


@pytest.mark.usefixtures("no_reports")
def test_policy_iteration_learns_the_same_model_which_then_plays_alike(tmp_path):
    for name, rules in {"one": "standard", "ten": TIMES_TEN}.items():
        chicago_lab.run(tiny_iteration(opponents="self") | {"rules": rules}, tmp_path / name)
    one, ten = (make(tmp_path / name).model.tensors for name in ("one", "ten"))
    assert all(np.array_equal(one[name], ten[name]) for name in one)
    model = make(tmp_path / "one")
    with warnings.catch_warnings(action="error"):
        for views in twin_views(40):
            assert model.move_values(views[0]) == model.move_values(views[1])


def test_champion_2_keeps_its_dependence_on_the_unit_and_says_that_the_rules_are_far():
    with pytest.warns(UserWarning, match="far from target=520"):
        assert results("champion(version=2)", None) != results("champion(version=2)", TIMES_TEN)


def test_champion_warns_of_far_rules_and_not_of_near_ones():
    champion, far = make("champion"), Rules(chicago_points=1000, chicago_minimum=None)
    with pytest.warns(UserWarning, match="chicago_points=15, far from chicago_points=1000, so"):
        champion.check_game(far, 2)
    with warnings.catch_warnings(action="error"):
        champion.check_game(dataclasses.replace(Rules(), target=10), 2)

import copy
import pickle

import numpy as np
import pytest

import chicago_lab
from chicago_agents import make
from chicago_agents.estimates.winning import chance_after, win_model
from chicago_env import Rules, dice_env
from chicago_env.cards.view import knowledge_in
from support.positions import dealt, play, positions, to_move

WEAK = "2c 3d 5h 7c 9d"
STRANGE = Rules(
    target=17,
    draws=1,
    no_draw_from=12,
    hand_points=(1, 2, 3, 4, 5, 6, 7, 8, 1000),
    deuce_bonus=4,
    chicago_minimum=None,
    win_at_round_end=True,
    max_rounds=6,
)
LOOKING_AHEAD = ["search", "champion", "champion(samples=64)"]


def at_the_call(hand, scores):
    env = dealt(hand, WEAK, scores=scores)
    while (view := to_move(env)).phase == "discard":
        play(env, "keep")
    assert (view.phase, view.seat) == ("call", 0)
    return view


def test_the_chances_of_winning_add_up_and_know_the_46_rule():
    public = knowledge_in(to_move(dealt("As Ks Qs Js 9h", WEAK, scores=[30, 40])))[0]["public"]

    def chance(points, seat=0):
        return chance_after(win_model(Rules(), 2), public, seat, 0, points)

    assert chance(0) + chance(0, seat=1) == pytest.approx(1)
    assert chance(-15) < chance(0) < 0.5 < chance(15) < chance(22) == 1
    assert chance(16) < chance(15) - 0.1


@pytest.mark.slow
@pytest.mark.parametrize("name", LOOKING_AHEAD)
def test_it_calls_with_a_sure_thing_and_not_with_a_weak_hand(name):
    assert make(name, seed=0).act(at_the_call("As Ks Qs Js Ah", [20, 20])) == "chicago"
    assert make(name, seed=0).act(at_the_call("Ts 8s 6d 4h 2h", [20, 20])) == "pass"


@pytest.mark.slow
@pytest.mark.parametrize("name", LOOKING_AHEAD)
def test_it_plays_for_the_game_and_not_the_round(name):
    hand = "As Ks Qs 9s Jh"
    assert make(name, seed=0).act(at_the_call(hand, [37, 45])) == "chicago"
    # The last trick alone now wins, and the rival has too few points to deny it with a call.
    assert make(name, seed=0).act(at_the_call(hand, [51, 10])) == "pass"


@pytest.mark.slow
def test_the_goal_of_points_ignores_the_finish_line():
    bot = make("search", seed=0, goal="points")
    values = bot.move_values(at_the_call("As Ks Qs Js Ah", [20, 20]))
    assert bot.value_unit == "points" and values["chicago"] - values["pass"] == pytest.approx(10)


@pytest.mark.parametrize("name", LOOKING_AHEAD)
def test_moves_reproduce_from_a_seed_and_survive_copying(name):
    views = [to_move(env) for env in positions("heuristic", 3, seed=0, count=120)]
    bot = make(name, seed=4, samples=16)
    bot.act(views[0])
    twins = [copy.deepcopy(bot), pickle.loads(pickle.dumps(bot))]
    moves = [bot.act(view) for view in views]
    assert all(move in view.moves for move, view in zip(moves, views, strict=True))
    assert all([twin.act(view) for view in views] == moves for twin in twins)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["odds", "search(samples=8)", "champion(samples=8)"])
def test_one_agent_serves_any_game_in_turn(name):
    bot = make(name, seed=0)
    games = [positions("random", 2, 0, 80, STRANGE), positions("random", 4, 0, 80)]
    for envs in zip(*games, strict=True):
        for view in map(to_move, envs):
            assert view.finished or bot.act(view) in view.moves
    dice = dice_env()
    dice.reset(seed=0)
    assert bot.act(to_move(dice)) == "roll"


@pytest.mark.parametrize("name", LOOKING_AHEAD)
def test_its_estimates_are_chances(name):
    view = play(dealt("As Ks 4d 4h 2s", WEAK), *["keep"] * 6)
    values = make(name, seed=0).move_values(view)
    assert values.keys() == view.moves.keys()
    assert np.ptp(list(values.values())) > 0 and all(0.3 < v < 0.8 for v in values.values())


@pytest.mark.parametrize("name", LOOKING_AHEAD[1:])
def test_the_champions_move_has_its_highest_estimate(name):
    acting, estimating = (make(name, seed=2, temperature=0) for _ in range(2))
    for env in positions("heuristic", 2, seed=6, count=70):
        if values := estimating.move_values(to_move(env)):
            assert values[acting.act(to_move(env))] == max(values.values())
        else:
            assert to_move(env).finished


@pytest.mark.slow
def test_search_beats_the_policy_that_it_plays_out_with():
    name = "search(samples=32, playout=basic, discards=basic)"
    best = chicago_lab.tournament([name, "basic"], games=200, seed=3)["standings"][0]
    assert best["agent"] == name and best["ci95"][0] > 0.5


def test_discards_can_be_searched_too():
    view = play(dealt("As Ks Qs Js 9s", WEAK), *["keep"] * 4)
    assert make("search", seed=0, discards="sampled", goal="points").act(view) == "keep"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("search(samples=0)", "samples must be"),
        ("search(goal=fun)", "unknown goal"),
        ("search(playout=mixed)", "playout must be"),
        ("champion(samples=-1)", "samples must be"),
        ("odds(samples=3)", "no setting"),
    ],
)
def test_bad_settings_are_named(name, message):
    with pytest.raises(ValueError, match=message):
        make(name)


def test_it_takes_a_caller_to_hold_a_callers_hand_and_its_first_version_does_not():
    env = dealt("As Ks Qs Js Ah", "2c 3d 5h 7c Kd", scores=[20, 0], rules=Rules(draws=1))
    view = play(env, "keep", "keep", "chicago", "play As")
    settings = {"seed": 0, "goal": "points", "samples": 1000}
    now, then = (make("search", version=v, **settings).move_values(view) for v in (2, 1))
    assert max(now.values()) < max(then.values()) - 4
    with pytest.raises(ValueError, match="takes no rivals"):
        make("search(version=1, rivals=basic)")


def test_a_new_model_samples_under_its_own_policy_and_a_released_one_by_habits():
    new, old = make("champion", samples=32), make("champion", samples=32, version=2)
    searches = [agent.prepared(Rules(), 2)[0]["search"] for agent in (new, old)]
    assert [bool(search["sampler"]["function"]) for search in searches] == [True, False]
    assert [bool(search["opponent_model"]) for search in searches] == [False, True]
    view = at_the_call("As Ks Qs Js Ah", [20, 20])
    assert new.act(view) == "chicago" and 0.7 < new.move_values(view)["chicago"] < 1

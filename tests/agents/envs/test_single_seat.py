import copy
import itertools
import pickle
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import chicago_agents
from chicago_agents.plugins.errors import PluginError
from chicago_env import Rules

NAME = "chicago_agents:Chicago-v0"
CHOICES = [c for n in (1, 2, 3) for c in itertools.combinations(("discard", "call", "trick"), n)]


def make(**settings):
    return gymnasium.make(NAME, **settings)


def play(env, seed=None, options=None):
    """One episode with basic's moves: the views, the rewards, and the last step."""
    bot, views, rewards = chicago_agents.make("basic"), [], []
    if seed is not None:
        env.reset(seed=seed, options=options)
    while True:
        views.append(env.view())
        _, reward, terminated, truncated, info = env.step(views[-1].moves[bot.act(views[-1])])
        rewards.append(reward)
        if terminated or truncated:
            return views, rewards, (terminated, truncated, info)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("decisions", CHOICES, ids="+".join)
def test_both_checkers_pass_and_only_real_choices_are_asked(players, decisions):
    from stable_baselines3.common.env_checker import check_env as sb3_check_env

    env = make(players=players, decisions=decisions)
    check_env(env, skip_render_check=True)
    sb3_check_env(env)
    views = [view for seed in range(3) for view in play(env, seed)[0]]
    assert {view.phase for view in views} == set(decisions)
    assert min(len(view.moves) for view in views) > 1


def test_the_observation_and_mask_are_the_seats_own():
    env = make(players=3)
    observation, info = env.reset(seed=1)
    assert np.array_equal(observation, env.view().observation)
    assert np.array_equal(info["action_mask"], env.view().action_mask)
    assert np.array_equal(env.action_masks(), env.view().action_mask)


def test_a_seed_resets_a_used_environment_and_its_rivals():
    env = make(players=3, opponent="random", partner="random", decisions="discard")
    first = play(env, seed=5)
    env.reset(seed=6)
    env.step(3)
    assert play(env, seed=5)[:2] == first[:2]
    assert play(env, seed=6)[0] != first[0]


def test_a_seed_reaches_a_rival_that_uses_the_global_generator():
    class Careless:
        def act(self, view):
            return random.choice(list(view.moves))

    env, state = make(opponent=Careless), random.getstate()
    assert play(env, seed=5)[0] == play(env, seed=5)[0]
    assert random.getstate() == state


def test_the_learner_sits_in_every_seat():
    env = make(players=4)
    assert {play(env, seed)[0][0].seat for seed in range(20)} == {0, 1, 2, 3}


def test_options_hold_for_one_reset():
    env = make()
    deck = ["As", "2c", "Ks", "3c", "Qs", "4c", "Js", "5d", "9h", "7d"]
    env.reset(seed=1, options={"seat": 0, "dealer": 1, "scores": [20, 3], "deck": deck})
    view = env.view()
    assert (view.seat, view.dealer, view.scores) == (0, 1, (20, 3))
    assert set(view.hand) == set(deck[::2])
    with pytest.raises(ValueError, match="scores"):
        env.reset(options={"scores": [1]})
    assert env.view() == view
    env.reset()
    assert env.view().scores == (0, 0)


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("reward", ["win", "chance", "points", "lead"])
def test_rewards_add_up_to_the_seats_own_result(players, reward):
    env, results = make(players=players, reward=reward, decisions=("call", "trick")), set()
    for seed in range(8):
        _, rewards, (terminated, _, info) = play(env, seed)
        view = env.view()
        own, others = view.scores[view.seat], np.delete(view.scores, view.seat)
        won = 1 if view.winner == view.seat else -1 / (players - 1)
        totals = {"win": won, "chance": won, "points": own, "lead": own - others.max()}
        assert sum(rewards) == pytest.approx(totals[reward], abs=1e-5)
        assert terminated
        assert info["won"] == (won == 1)
        assert any(rewards[:-1]) == (reward != "win")
        results.add(info["won"])
    assert results == {True, False}


def test_nothing_works_before_a_reset():
    env = make()
    for call in (env.action_masks, env.view, lambda: env.step(0)):
        with pytest.raises(gymnasium.error.ResetNeeded):
            call()


def test_it_renders_the_table():
    env = make(render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(31)
    assert first.shape[2] == 3
    assert not np.array_equal(first, env.render())


def test_an_episode_can_be_a_round():
    env = make(reward="chance", episode="round")
    views = play(env, seed=2)[0]
    assert {view.round for view in views} == {1}


def test_truncation_is_not_termination():
    _, rewards, (terminated, truncated, info) = play(make(rules=Rules(max_rounds=1)), seed=0)
    assert (terminated, truncated, info["won"], sum(rewards)) == (False, True, False, 0)


@pytest.mark.parametrize("action", [38, 39, -1, 2**40])
def test_an_illegal_action_loses_the_episode(action):
    env = make(players=3)
    env.reset(seed=0)
    _, reward, terminated, truncated, info = env.step(action)
    assert (reward, terminated, truncated, info["illegal_action"]) == (-0.5, True, False, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_identically(clone):
    env = make(players=3, opponent=["random", "basic"], reward="chance")
    env.reset(seed=3)
    env.step(1)
    twin = clone(env)
    assert play(twin)[:2] == play(env)[:2]
    assert np.array_equal(twin.reset()[0], env.reset()[0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"players": 5}, "players must be"),
        ({"decisions": ()}, "at least one"),
        ({"decisions": ("discards",)}, "did you mean 'discard'"),
        ({"reward": "wins"}, "did you mean 'win'"),
        ({"opponent": "basik"}, "did you mean 'basic'"),
        ({"opponent": ["basic", "random"], "weights": [1]}, "each of the 2 opponents"),
        ({"decisions": "call", "rules": {"chicago_minimum": 60}}, "never had a choice of call"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        make(**settings).reset(seed=0)


def test_a_failing_rival_is_reported():
    class Broken:
        def act(self, view):
            raise KeyError("oops")

    with pytest.raises(PluginError, match="Broken raised"):
        play(make(opponent=Broken), seed=0)


def test_a_pool_is_seated_by_its_weights():
    envs = gymnasium.make_vec(NAME, 2000, opponent=["basic", "random"], weights=[3, 1])
    envs.reset(seed=0)
    arena, rivals = envs.tables.arena, 1 - envs.tables.seats
    names = [arena.parts[part].name for part in arena.tables["parts"][envs.tables.rows, rivals, 0]]
    assert names.count("random") == pytest.approx(500, abs=60)


def test_the_vector_form_restarts_on_the_next_step_and_matches_the_single():
    envs, env = gymnasium.make_vec(NAME, 5, players=3), make(players=3)
    observations, info = envs.reset(seed=4)
    observation, _ = env.reset(seed=4)
    episodes, ended = 0, False
    while episodes < 3:
        assert observations in envs.observation_space
        assert np.array_equal(observations[0], observation)
        actions = info["action_mask"].argmax(axis=1)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        if ended:
            observation, reward, ended = env.reset()[0], 0, False
            episodes += 1
        else:
            observation, reward, ended, _, _ = env.step(actions[0])
        assert (rewards[0], terminated[0], truncated[0]) == (reward, ended, False)
        assert info["action_mask"].any(axis=1).all()


def test_the_vector_form_refuses_misshapen_actions():
    envs = gymnasium.make_vec(NAME, 3)
    envs.reset(seed=0)
    for actions in ([0, 0], [0.0, 0.0, 0.0]):
        with pytest.raises(ValueError, match="each of 3 games"):
            envs.step(actions)


def test_torch_is_not_imported():
    code = (
        "import sys, gymnasium;"
        f"gymnasium.make({NAME!r}, opponent='ppo').reset();"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300)

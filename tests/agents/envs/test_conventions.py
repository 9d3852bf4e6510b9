"""The vector forms do what Gymnasium's and SB3's own do over single environments."""

import functools

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

from chicago_agents import AllSeatsEnv, SB3VecEnv
from chicago_env import Rules

NAME = "chicago_agents:Chicago-v0"
SHORT = Rules(target=8)
FORMS = {
    "single": functools.partial(gymnasium.make, NAME),
    "vector": functools.partial(gymnasium.make_vec, NAME, 2),
    "sb3": functools.partial(SB3VecEnv, 2),
}
OTHERS = {"players": 3, "rules": "swedish", "decisions": "call", "partner": "random"}
OTHERS |= {"reward": "lead", "episode": "round", "observation_version": 1}
RIVALS = {"opponent": "heuristic", "weights": [1], "max_episode_steps": 5}


@pytest.mark.parametrize("form", [*FORMS, "all seats"])
def test_a_setting_can_be_read_and_is_never_assigned_in_vain(form):
    env = AllSeatsEnv(2) if form == "all seats" else FORMS[form](opponent="random")
    for name, value in (OTHERS if form == "all seats" else OTHERS | RIVALS).items():
        before = getattr(env, name)
        with pytest.raises(AttributeError, match=f"{name} is fixed"):
            setattr(env, name, value)
        if hasattr(env, "set_attr"):
            with pytest.raises(AttributeError, match=f"{name} is fixed"):
                env.set_attr(name, value)
            assert list(env.get_attr(name)) == [before] * 2
    assert (env.players, env.rules, env.reward) == (2, Rules(), "win")
    assert form == "all seats" or env.opponent == "random"


@pytest.mark.parametrize("form", FORMS)
def test_an_unknown_setting_is_named_with_no_inner_class(form):
    with pytest.raises(TypeError, match=r"^unknown setting 'oponent'; did you mean 'opponent'"):
        FORMS[form](oponent="random")


@pytest.mark.parametrize("form", ["vector", "sb3"])
def test_other_attributes_take_effect_or_are_remarked(form):
    envs = FORMS[form](render_mode=None)
    envs.reset()
    envs.set_attr("render_mode", "ansi")
    texts = envs.render() if form == "vector" else envs.env_method("render")
    assert len(set(texts)) == 2
    assert all("player_0" in text for text in texts)
    with pytest.warns(UserWarning, match="never read 'opponents'.*did you mean 'opponent'"):
        envs.set_attr("opponents", "heuristic")
    with pytest.raises(AttributeError, match="cannot be replaced"):
        envs.set_attr("reset", 3)
    with pytest.raises(AttributeError, match="no 'tabels'"):
        envs.get_attr("tabels")


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("more", [{}, {"max_episode_steps": 5}, {"episode": "round"}], ids=str)
def test_the_vector_form_matches_gymnasiums_own(mode, more):
    settings = {"rules": SHORT, "opponent": "random", "reward": "lead"} | more
    ours = gymnasium.make_vec(NAME, 3, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(NAME, 3, "sync", {"autoreset_mode": mode}, **settings)
    assert ours.metadata["autoreset_mode"] is mode
    (seen, info), (expected, _) = (envs.reset(seed=[7, 3, 9]) for envs in (ours, theirs))
    ends = 0
    for _ in range(60):
        assert np.array_equal(seen, expected)
        assert ours.call("view") == theirs.call("view")
        assert np.array_equal(ours.call("action_masks"), theirs.call("action_masks"))
        actions = ours.action_masks().argmax(axis=1)
        seen, rewards, terminated, truncated, info = ours.step(actions)
        expected, *outcome, their_info = theirs.step(actions)
        ended = terminated | truncated
        np.testing.assert_equal(
            [rewards, terminated, ended], [*outcome[:2], outcome[1] | outcome[2]]
        )
        ends += ended.sum()
        if mode is AutoresetMode.SAME_STEP and ended.any():
            np.testing.assert_equal(list(info["final_obs"]), list(their_info["final_obs"]))
            masks = (one["final_info"]["action_mask"] for one in (info, their_info))
            assert np.array_equal(*masks)
        if mode is AutoresetMode.DISABLED and ended.any():
            with pytest.raises(gymnasium.error.ResetNeeded):
                ours.step(actions)
            seen, expected = (e.reset(options={"reset_mask": ended})[0] for e in (ours, theirs))
    assert ends > 5


def test_a_masked_reset_seeds_only_its_games():
    envs, mask = gymnasium.make_vec(NAME, 3), np.array([False, True, False])
    first = envs.reset(seed=1)[0]
    before = envs.reset(seed=2)[0]
    after = envs.reset(seed=1, options={"reset_mask": mask})[0]
    assert np.array_equal(after, np.where(mask[:, None], first, before))
    with pytest.raises(ValueError, match="a seed for each of 3 games"):
        envs.reset(seed=[1, 2])
    with pytest.raises(ValueError, match="a boolean for each of 3 games"):
        envs.reset(options={"reset_mask": [0, 1, 0]})


def test_gymnasiums_vector_wrappers_count_its_episodes():
    envs = gymnasium.make_vec(NAME, 2, max_episode_steps=3)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    info = envs.reset(seed=0)[1]
    for _ in range(7):
        info = envs.step(info["action_mask"].argmax(axis=1))[-1]
    assert list(envs.length_queue) == [3] * 4


def test_a_single_environment_goes_on_with_its_game_when_an_episode_is_a_round():
    env, rounds = gymnasium.make(NAME, episode="round"), []
    for seed in (2, None, None, 2):
        env.reset(seed=seed)
        rounds.append(env.view().round)
        while not env.step(env.action_masks().argmax())[2]:
            pass
    assert rounds == [1, 2, 3, 1]


def test_sb3s_form_answers_for_each_game():
    envs = SB3VecEnv(4, [2, 3], seed=0, render_mode="rgb_array", max_episode_steps=2)
    envs.set_options([{"seat": seat} for seat in (1, 0, 2, 1)])
    envs.reset()
    assert [view.seat for view in envs.env_method("view")] == [1, 0, 2, 1]
    assert envs.get_attr("players", [0, -1]) == [2, 3]
    assert envs.env_method("get_wrapper_attr", "players", indices=np.int64(2)) == [3]
    assert [envs.has_attr(name) for name in ("action_masks", "opponent", "x")] == [
        True,
        True,
        False,
    ]
    height, width, _ = envs.env_method("render", indices=0)[0].shape
    assert envs.render().shape == (2 * height, 2 * width, 3)
    with pytest.raises(IndexError, match="there are 4 games"):
        envs.get_attr("players", 4)
    with pytest.raises(ValueError, match="share one render_mode"):
        envs.set_attr("render_mode", None, [0, 0, 1, 1])
    with pytest.raises(ValueError, match="each of 4 games"):
        envs.set_options([{}])
    for _ in range(2):
        *_, dones, infos = envs.step(envs.action_masks().argmax(axis=1))
    assert dones.all()
    assert all(info["TimeLimit.truncated"] for info in infos)
    assert np.array_equal([info["action_mask"] for info in envs.reset_infos], envs.action_masks())


def test_sb3s_form_tells_the_seed_that_it_draws():
    envs = SB3VecEnv(2)
    seeds = envs.seed()
    assert np.array_equal(envs.reset(), SB3VecEnv(2, seed=seeds[0]).reset())


@pytest.mark.slow
@pytest.mark.parametrize("episode", ["game", "round"])
def test_sb3s_success_rate_is_the_share_of_games_won(episode):
    envs = SB3VecEnv(8, rules=SHORT, episode=episode)
    envs = VecMonitor(envs, info_keywords=("is_success",))
    model = MaskablePPO("MlpPolicy", envs, n_steps=48, batch_size=384, n_epochs=1, seed=0).learn(1)
    results = [info["r"] > 0 for info in model.ep_info_buffer if info["r"]]
    assert list(model.ep_success_buffer) == results
    assert set(results) == {True, False}


@pytest.mark.parametrize(("rules", "size"), [("standard", 241), ("swedish-club", 285)])
@pytest.mark.parametrize("form", ["vector", "sb3"])
def test_each_game_has_the_space_that_its_rules_select(form, rules, size):
    spaces = FORMS[form](rules=rules).get_attr("observation_space")
    assert [space.shape for space in spaces] == [(size,)] * 2

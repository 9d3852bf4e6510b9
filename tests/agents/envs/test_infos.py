"""`info` has the same keys at each reset and step, which recorders rely on."""

import gymnasium
import numpy as np
import pytest

import chicago_env

NAME = "chicago_agents:Chicago-v0"
SHORT = {"target": 8}
KEYS = {"action_mask", "illegal_action", "won", "is_success", "first"}


def episode_of(env, seed):
    infos, over = [env.reset(seed=seed)[1]], False
    while not over:
        _, reward, terminated, truncated, info = env.step(infos[-1]["action_mask"].argmax())
        infos.append(info)
        over = terminated or truncated
    return infos, reward


@pytest.mark.parametrize("more", [{}, {"max_episode_steps": 2}, {"episode": "round"}], ids=str)
def test_the_single_environment(more):
    infos, _ = episode_of(gymnasium.make(NAME, **more), 0)
    assert all(info.keys() == KEYS for info in infos)
    assert all(info["won"] is info["is_success"] is False for info in infos[:-1])
    assert (infos[-1]["is_success"] is None) == ("episode" in more)


@pytest.mark.parametrize("mode", [None, "sync"])
def test_the_vector_forms(mode):
    envs = gymnasium.make_vec(NAME, 2, mode, rules=SHORT)
    info, ends = envs.reset(seed=0)[1], 0
    for _ in range(40):
        assert info.keys() == KEYS | {f"_{key}" for key in KEYS}
        *_, terminated, _, info = envs.step(info["action_mask"].argmax(axis=1))
        assert not (info["won"] & ~terminated).any()
        ends += terminated.sum()
    assert ends > 2


@pytest.mark.parametrize("restart", ["NextStep", "SameStep"])
@pytest.mark.parametrize("more", [{}, {"episode": "round"}, {"decisions": "trick"}], ids=str)
def test_first_marks_the_first_decision_of_each_game_and_no_other(restart, more):
    envs = gymnasium.make_vec(NAME, 4, rules=SHORT, autoreset_mode=restart, **more)
    info, games = envs.reset(seed=0)[1], np.zeros(4)
    for _ in range(60):
        assert np.array_equal(info["first"], envs.tables.games_started != games)
        games = envs.tables.games_started.copy()
        info = envs.step(info["action_mask"].argmax(axis=1))[-1]
    assert games.min() > 2


@pytest.mark.parametrize("make", [chicago_env.cards_env, chicago_env.dice_env])
@pytest.mark.parametrize("flat", [False, True])
def test_the_pettingzoo_environments(make, flat):
    env = make(flat=flat)
    env.reset(seed=0)
    for agent in env.agent_iter():
        assert {tuple(info) for info in env.infos.values()} == {("action_mask",) * flat}
        env.step(next(iter(env.view(agent).moves), None))


@pytest.mark.slow
@pytest.mark.parametrize("episode", ["game", "round"])
def test_minari_records_the_infos(episode, tmp_path, monkeypatch):
    import minari

    class WithoutSuccess(minari.StepDataCallback):
        def __call__(self, env, obs, info, **step):
            info = {key: value for key, value in info.items() if key != "is_success"}
            return super().__call__(env, obs, info, **step)

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    callback = WithoutSuccess if episode == "round" else minari.StepDataCallback
    env = gymnasium.make(NAME, rules=SHORT, episode=episode, opponent="random")
    collector = minari.DataCollector(env, callback, record_infos=True)
    played = [episode_of(collector, seed) for seed in range(6)]
    about = dict.fromkeys(["algorithm_name", "author", "author_email", "code_permalink"], "test")
    dataset = collector.create_dataset("chicago/test-v0", env, description="test", **about)
    for stored, (infos, reward) in zip(dataset.iterate_episodes(), played, strict=True):
        assert np.array_equal(stored.infos["action_mask"], [info["action_mask"] for info in infos])
        assert list(stored.infos["won"]) == [False] * len(stored) + [reward > 0]
    assert any(reward > 0 for _, reward in played)

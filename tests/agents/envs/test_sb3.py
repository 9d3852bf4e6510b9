import functools
import multiprocessing
import pickle

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import SubprocVecEnv, VecNormalize

import chicago_agents
from chicago_agents import SB3VecEnv, export
from chicago_agents.base.batches import Batch
from chicago_agents.registry.resolve import resolve
from chicago_env import Rules

NAME = "chicago_agents:Chicago-v0"
SHORT = {"n_steps": 8, "batch_size": 16, "n_epochs": 1, "seed": 0}


def test_an_ended_game_restarts_at_once_with_its_last_observation():
    envs, env = SB3VecEnv(4, seed=7), gymnasium.make(NAME).unwrapped
    observations, (observation, _) = envs.reset(), env.reset(seed=7)
    episodes = 0
    while episodes < 3:
        assert np.array_equal(observations[0], observation)
        earlier, kept = observations, observations.copy()
        actions = get_action_masks(envs).argmax(axis=1)
        observations, rewards, dones, infos = envs.step(actions)
        observation, reward, ended, _, _ = env.step(actions[0])
        assert (rewards[0], dones[0]) == (reward, ended)
        assert np.array_equal(earlier, kept)
        if ended:
            assert np.array_equal(infos[0]["terminal_observation"], observation)
            assert infos[0]["episode"]["r"] == reward
            assert not infos[0]["TimeLimit.truncated"]
            observation, episodes = env.reset()[0], episodes + 1


def test_truncation_is_flagged_for_bootstrapping():
    envs = SB3VecEnv(1, rules=Rules(max_rounds=1), seed=0)
    envs.reset()
    dones = [False]
    while not dones[0]:
        _, _, dones, infos = envs.step(envs.action_masks().argmax(axis=1))
    assert infos[0]["TimeLimit.truncated"]


def test_both_vector_forms_pickle_in_mid_game():
    for envs in (SB3VecEnv(4, opponent="random"), gymnasium.make_vec(NAME, 4, opponent="random")):
        envs.reset()
        twin = pickle.loads(pickle.dumps(envs))
        for _ in range(150):
            actions = envs.action_masks().argmax(axis=1)
            assert np.array_equal(envs.step(actions)[0], twin.step(actions)[0])


def test_neighbouring_seeds_share_no_games_and_player_counts_mix():
    first, second = (SB3VecEnv(9, [2, 3, 4], seed=seed) for seed in (0, 1))
    assert len({row.tobytes() for row in (*first.reset(), *second.reset())}) == 18
    assert [(t.players, len(t.rows)) for t, _ in first.groups] == [(2, 3), (3, 3), (4, 3)]


@pytest.mark.filterwarnings("ignore:Evaluation environment is not wrapped")
def test_stock_maskable_ppo_learns_and_evaluates():
    envs = SB3VecEnv(8, rules=Rules(target=10))
    model = MaskablePPO("MlpPolicy", envs, **SHORT).learn(256)
    assert model.ep_info_buffer
    rewards, _ = evaluate_policy(model, envs, 8, return_episode_rewards=True)
    assert set(rewards) <= {-1, 1}


def test_subprocess_environments_give_their_masks():
    method = "fork" if "fork" in multiprocessing.get_all_start_methods() else "spawn"
    envs = SubprocVecEnv([functools.partial(gymnasium.make, NAME)] * 2, method)
    try:
        model = MaskablePPO("MlpPolicy", envs, **SHORT).learn(16)
        observations = envs.reset()
        for _ in range(20):
            actions, _ = model.predict(observations, action_masks=get_action_masks(envs))
            observations, _, _, infos = envs.step(actions)
            assert not any(info["illegal_action"] for info in infos)
    finally:
        envs.close()


@pytest.mark.parametrize("activation", [torch.nn.Tanh, torch.nn.ReLU])
@pytest.mark.parametrize("normalised", [False, True])
def test_an_exported_model_makes_sb3s_moves(tmp_path, activation, normalised):
    plain = SB3VecEnv(32, 3, decisions=("discard", "trick"), partner="random", rules="swedish")
    envs = VecNormalize(plain, clip_obs=2) if normalised else plain
    network = {"activation_fn": activation, "net_arch": [24, 17]}
    model = MaskablePPO("MlpPolicy", envs, policy_kwargs=network, **SHORT).learn(256)
    agent = resolve(export(model, tmp_path / "mine"))
    assert (agent.model.players, agent.model.rules) == ((3,), Rules.preset("swedish"))
    assert agent.parts()[1].name == "random"

    envs.training = False
    observations, tables = envs.reset(), plain.groups[0][0]
    for _ in range(10):
        actions, _ = model.predict(observations, None, None, True, plain.action_masks())
        assert np.array_equal(
            agent.act_batch(Batch(tables.knowledge(tables.rows), tables.rules)), actions
        )
        observations = envs.step(actions)[0]


def test_export_takes_dqn_and_keeps_existing_files(tmp_path):
    env = gymnasium.make(NAME)
    model = DQN("MlpPolicy", env, buffer_size=1, seed=0)
    path = export(model, tmp_path / "q.safetensors")
    observation, info = env.reset(seed=0)
    values = model.q_net(torch.as_tensor(observation)[None])[0].detach().numpy()
    view = env.unwrapped.view()
    best = np.where(info["action_mask"], values, -np.inf).argmax()
    assert view.moves[chicago_agents.make(path).act(view)] == best
    with pytest.raises(FileExistsError):
        export(model, path)


def test_other_networks_and_zip_files_are_refused_with_the_way_out(tmp_path):
    network = {"activation_fn": torch.nn.ELU}
    model = MaskablePPO("MlpPolicy", SB3VecEnv(2), policy_kwargs=network, **SHORT)
    with pytest.raises(ValueError, match="act_batch"):
        export(model, tmp_path / "elu.safetensors")
    model.save(tmp_path / "model.zip")
    (tmp_path / "model.zip").rename(tmp_path / "renamed.safetensors")
    for name in ("model.zip", "renamed.safetensors"):
        with pytest.raises(ValueError, match=r"chicago_agents\.export"):
            chicago_agents.make(tmp_path / name)

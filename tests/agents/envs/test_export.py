"""An exported model plays as it was trained to, or is refused."""

import functools
import multiprocessing

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import DQN
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnvWrapper, VecMonitor, VecNormalize

import chicago_lab
from chicago_agents import SB3VecEnv, export, make
from chicago_agents.models.model import load_model
from chicago_agents.registry.resolve import resolve

NAME = "chicago_agents:Chicago-v0"


def new_model(envs, policy="MlpPolicy", **network):
    settings = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 0}
    return MaskablePPO(policy, envs, policy_kwargs={"net_arch": [8]} | network, **settings)


def test_a_saved_model_needs_its_saved_normalisation(tmp_path):
    envs, saved = VecNormalize(VecMonitor(SB3VecEnv(8))), tmp_path / "model.zip"
    model = new_model(envs).learn(64)
    model.save(saved)
    envs.save(tmp_path / "statistics.pkl")
    for env in (None, SB3VecEnv(2), VecNormalize(SB3VecEnv(2))):
        with pytest.raises(ValueError, match=r"VecNormalize\.load"):
            export(MaskablePPO.load(saved, env), tmp_path / "lost")
    assert not list(tmp_path.glob("lost*"))
    loaded = MaskablePPO.load(saved, VecNormalize.load(tmp_path / "statistics.pkl", SB3VecEnv(2)))
    assert export(loaded, tmp_path / "a").read_bytes() == export(model, tmp_path / "b").read_bytes()


def test_a_saved_model_that_saw_plain_observations_needs_only_its_decisions(tmp_path):
    model = new_model(VecNormalize(SB3VecEnv(8), norm_obs=False)).learn(64)
    model.save(tmp_path / "model.zip")
    with pytest.warns(UserWarning, match="taken to have learned every decision"):
        path = export(MaskablePPO.load(tmp_path / "model.zip"), tmp_path / "a")
    assert path.read_bytes() == export(model, tmp_path / "b").read_bytes()


def test_normalisation_added_after_training_is_refused(tmp_path):
    model = new_model(SB3VecEnv(8)).learn(64)
    model.set_env(VecNormalize(SB3VecEnv(8)))
    with pytest.raises(ValueError, match="learned without VecNormalize"):
        export(model, tmp_path / "a")


def test_a_saved_dqn_shows_its_normalisation_too(tmp_path):
    DQN("MlpPolicy", VecNormalize(SB3VecEnv(2)), buffer_size=8).learn(8).save(tmp_path / "q.zip")
    with pytest.raises(ValueError, match="changed observations"):
        export(DQN.load(tmp_path / "q.zip"), tmp_path / "a")


class Doubled(VecEnvWrapper):
    def reset(self):
        return 2 * self.venv.reset()

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return 2 * observations, *rest


class Mirrored(gymnasium.ActionWrapper):
    def action(self, action):
        return 38 - action


class Halved(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward / 2


def single(*around):
    return functools.reduce(lambda env, wrapper: wrapper(env), around, gymnasium.make(NAME))


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: VecMonitor(Doubled(SB3VecEnv(2))), "Doubled"),
        (lambda: VecNormalize(VecNormalize(SB3VecEnv(2))), "VecNormalize"),
        (lambda: single(Mirrored, Halved), "Mirrored"),
        (lambda: single(wrappers.NormalizeObservation), "NormalizeObservation"),
    ],
)
def test_a_wrapper_that_is_not_carried_is_named(tmp_path, make, name):
    with pytest.raises(ValueError, match=f"cannot carry the wrapper {name}"):
        export(new_model(make()), tmp_path / "a")


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="spawn is slow")
def test_wrappers_are_found_in_other_processes(tmp_path):
    timed = functools.partial(wrappers.TimeLimit, max_episode_steps=9)
    good, bad = (
        SubprocVecEnv([functools.partial(single, *around)], "fork")
        for around in ([timed], [Mirrored, timed])
    )
    try:
        assert export(new_model(good), tmp_path / "a").exists()
        with pytest.raises(ValueError, match="cannot carry the wrapper Mirrored"):
            export(new_model(bad), tmp_path / "b")
    finally:
        bad.close()
        good.close()


def test_wrappers_that_change_only_rewards_or_logs_are_passed_over(tmp_path):
    masker = functools.partial(ActionMasker, action_mask_fn=lambda env: env.action_masks())
    model = new_model(single(masker, Halved, wrappers.RecordEpisodeStatistics)).learn(8)
    assert load_model(export(model, tmp_path / "a")).shape.hidden == (8,)


class Squared(FlattenExtractor):
    def forward(self, observations):
        return observations**2


class Centred(MaskableActorCriticPolicy):
    def get_distribution(self, observations, *masks):
        return super().get_distribution(observations - 0.5, *masks)


@pytest.mark.parametrize(
    ("network", "name"),
    [
        ({"features_extractor_class": Squared}, "Squared"),
        ({"activation_fn": torch.nn.ELU}, "ELU"),
        ({"policy": Centred}, "what Centred does"),
    ],
)
def test_a_part_of_the_network_that_is_not_carried_is_named(tmp_path, network, name):
    with pytest.raises(ValueError, match=f"cannot carry {name}"):
        export(new_model(SB3VecEnv(2), **network), tmp_path / "a")


class Holder:
    def __init__(self, model):
        self.model, self.games = model, set()

    def act(self, view):
        self.games.add(view.seat)
        assert len(self.games) == 1, "its own memory must still be fresh"
        mask = view.action_mask.astype(np.bool_)
        return int(self.model.predict(view.observation, None, None, True, mask)[0])


def test_a_bot_that_holds_a_just_trained_model_plays_as_its_export_does(tmp_path):
    model = new_model(SB3VecEnv(8)).learn(64)
    agents = [export(model, tmp_path / "a"), Holder(model), {"agent": Holder, "model": model}]
    with pytest.warns(UserWarning, match="was trained under the rules"):
        played = [
            chicago_lab.tournament([a, "basic"], games=4, rules={"target": 9}) for a in agents
        ]
    assert len({tuple(row["mean_score"] for row in results["why"]) for results in played}) == 1
    before = resolve(Holder(model)).fingerprint()
    assert resolve(Holder(model.learn(64))).fingerprint() != before


@pytest.mark.parametrize("given", ["champion", "ppo", "basic", "model.zip", None])
def test_what_is_no_sb3_model_is_told_what_export_takes(tmp_path, given):
    model = make(given) if given in ("champion", "ppo", "basic") else given
    with pytest.raises(ValueError, match=r"export takes an SB3 model.*need no export"):
        export(model, tmp_path / "mine.safetensors")
    assert list(tmp_path.iterdir()) == []

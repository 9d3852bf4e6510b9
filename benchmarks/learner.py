"""Learner decisions a second: the lab's MaskablePPO beside stock MaskablePPO, on equal settings.

Usage: python benchmarks/learner.py [SECONDS A ROW]
"""

import sys
import time
from collections.abc import Callable

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

import chicago_agents
from chicago_agents.algorithms.ppo.learner import Learner, TrainingEnv
from chicago_env import Rules
from chicago_lab.configs.learners.ppo import Ppo, PpoLearner
from chicago_lab.configs.schema import Network

PPO, NETWORK = Ppo(), Network()
GAME = {"opponent": "basic", "reward": "chance", "episode": "round"}
SETTINGS = {"n_steps": PPO.rollout, "batch_size": PPO.minibatch, "n_epochs": PPO.epochs}
SETTINGS |= {"seed": 0, "device": "cpu"}
UPDATE = PPO.games * PPO.rollout


def lab(kind: str) -> Callable[[], object]:
    env = TrainingEnv(PPO.games, hidden=True, **GAME)
    learner = Learner(
        env, PpoLearner().shape(Network(kind=kind), Rules()), PPO.call_entropy, **SETTINGS
    )
    learner.sit_down(env, seed=0)
    return lambda: learner.update(1e-3, 0.01, 0.2)


def stock(env: VecEnv) -> Callable[[], object]:
    network = {"net_arch": NETWORK.hidden, "activation_fn": torch.nn.ReLU}
    model = MaskablePPO("MlpPolicy", env, policy_kwargs=network, **SETTINGS)
    return lambda: model.learn(UPDATE, reset_num_timesteps=False)


def speed(update: Callable[[], object], seconds: float) -> float:
    update()
    started, updates = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        update()
        updates += 1
    return updates * UPDATE / elapsed


def main(seconds: float) -> None:
    singles = [lambda: gymnasium.make("chicago_agents:Chicago-v0", **GAME)] * PPO.games
    rows = {
        "lab, cards network": lab("cards"),
        "lab, mlp network": lab("mlp"),
        "stock, SB3VecEnv": stock(chicago_agents.SB3VecEnv(PPO.games, **GAME)),
        "stock, DummyVecEnv": stock(DummyVecEnv(singles)),
    }
    print(f"{'decisions a second':<22}{'1 thread':>10}{'2 threads':>11}")
    for name, update in rows.items():
        speeds = []
        for threads in (1, 2):
            torch.set_num_threads(threads)
            speeds.append(speed(update, seconds))
        print(f"{name:<22}{speeds[0]:>10,.0f}{speeds[1]:>11,.0f}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 3)

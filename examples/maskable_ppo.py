"""Train stock MaskablePPO, and rank it. Usage: python maskable_ppo.py [DECISIONS]"""

import sys

from sb3_contrib import MaskablePPO

import chicago_agents
import chicago_lab

env = chicago_agents.SB3VecEnv(256, opponent="basic", reward="chance", episode="round")
settings = {"n_steps": 16, "batch_size": 512, "n_epochs": 2, "learning_rate": 2e-3}
model = MaskablePPO("MlpPolicy", env, gamma=1, gae_lambda=0.7, ent_coef=0.01, seed=0, **settings)
model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
path = chicago_agents.export(model, "maskable_ppo.safetensors", overwrite=True)
for row in chicago_lab.tournament([path, "basic"], games=2000)["standings"]:
    print(f"{row['agent']}: {row['win_rate']:.1%}")

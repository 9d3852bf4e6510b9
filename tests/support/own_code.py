"""A user's network and algorithm, as source, and tiny runs of them."""

from support.runs import TINY, tiny

NETWORK = """
import torch
from torch import nn

class Mine(nn.Module):
    def __init__(self, observations, actions, width=8, dropout=0.0):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(observations, width), nn.ReLU(), nn.Dropout(dropout))
        self.logits, self.value = nn.Linear(width, actions), nn.Linear(width, 1)
        self.register_buffer("count", torch.tensor(3))

    def forward(self, observation):
        hidden = self.body(observation)
        return self.logits(hidden), self.value(hidden)
"""
# It needs no torch, and draws on NumPy's global generator.
ALGORITHM = """
import numpy as np

class Mine:
    def __init__(self, task, seed, width=1):
        self.task, self.taste, self.done = task, np.random.rand(width, 39), 0
        task.single_seat(1, seed).reset()

    def learn(self, steps, seed):
        envs = self.task.single_seat(8, seed)
        _, info = envs.reset()
        for _ in range(steps // 8):
            actions = (np.random.rand(8, 39) * info["action_mask"]).argmax(1)
            _, rewards, *_, info = envs.step(actions)
            np.add.at(self.taste[0], actions, rewards)
        self.done += steps
        return {"done": self.done}

    def act_batch(self, step):
        return np.where(step.action_mask, self.taste[0], -np.inf).argmax(1)

    def state_dict(self):
        return {"taste": self.taste, "done": self.done}

    def load_state_dict(self, state):
        self.taste, self.done = state["taste"], int(state["done"])
"""
SAMPLING_ALGORITHM = f"""{ALGORITHM}
    def action_probabilities(self, step):
        weights = step.action_mask * np.exp(np.tanh(self.taste[0]))
        return weights / weights.sum(1, keepdims=True)

    def act_batch(self, step):
        noise = np.random.gumbel(size=step.action_mask.shape)
        return np.where(step.action_mask, np.tanh(self.taste[0]) + noise, -np.inf).argmax(1)
"""
# Its moves depend on its memory, and `decay` matters only through that.
RECURRENT_ALGORITHM = f"""{ALGORITHM}
    decay = 1.0

    def initial_memory(self):
        return np.zeros(1)

    def act_batch(self, step, memory):
        assert np.array_equal(step.first, memory[:, 0] == 0)
        scores = np.sin(self.taste[0] + memory * np.arange(39))
        return np.where(step.action_mask, scores, -np.inf).argmax(1), self.decay * memory + 1
"""


def with_network(name="net.py:Mine", **train):
    return tiny(network={"kind": name, "width": 5, "dropout": 0.1}, **train)


def with_algorithm(name="learner.py:Mine(width=2)", **train):
    usual = {key: TINY["train"][key] for key in ("steps", "checkpoints", "selection")}
    return TINY | {"train": usual | {"algorithm": name} | train}

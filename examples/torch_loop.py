"""A plain-torch network with its own actor-critic loop, which then enters a tournament.

Usage: python torch_loop.py [UPDATES]
"""

import sys

import gymnasium
import torch
from torch import nn

import chicago_lab

GAMES = 1024


class Network(nn.Module):
    def __init__(self, features: int, actions: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(features, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU()
        )
        self.policy, self.value = nn.Linear(64, actions), nn.Linear(64, 1)

    def forward(self, observation, mask):
        hidden = self.body(torch.as_tensor(observation))
        logits = self.policy(hidden).masked_fill(torch.as_tensor(mask) == 0, -1e9)
        return logits, self.value(hidden)[:, 0]

    @torch.no_grad()
    def act_batch(self, step):
        """This makes it an agent: the lab asks for many games' moves at once."""
        return self(step.observation, step.action_mask)[0].argmax(dim=1).numpy()


def train(updates: int) -> Network:
    envs = gymnasium.make_vec(
        "chicago_agents:Chicago-v0", GAMES, opponent="basic", reward="chance", episode="round"
    )
    torch.manual_seed(0)
    network = Network(envs.single_observation_space.shape[0], envs.single_action_space.n)
    optimizer = torch.optim.Adam(network.parameters(), lr=2e-3)
    observation, info = envs.reset(seed=0)
    ended = torch.zeros(GAMES, dtype=torch.bool)
    for _ in range(updates):
        logits, value = network(observation, info["action_mask"])
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        action = policy.sample()
        observation, reward, terminated, truncated, info = envs.step(action.numpy())
        with torch.no_grad():
            next_value = network(observation, info["action_mask"])[1]
        error = torch.as_tensor(reward) + next_value * torch.as_tensor(~terminated) - value
        advantage = error.detach() / (error.detach().std() + 1e-8)
        loss = 10 * error**2 - advantage * policy.log_prob(action) - 0.02 * policy.entropy()
        optimizer.zero_grad()
        # The step after an episode's end only restarts it, so there is nothing to learn from.
        (loss * ~ended).mean().backward()
        optimizer.step()
        ended = torch.as_tensor(terminated | truncated)
    return network


if __name__ == "__main__":
    network = train(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
    for row in chicago_lab.tournament([network, "basic"], games=2000)["standings"]:
        print(f"{row['agent']}: {row['win_rate']:.1%}")

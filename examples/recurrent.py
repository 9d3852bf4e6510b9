"""A recurrent actor-critic, as a plug-in algorithm: a GRU remembers the seat's game so far.

The lab keeps that memory in play, and `learn` keeps it in training. Run it with:

chicago run examples/recurrent.yaml
"""

import numpy as np
import torch
from torch import nn

SLOT_FEATURES = 18  # the observation starts with this many numbers for each of the five cards
ROLLOUT = 4  # the steps of one update, and so how far back a gradient flows through the memory


class Network(nn.Module):
    """A GRU over the observations, and one scorer that all five cards share."""

    def __init__(self, observations: int, width: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(observations, width), nn.ReLU())
        self.gru = nn.GRUCell(width, width)
        self.card, self.context = nn.Linear(SLOT_FEATURES, 32), nn.Linear(2 * width, 32)
        self.scorer = nn.Sequential(nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 3))
        self.value = nn.Linear(2 * width, 1)
        # Actions 0 to 31 are the discards, with a bit for each card.
        self.cards_discarded = ((torch.arange(32) >> torch.arange(5)[:, None]) & 1).float()

    def forward(self, observation, mask, memory):
        """The policy, the value and the next memory."""
        observation = torch.tensor(observation)
        seen = self.encoder(observation)
        memory = self.gru(seen, memory)
        table = torch.cat([seen, memory], dim=1)
        cards = observation[:, : 5 * SLOT_FEATURES].unflatten(1, (-1, 5)).transpose(1, 2)
        hidden = self.card(cards.contiguous()) + self.context(table)[:, None]
        discard, play, call = self.scorer(hidden).unbind(2)
        call = call.sum(1, keepdim=True)
        logits = torch.cat([discard @ self.cards_discarded, play, 0 * call, call - 2], dim=1)
        logits = logits.masked_fill(torch.tensor(mask) == 0, -1e9)
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        return policy, self.value(table)[:, 0], memory


class Recurrent:
    def __init__(self, task, seed, width=48, games=256, rate=5e-3):
        self.task, self.width, self.games, self.rate = task, width, games, rate
        torch.manual_seed(seed)
        self.network = Network(task.single_seat(1, seed).single_observation_space.shape[0], width)
        self.done = 0

    def initial_memory(self):
        return torch.zeros(self.width)

    @torch.no_grad()
    def act_batch(self, step, memory):
        policy, _, memory = self.network(step.observation, step.action_mask, memory)
        return policy.logits.argmax(1), memory

    def learn(self, steps, seed):
        """The games and the optimiser start anew, so a stopped run resumes to the same bits."""
        torch.manual_seed(seed)
        optimizer = torch.optim.Adam(self.network.parameters(), fused=True)
        envs, end = self.task.single_seat(self.games, seed), self.done + steps
        observation, info = envs.reset()
        memory, ended = torch.zeros(self.games, self.width), torch.zeros(self.games, dtype=bool)
        while self.done < end:
            rollout, memory = [], memory.detach()
            for _ in range(ROLLOUT):
                memory = torch.where(torch.tensor(info["first"])[:, None], 0, memory)
                policy, value, after = self.network(observation, info["action_mask"], memory)
                # An episode's last observation is no decision: the next step only restarts it.
                deciding, action = ~ended, policy.sample()
                memory = torch.where(deciding[:, None], after, memory)
                observation, reward, terminated, truncated, info = envs.step(action.numpy())
                ended = torch.tensor(terminated | truncated)
                rollout.append((policy, value, action, torch.tensor(reward), ended, deciding))
            with torch.no_grad():
                last_value = self.network(observation, info["action_mask"], memory)[1]
            optimizer.param_groups[0]["lr"] = self.rate * (1 - self.done / self.task.steps)
            optimizer.zero_grad()
            self.loss(rollout, last_value).backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 0.5)
            optimizer.step()
            self.done += ROLLOUT * self.games
        self.done = end

    def loss(self, rollout, next_value):
        """Advantage actor-critic, with advantages by GAE."""
        total, advantage = 0, 0
        for policy, value, action, reward, ended, deciding in reversed(rollout):
            advantage = reward + ~ended * (next_value + 0.6 * advantage) - value.detach()
            gain = policy.log_prob(action) * advantage / (advantage.std() + 1e-8)
            error = (value.detach() + advantage - value).square()
            total += (deciding * (3 * error - gain - 0.02 * policy.entropy())).mean()
            next_value = value.detach()
        return total / ROLLOUT

    def state_dict(self):
        return self.network.state_dict() | {"done": np.array(self.done)}

    def load_state_dict(self, state):
        self.done = int(state.pop("done"))
        self.network.load_state_dict(state)

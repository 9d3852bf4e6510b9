"""Self-play by magnetic mirror descent, as a plug-in algorithm in which every seat learns.

Each update moves the policy toward better moves, while one penalty holds it near the last policy
and another draws it toward the magnet, which here plays uniformly. Run it with:

chicago run examples/mirror_descent.yaml
"""

import numpy as np
import torch
from torch import nn

import chicago_agents

SLOT_FEATURES = 18  # the observation starts with this many numbers for each of the five cards
PLAY, CHICAGO = 32, 38  # actions


class Network(nn.Module):
    """A trunk for the table, and one scorer that all five cards share."""

    def __init__(self, observations: int, width: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Linear(observations, 2 * width), nn.ReLU(), nn.Linear(2 * width, width), nn.ReLU()
        )
        self.card, self.context = nn.Linear(SLOT_FEATURES, 32), nn.Linear(width, 32)
        self.scorer = nn.Sequential(nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 3))
        self.value = nn.Sequential(nn.Linear(width, 32), nn.ReLU(), nn.Linear(32, 1))
        for layer in (one for one in self.modules() if isinstance(one, nn.Linear)):
            nn.init.orthogonal_(layer.weight, 0.01 if layer.out_features <= 3 else 2**0.5)
            nn.init.zeros_(layer.bias)
        self.slots_discarded = ((torch.arange(PLAY) >> torch.arange(5)[:, None]) & 1).float()

    def forward(self, observation, mask):
        """The log-probability of each action, and the value."""
        table = self.trunk(observation)
        cards = observation[:, : 5 * SLOT_FEATURES].unflatten(1, (-1, 5)).transpose(1, 2)
        hidden = self.card(cards.contiguous()) + self.context(table)[:, None]
        discard, play, call = self.scorer(hidden).unbind(2)
        call = call.sum(1, keepdim=True)
        logits = torch.cat([discard @ self.slots_discarded, play, 0 * call, call - 2], dim=1)
        return logits.masked_fill(mask == 0, -1e9).log_softmax(1), self.value(table)[:, 0]


class MirrorDescent:
    def __init__(self, task, seed, width=64, games=1024, rate=4e-3, magnet=0.03, stay=1.0):
        self.task, self.games, self.rate, self.magnet, self.stay = task, games, rate, magnet, stay
        torch.manual_seed(seed)
        observations = task.all_seats(1, seed).single_observation_space.shape[0]
        self.network = Network(observations, width)
        self.optimizer = torch.optim.Adam(self.network.parameters(), eps=1e-5, fused=True)
        self.done = 0

    def learn(self, steps, seed):
        """Everything random comes from `seed`, so a stopped run resumes to the same bits."""
        torch.manual_seed(seed)
        env, end = self.task.all_seats(self.games, seed), self.done + steps
        step, bot = env.reset(), chicago_agents.make("random", seed=seed)
        for _ in range(20):  # so that the games are not all at the same point of a round
            step = env.step(bot.act_batch(step))[0]
        while self.done < end:
            rollout = []
            for _ in range(8):
                log_probabilities = self.look(step.observation, step.action_mask)[0]
                running = log_probabilities.softmax(1).cumsum(1)
                sampled = torch.searchsorted(
                    running, (1 - torch.rand(self.games, 1)) * running[:, -1:]
                )[:, 0]
                step, transitions = env.step(sampled.numpy())
                rollout.append(transitions)
            figures = self.update(self.examples(rollout, env.players))
            self.done += 8 * self.games
        self.done = end
        return figures

    @torch.no_grad()
    def look(self, observation, mask):
        return self.network(torch.tensor(observation), torch.tensor(mask))

    def examples(self, rollout, players):
        """Advantages by GAE. They run back along each seat's own transitions, never a rival's."""
        later, rows = torch.zeros(self.games, players), []
        for t in reversed(rollout):
            log_probabilities, value = self.look(t.observation, t.action_mask)
            next_value = self.look(t.next_observation, t.next_action_mask)[1]
            going_on = torch.tensor(~(t.terminated | t.truncated))
            ahead = next_value + 0.6 * later[t.game, t.seat]
            later[t.game, t.seat] = advantage = torch.tensor(t.reward) + going_on * ahead - value
            played = map(torch.tensor, (t.observation, t.action_mask, t.action))
            rows.append((*played, log_probabilities, advantage, value + advantage))
        return [torch.cat(column) for column in zip(*rows, strict=True)]

    def update(self, examples):
        left = max(1 - self.done / self.task.steps, 0)  # the rate and the magnet fade to nothing
        self.optimizer.param_groups[0]["lr"] = self.rate * left
        for rows in torch.randperm(len(examples[0])).tensor_split(8):
            observation, mask, action, old, advantage, target = (c[rows] for c in examples)
            new, value = self.network(observation, mask)
            ratio = (new - old).gather(1, action[:, None])[:, 0].exp()
            gain = ratio * (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            drift, entropy = (new.softmax(1) * (new - old)).sum(1), -(new.softmax(1) * new).sum(1)
            # So much rides on a call that a weak pull would let the policy stop trying it.
            pull = self.magnet * left * torch.where(mask[:, CHICAGO] == 1, 30, 1)
            error = (value - target).square()
            loss = (self.stay * drift - gain - pull * entropy + 3 * error).mean()
            self.optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 0.5)
            self.optimizer.step()
        return {"entropy": entropy.mean().item(), "value_error": error.mean().item()}

    def act_batch(self, step):
        return self.look(step.observation, step.action_mask)[0].argmax(1)

    def state_dict(self):
        state = self.network.state_dict() | {"done": np.array(self.done)}
        for index, moments in self.optimizer.state_dict()["state"].items():
            state |= {f"adam {index} {name}": value for name, value in moments.items()}
        return state

    def load_state_dict(self, state):
        self.done, moments = int(state.pop("done")), {}
        for key in [key for key in state if key.startswith("adam ")]:
            _, index, name = key.split()
            moments.setdefault(int(index), {})[name] = state.pop(key)
        self.network.load_state_dict(state)
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})

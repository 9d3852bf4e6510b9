"""The policy network, which PPO trains and `ppo` plays, with the critic that only training uses."""

import itertools

import torch
from torch import Tensor, nn

from chicago_agents.networks.graph import Graph
from chicago_agents.networks.shapes import CARD_FEATURES, PolicyShape
from chicago_agents.networks.tracing import trace
from chicago_env.cards.state import ACTIONS, CHICAGO, HAND_SIZE, PLAY

# What the card scorer says of each card: how much to discard it, to play it, and to call with it.
_CARD_SCORES = 3
_CRITIC_WIDTH = 64


def _scores_to_logits() -> Tensor:
    """A discard's logit is the sum of its cards' scores, and a call's the sum over the hand."""
    matrix = torch.zeros(HAND_SIZE, _CARD_SCORES, ACTIONS)
    for slot in range(HAND_SIZE):
        matrix[slot, 0, :PLAY] = (torch.arange(PLAY) >> slot) & 1
        matrix[slot, 1, PLAY + slot] = matrix[slot, 2, CHICAGO] = 1
    return matrix.flatten(0, 1)


def _layers(*widths: int) -> nn.ModuleList:
    return nn.ModuleList(nn.Linear(*size) for size in itertools.pairwise(widths))


class PolicyNetwork(nn.Module):
    """An MLP from the observation to logits, plus one scorer that the hand's cards share."""

    scores_to_logits: Tensor

    def __init__(self, shape: PolicyShape, critic_inputs: int = 0) -> None:
        super().__init__()
        self.shape, width, last = shape, shape.card_width, (shape.inputs, *shape.hidden)[-1]
        self.activate = torch.tanh if shape.activation == "tanh" else torch.relu
        self.trunk = _layers(shape.inputs, *shape.hidden)
        self.card = _layers(CARD_FEATURES, width, width, _CARD_SCORES) if width else _layers()
        self.head = nn.Linear(last, ACTIONS)
        self.context = nn.Linear(last, width) if width else None
        self.critic = (
            _layers(last + critic_inputs, _CRITIC_WIDTH, 1) if critic_inputs else _layers()
        )
        fixed = [name for name in ("shift", "scale") if shape.input_clip]
        self.input = nn.ParameterDict(
            {name: nn.Parameter(torch.ones(shape.inputs), requires_grad=False) for name in fixed}
        )
        self.register_buffer("scores_to_logits", _scores_to_logits(), persistent=False)

    def forward(self, observation: Tensor) -> dict[str, Tensor]:
        # Copied, because BLAS may round differently at each alignment that NumPy's memory has.
        hidden = observation[:, : self.shape.inputs].contiguous()
        if clip := self.shape.input_clip:
            hidden = ((hidden - self.input["shift"]) * self.input["scale"]).clamp(-clip, clip)
        by_feature = hidden[:, : CARD_FEATURES * HAND_SIZE].unflatten(1, (-1, HAND_SIZE))
        for layer in self.trunk:
            hidden = self.activate(layer(hidden))
        logits = self.head(hidden)
        if self.context is not None:
            cards = self.card[0](by_feature.transpose(1, 2).contiguous())
            cards = self.activate(
                self.card[1](self.activate(cards + self.context(hidden)[:, None]))
            )
            # The observation starts with a flag for each slot that holds a card.
            scores = self.card[2](cards) * observation[:, :HAND_SIZE, None]
            logits = logits.addmm(scores.flatten(1), self.scores_to_logits)
        return {"logits": logits, "hidden": hidden}

    def value(self, hidden: Tensor, privileged: Tensor) -> Tensor:
        """The critic, which may see more than the policy does."""
        return self.critic[1](self.critic[0](torch.cat([hidden, privileged], 1)).relu())


def policy_graph(shape: PolicyShape) -> Graph:
    with torch.random.fork_rng([]):
        return trace(PolicyNetwork(shape), {"observation": (shape.inputs,)})

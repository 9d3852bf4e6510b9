"""The policy and critic in torch. `models.forward` runs the same policy in compiled code."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from chicago_agents.algorithms.ppo.hidden import HIDDEN_SIZE
from chicago_agents.algorithms.ppo.own_network import OwnModule
from chicago_agents.models.shapes import CARD_FEATURES, CARD_SCORES, Shape
from chicago_agents.plugins.classes import UserClass
from chicago_env.cards.state import ACTIONS, CHICAGO, HAND_SIZE, PLAY

_CRITIC_WIDTH = 64
_ILLEGAL = -1e9  # its exponential is 0, and unlike infinity it gives no NaN in the entropy
# Most calls fail. A policy that starts by calling half the time learns never to try one.
_FIRST_CALL_LOGIT = -2.0


def _scores_to_logits() -> Tensor:
    """A discard's logit is the sum of its cards' scores, and a call's the sum over the hand."""
    matrix = torch.zeros(HAND_SIZE, CARD_SCORES, ACTIONS)
    for slot in range(HAND_SIZE):
        matrix[slot, 0, :PLAY] = (torch.arange(PLAY) >> slot) & 1
        matrix[slot, 1, PLAY + slot] = matrix[slot, 2, CHICAGO] = 1
    return matrix.flatten(0, 1)


class Network(nn.Module):
    """Takes the observation, then what `hidden` shows to the critic alone."""

    scores_to_logits: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.activate = torch.tanh_ if shape.activation == "tanh" else torch.relu_
        layers = {name: nn.Linear(*size) for name, size in shape.layers().items()}
        self.trunk = nn.ModuleList(v for name, v in layers.items() if name.startswith("trunk"))
        self.card = nn.ModuleList(v for name, v in layers.items() if name.startswith("card"))
        self.head, self.context = layers["head"], layers.get("context")
        widths = self.head.in_features + HIDDEN_SIZE, _CRITIC_WIDTH
        self.critic = nn.ModuleList([nn.Linear(*widths), nn.Linear(_CRITIC_WIDTH, 1)])
        fixed = [name for name in ("shift", "scale") if shape.input_clip]
        self.input = nn.ParameterDict(
            {name: nn.Parameter(torch.ones(shape.inputs), requires_grad=False) for name in fixed}
        )
        self.register_buffer("scores_to_logits", _scores_to_logits(), persistent=False)

        last = [self.head, self.critic[-1], *self.card[-1:]]
        for layer in (*layers.values(), *self.critic):
            nn.init.orthogonal_(layer.weight, 0.01 if layer in last else 2**0.5)
            nn.init.zeros_(layer.bias)
        self.head.bias.data[CHICAGO] = _FIRST_CALL_LOGIT

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The logits before masking, and the values."""
        # Copied, because BLAS may round differently at each alignment that NumPy's memory has.
        trunk = features[:, : self.shape.inputs].contiguous()
        if clip := self.shape.input_clip:
            trunk = ((trunk - self.input["shift"]) * self.input["scale"]).clamp(-clip, clip)
        slots = trunk[:, : CARD_FEATURES * HAND_SIZE]
        for layer in self.trunk:
            trunk = self.activate(layer(trunk))
        logits = self.head(trunk)
        if self.context is not None:
            cards = slots.unflatten(1, (-1, HAND_SIZE)).transpose(1, 2).contiguous()
            cards = self.card[0](cards) + self.context(trunk)[:, None]
            cards = self.activate(self.card[1](self.activate(cards).flatten(0, 1)))
            scores = self.card[2](cards).view(len(features), -1)
            logits = logits.addmm(scores, self.scores_to_logits)
        seen = torch.cat([trunk, features[:, -HIDDEN_SIZE:]], dim=1)
        return logits, self.critic[1](self.critic[0](seen).relu_())

    def tensors(self) -> dict[str, np.ndarray]:
        """A copy of the weights, as a model file holds them."""
        return {name: p.detach().cpu().numpy().T.copy() for name, p in self.named_parameters()}

    def load_tensors(self, tensors: dict[str, np.ndarray]) -> None:
        """An exported model has no critic, so this one's is then kept.

        Inputs that the model did not have start with no weight.
        """
        for name, parameter in self.named_parameters():
            if name in tensors:
                stored = torch.from_numpy(tensors[name].T.copy())
                added = (0, parameter.shape[-1] - stored.shape[-1])
                parameter.data.copy_(nn.functional.pad(stored, added, value=name == "input.scale"))


class NetworkPolicy(MaskableActorCriticPolicy):
    """A `Network` as MaskablePPO's policy. It masks its logits itself, which is faster."""

    def __init__(
        self, *spaces_and_schedule: Any, shape: Shape | UserClass, call_entropy: float
    ) -> None:
        self._shape, self._call_entropy = shape, call_entropy
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        shape = self._shape
        size = self.observation_space.shape[0] - HIDDEN_SIZE  # type: ignore[index]
        self.network = Network(shape) if isinstance(shape, Shape) else OwnModule(shape, size)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def log_chances(self, features: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network(features)
        legal = torch.as_tensor(masks, dtype=torch.bool, device=logits.device).view_as(logits)
        return torch.where(legal, logits, _ILLEGAL).log_softmax(dim=1), values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self.log_chances(obs, action_masks)
        if deterministic:
            actions = log_chances.argmax(dim=1, keepdim=True)
        else:
            running = log_chances.softmax(dim=1).cumsum(dim=1)
            # Above 0 and at most the total, so an action with no chance is never picked.
            lots = (1 - torch.rand_like(values)) * running[:, -1:]
            actions = torch.searchsorted(running, lots)
        return actions[:, 0], values, log_chances.gather(1, actions)[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self.log_chances(obs, action_masks)
        entropy = -(log_chances.softmax(dim=1) * log_chances).sum(dim=1)
        # So much rides on a call that the usual bonus lets the policy stop trying it for good.
        entropy = entropy * torch.where(action_masks[:, CHICAGO], self._call_entropy, 1.0)
        return values, log_chances.gather(1, actions[:, None])[:, 0], entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self.network(obs)[1]

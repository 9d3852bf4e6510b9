"""A network as MaskablePPO's policy."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from chicago_agents.algorithms.ppo.custom_network import CustomModule
from chicago_agents.algorithms.ppo.hidden import HIDDEN_SIZE
from chicago_agents.networks import tracing
from chicago_agents.networks.policy import PolicyNetwork
from chicago_agents.networks.shapes import PolicyShape
from chicago_agents.plugins.classes import UserClass
from chicago_env.cards.state import CHICAGO

_ILLEGAL = -1e9  # its exponential is 0, and unlike infinity it gives no NaN in the entropy
# Most calls fail. A policy that starts by calling half the time learns never to try one.
_FIRST_CALL_LOGIT = -2.0


class Network(nn.Module):
    """Takes the observation, then what `hidden` shows to the critic alone."""

    def __init__(self, shape: PolicyShape) -> None:
        super().__init__()
        self.module = net = PolicyNetwork(shape, HIDDEN_SIZE)
        # The order is that of the random draws, on which a seed's weights depend.
        layers = filter(None, [*net.trunk, net.head, net.context, *net.card, *net.critic])
        last = [net.head, net.critic[-1], *net.card[-1:]]
        for layer in layers:
            nn.init.orthogonal_(layer.weight, 0.01 if layer in last else 2**0.5)
            nn.init.zeros_(layer.bias)
        net.head.bias.data[CHICAGO] = _FIRST_CALL_LOGIT

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The logits before masking, and the values."""
        out = self.module(features[:, :-HIDDEN_SIZE])
        return out["logits"], self.module.value(out["hidden"], features[:, -HIDDEN_SIZE:])

    def tensors(self) -> dict[str, np.ndarray]:
        return tracing.tensors_of(self.module)

    def load_tensors(self, tensors: dict[str, np.ndarray]) -> None:
        """An exported model has no critic, so this one's is then kept."""
        tracing.load_tensors(self.module, tensors)


class NetworkPolicy(MaskableActorCriticPolicy):
    """A `Network` as MaskablePPO's policy. It masks its logits itself, which is faster."""

    def __init__(
        self,
        *spaces_and_schedule: Any,
        shape: PolicyShape | UserClass,
        version: int,
        call_entropy: float,
    ) -> None:
        self._shape, self._version, self._call_entropy = shape, version, call_entropy
        super().__init__(*spaces_and_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        shape = self._shape
        self.network = (
            Network(shape) if isinstance(shape, PolicyShape) else CustomModule(shape, self._version)
        )
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def log_probabilities(self, features: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network(features)
        legal = torch.as_tensor(masks, dtype=torch.bool, device=logits.device).view_as(logits)
        return torch.where(legal, logits, _ILLEGAL).log_softmax(dim=1), values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self.log_probabilities(obs, action_masks)
        if deterministic:
            actions = log_probabilities.argmax(dim=1, keepdim=True)
        else:
            running = log_probabilities.softmax(dim=1).cumsum(dim=1)
            # Above 0 and at most the total, so an action with no chance is never picked.
            lots = (1 - torch.rand_like(values)) * running[:, -1:]
            actions = torch.searchsorted(running, lots)
        return actions[:, 0], values, log_probabilities.gather(1, actions)[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self.log_probabilities(obs, action_masks)
        entropy = -(log_probabilities.softmax(dim=1) * log_probabilities).sum(dim=1)
        # So much rides on a call that the usual bonus lets the policy stop trying it for good.
        entropy = entropy * torch.where(action_masks[:, CHICAGO], self._call_entropy, 1.0)
        return values, log_probabilities.gather(1, actions[:, None])[:, 0], entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self.network(obs)[1]

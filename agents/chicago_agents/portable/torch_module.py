"""A trained model as a torch module that gives its probabilities."""

from typing import Any

import torch
from torch import Tensor, nn

from chicago_agents.algorithms.ppo.custom_network import CustomLogits
from chicago_agents.models.agent import ModelAgent, PartneredPlayer
from chicago_agents.models.custom import CustomAgent
from chicago_agents.models.value_agent import ValueAgent
from chicago_agents.networks.tracing import GraphModule
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.state import ACTIONS, KEEP

Inputs = dict[str, Tensor]


class _Logits(GraphModule):
    def forward(self, inputs: Inputs) -> Tensor:  # type: ignore[override]
        return super().forward(inputs)["logits"]


class _Values(GraphModule):
    def forward(self, inputs: Inputs) -> Tensor:  # type: ignore[override]
        out, refusal = super().forward(inputs), inputs["refusal"].long()[:, None]
        # The last two actions answer a call, an open card or four of a kind. The inputs of the
        # two questions that are not being asked are zero, and so are their values here.
        call = nn.functional.pad(out["call"], (1, 0))
        discards = torch.cat([torch.full_like(refusal, KEEP), refusal], 1)
        open_card = out["discard"].gather(1, discards) * (refusal > 0)
        answers = call + open_card + inputs["choice_values"]
        return torch.cat([out["discard"], out["trick"], answers], 1)


class Probabilities(nn.Module):
    """`scores(inputs)` gives the logits or values from which the probabilities follow."""

    def __init__(self, scores: nn.Module, temperature: float) -> None:
        super().__init__()
        self.scores, self.temperature = scores, temperature

    def forward(self, **inputs: Tensor) -> Tensor:
        scores = self.scores(inputs).masked_fill(inputs["action_mask"] == 0, -torch.inf)
        if self.temperature:
            return (scores / self.temperature).softmax(1)
        actions = torch.arange(ACTIONS, device=scores.device)
        return (scores.argmax(1, keepdim=True) == actions).to(scores.dtype)


def trained_part(agent: Any) -> ModelAgent:
    """The model behind a name or an object from `make`. A partner is left out."""
    found = resolve(agent.trained if isinstance(agent, PartneredPlayer) else agent)
    if not isinstance(found, ModelAgent) or found.model.shape.kind in ("table", "algorithm"):
        raise ValueError(
            f"{found.name} is not a network of the lab's training; only champion, ppo, and "
            "models from ppo, policy_iteration or export can leave the lab"
        )
    if found.searches:
        raise ValueError(f"{found.name} searches, which no network can do; leave out samples")
    return found


def to_torch(agent: Any) -> nn.Module:
    """A trained model as a torch module, with a copy of its weights.

    `module(**inputs)` gives what `agent.action_probabilities(batch)` does, where `inputs` is
    `agent.inputs(batch)` as tensors. For a model with a partner, that holds in the rows of the
    decisions that it learned.
    """
    found = trained_part(agent)
    graph, tensors = found.model.graph, found.model.tensors
    if isinstance(found, CustomAgent):
        scores: nn.Module = CustomLogits(found)
    else:
        scores = (_Values if isinstance(found, ValueAgent) else _Logits)(graph, tensors)
    return Probabilities(scores, found.temperature).eval()

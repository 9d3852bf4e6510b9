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
    """Return a trained model as a torch module, with a copy of its weights that you can train on.

    - `agent`: `ppo`, `champion`, a run folder or a model file, by name or from `make`. Scripted
      bots, tables, searches and your own algorithm have no network to take out.

    A model from `make` has the method `inputs(batch)`, which gives all that its network takes, as
    arrays by name. Given those as tensors, the module returns what `action_probabilities(batch)`
    does. Its parameters are the model file's, whose matrices have a row for each input.

    A model with a partner comes without it, so use only the rows of the decisions that it learned.
    Torch rounds differently from the lab, so at temperature 0 it can choose the other of two almost
    equal moves.

    ```python
    import torch

    import chicago_agents
    import chicago_env

    games = chicago_env.BatchEnv(games=8, seed=0)
    games.reset()
    agent = chicago_agents.make("ppo", temperature=1)
    inputs = {name: torch.as_tensor(array) for name, array in agent.inputs(games).items()}
    probabilities = chicago_agents.to_torch(agent)(**inputs).detach().numpy()
    assert abs(probabilities - agent.action_probabilities(games)).max() < 1e-4
    ```

    ### The inputs of each kind of model

    - `ppo`, a model from PPO or `export`, and your own network take `observation` and
      `action_mask`. Any of the environments gives those.
    - With `proofs=true`, or under a table custom that they never met, the same models need the mask
      from `inputs`, which leaves only the moves that the lab would allow them.
    - `champion`, a model from policy iteration, and your own network on the same
      [inputs](network-inputs.md) take `cards`, `table` and more. Only `inputs` gives those, since
      they come from the lab's tables of draws and its chance of winning.
    """
    found = trained_part(agent)
    graph, tensors = found.model.graph, found.model.tensors
    if isinstance(found, CustomAgent):
        scores: nn.Module = CustomLogits(found)
    else:
        scores = (_Values if isinstance(found, ValueAgent) else _Logits)(graph, tensors)
    return Probabilities(scores, found.temperature).eval()

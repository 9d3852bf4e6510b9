"""A user's own torch module, as the network of PPO and as an agent."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from chicago_agents.algorithms.ppo.network_inputs import NetworkInputs
from chicago_agents.algorithms.protocol import DIVERGED
from chicago_agents.algorithms.saving import Probe, StateCheck
from chicago_agents.base.batches import BatchLike, Decisions, as_batch
from chicago_agents.models.custom import CustomAgent
from chicago_agents.plugins.classes import UserClass
from chicago_agents.plugins.errors import PluginError, blaming
from chicago_agents.plugins.generators import borrowed_globals, seed_globals
from chicago_env.cards.layout import version_for
from chicago_env.cards.state import ACTIONS


class CustomModule(nn.Module):
    """Gives it the members of `Network`, and keeps the critic's hidden features from it."""

    def __init__(self, code: UserClass, observation_version: int) -> None:
        super().__init__()
        self.name, self.inputs = code.name, NetworkInputs(code, observation_version)
        observations = self.inputs.shapes if self.inputs.by_name else self.inputs.size
        if not issubclass(code.cls, nn.Module):
            raise PluginError(f"the network {code.name} must be a torch.nn.Module")
        with blaming(f"{code.name}.__init__"):
            self.module = code.build(observations=observations, actions=ACTIONS)
        self._checked = StateCheck(code.name, self._state())

    def call(self, inputs: dict[str, Tensor]) -> Any:
        if self.inputs.by_name:
            return self.module(**{name: inputs[name] for name in self.inputs.shapes})
        return self.module(inputs["observation"])

    def features(self, step: Any) -> Tensor:
        needs_the_lab = self.inputs.needs_the_lab
        return torch.as_tensor(
            self.inputs.flat(as_batch(step)) if needs_the_lab else step.observation
        )

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        rows = len(features)
        with blaming(f"{self.name}.forward"):
            answer = self.call(self.inputs.named(features))
        parts = answer if isinstance(answer, tuple | list) else [answer]
        given = [tuple(p.shape) if isinstance(p, Tensor) else type(p).__name__ for p in parts]
        if given not in ([(rows, ACTIONS), (rows,)], [(rows, ACTIONS), (rows, 1)]):
            raise PluginError(
                f"{self.name}.forward must give (logits, value) of the shapes ({rows}, {ACTIONS}) "
                f"and ({rows},) for {rows} observations, not {' and '.join(map(str, given))}"
            )
        for name, out in zip(("logits", "value"), answer, strict=True):
            if out.dtype != torch.float32 or out.isnan().any() or (out == np.inf).any():
                self.tensors()  # which names a weight that is to blame
                raise PluginError(
                    f"{self.name}.forward must give its {name} as finite float32 numbers; "
                    f"if it did so at first, {DIVERGED}"
                )
        return answer[0], answer[1].reshape(rows, 1)

    def tensors(self) -> dict[str, np.ndarray]:
        return self._checked(self._state())

    def _state(self) -> dict[str, np.ndarray]:
        with blaming(f"{self.name}.state_dict"):
            return {k: v.detach().cpu().numpy().copy() for k, v in self.module.state_dict().items()}

    def load_tensors(self, tensors: dict[str, np.ndarray]) -> None:
        own = {k: torch.tensor(v) for k, v in tensors.items() if not k.startswith("adam/")}
        with blaming(f"{self.name}.load_state_dict"):
            self.module.load_state_dict(own)


def check_network(code: UserClass, step: Decisions, learns_from_data: bool) -> None:
    """Try a throwaway instance, so that a breach of the contract shows before any training."""
    network = CustomModule(code, version_for(step.rules))
    if learns_from_data and network.inputs.needs_the_lab:
        raise PluginError(f"data holds only the observation, and {code.name}.inputs asks for more")
    features = network.features(step)
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise PluginError(f"{code.name}.__init__ makes no parameters to train")
    network.tensors()
    for name, out in zip(("logits", "value"), network(features), strict=True):
        if not out.isfinite().all():
            raise PluginError(f"{code.name}.forward must give its {name} as finite float32 numbers")
        if not out.requires_grad:
            raise PluginError(f"{code.name}.forward gives {name} that no gradient can pass through")
    network.eval()(features[:1])  # as the last game of a tournament asks it


def check_saved_network(live: CustomModule, saved: CustomAgent, probe: Probe) -> None:
    """Compare the logits and values of the live network with those of the saved one."""
    state, device = live.tensors(), next(live.parameters()).device
    modes = {module: module.training for module in live.modules()}
    with borrowed_globals():
        seed_globals(0)  # not the run's seed, so that what was drawn and not saved comes out anew
        loaded = saved.build(None).network

    @torch.no_grad()
    def answer(module: nn.Module, step: Decisions) -> np.ndarray:
        network, place = (live, device) if module is live.module else (loaded, None)
        outputs = network.eval()(network.features(step).to(place))
        network.load_tensors(state)  # a forward pass may update running statistics
        logits, value = (out.cpu().numpy() for out in outputs)
        return np.column_stack([np.where(step.action_mask, logits, 0), value])

    # A model plays on the CPU, which rounds otherwise than a GPU does.
    tolerance = 1e-4 if device.type == "cpu" else 1e-2
    probe.compare(live.name, live.module, loaded.module, answer, tolerance)
    for module, training in modes.items():
        module.training = training


class _Player:
    def __init__(self, agent: CustomAgent) -> None:
        with torch.random.fork_rng([]):  # its first weights are about to be replaced
            self.network = CustomModule(agent.code, version_for(agent.model.rules)).eval()
        self._temperature = agent.temperature
        self.load(agent.model.tensors)

    def load(self, tensors: dict[str, np.ndarray]) -> None:
        self.network.load_tensors(tensors)

    def inputs(self, batch: BatchLike) -> dict[str, np.ndarray]:
        return self.network.inputs.arrays(as_batch(batch))

    @torch.no_grad()
    def act_batch(self, step: Any) -> np.ndarray:
        logits = self._logits(step)
        if self._temperature:
            logits = logits - self._temperature * torch.empty_like(logits).exponential_().log()
        return logits.argmax(1).numpy()

    @torch.no_grad()
    def action_probabilities(self, step: Any) -> np.ndarray:
        if not self._temperature:
            return np.eye(ACTIONS)[self.act_batch(step)]
        return (self._logits(step).double() / self._temperature).softmax(1).numpy()

    def _logits(self, step: Any) -> Tensor:
        logits = self.network(self.network.features(step))[0]
        return logits.masked_fill(torch.as_tensor(step.action_mask) == 0, -np.inf)


class CustomLogits(nn.Module):
    """A new instance of an agent's network, from its inputs by name to its logits."""

    def __init__(self, agent: CustomAgent) -> None:
        super().__init__()
        self.network = _Player(agent).network

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        return self.network.call(inputs)[0]


def network_agent(code: UserClass, **model: Any) -> CustomAgent:
    return CustomAgent(code, _Player, **model)

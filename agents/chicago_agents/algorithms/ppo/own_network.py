"""A user's own torch module, as the network of PPO and as an agent."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from chicago_agents.algorithms.protocol import DIVERGED
from chicago_agents.algorithms.saving import Probe, StateCheck
from chicago_agents.base.batches import Decisions
from chicago_agents.models.own import OwnAgent
from chicago_agents.plugins.classes import UserClass
from chicago_agents.plugins.errors import PluginError, blaming
from chicago_agents.plugins.generators import borrowed_globals, seed_globals
from chicago_env.cards.layout import SIZES, version_for
from chicago_env.cards.state import ACTIONS


class OwnModule(nn.Module):
    """Gives it the members of `Network`, and keeps the critic's hidden features from it."""

    def __init__(self, code: UserClass, observations: int) -> None:
        super().__init__()
        self.name, self._observations = code.name, observations
        if not issubclass(code.cls, nn.Module):
            raise PluginError(f"the network {code.name} must be a torch.nn.Module")
        with blaming(f"{code.name}.__init__"):
            self.module = code.build(observations=observations, actions=ACTIONS)
        self._checked = StateCheck(code.name, self._state())

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        rows = len(features)
        with blaming(f"{self.name}.forward"):
            # Copied, because BLAS may round differently at each alignment that NumPy's memory has.
            answer = self.module(features[:, : self._observations].clone())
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


def check_network(code: UserClass, observations: np.ndarray) -> None:
    """Try a throwaway instance, so that a breach of the contract shows before any training."""
    network = OwnModule(code, observations.shape[1])
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise PluginError(f"{code.name}.__init__ makes no parameters to train")
    network.tensors()
    for name, out in zip(("logits", "value"), network(torch.tensor(observations)), strict=True):
        if not out.isfinite().all():
            raise PluginError(f"{code.name}.forward must give its {name} as finite float32 numbers")
        if not out.requires_grad:
            raise PluginError(f"{code.name}.forward gives {name} that no gradient can pass through")
    network.eval()(torch.tensor(observations[:1]))  # as the last game of a tournament asks it


def check_saved_network(live: OwnModule, saved: OwnAgent, probe: Probe) -> None:
    """Compare the logits and values of the live network with those of the saved one."""
    state, device = live.tensors(), next(live.parameters()).device
    modes = {module: module.training for module in live.modules()}
    with borrowed_globals():
        seed_globals(0)  # not the run's seed, so that what was drawn and not saved comes out anew
        loaded = saved.build(None).network

    @torch.no_grad()
    def answer(module: nn.Module, step: Decisions) -> np.ndarray:
        network, place = (live, device) if module is live.module else (loaded, None)
        outputs = network.eval()(torch.as_tensor(step.observation, device=place))
        network.load_tensors(state)  # a forward pass may update running statistics
        logits, value = (out.cpu().numpy() for out in outputs)
        return np.column_stack([np.where(step.action_mask, logits, 0), value])

    # A model plays on the CPU, which rounds otherwise than a GPU does.
    tolerance = 1e-4 if device.type == "cpu" else 1e-2
    probe.compare(live.name, live.module, loaded.module, answer, tolerance)
    for module, training in modes.items():
        module.training = training


class _Player:
    def __init__(self, agent: OwnAgent) -> None:
        with torch.random.fork_rng([]):  # its first weights are about to be replaced
            self.network = OwnModule(agent.code, SIZES[version_for(agent.model.rules)]).eval()
        self._temperature = agent.temperature
        self.load(agent.model.tensors)

    def load(self, tensors: dict[str, np.ndarray]) -> None:
        self.network.load_tensors(tensors)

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
        logits = self.network(torch.as_tensor(step.observation))[0]
        return logits.masked_fill(torch.as_tensor(step.action_mask) == 0, -np.inf)


def network_agent(code: UserClass, **model: Any) -> OwnAgent:
    return OwnAgent(code, _Player, **model)

"""The weights of two networks of values in memory, and together with a game's tables."""

import math

import numpy as np

from chicago_agents.base.compiled import POLICY
from chicago_agents.estimates.corrections import packed
from chicago_agents.estimates.draws.worth import odds_tables
from chicago_agents.estimates.winning import MEMO, win_model
from chicago_agents.models.shapes import CHANCES, NETWORKS, Sizes, ValueShape
from chicago_agents.models.values.network import BRAIN, network_policy
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import KNOWLEDGE
from chicago_env.jit.intrinsics import policy_address

_LINE = 16  # floats in a cache line; vector loads are quickest if each tensor starts on one


def _starts(sizes: Sizes) -> np.ndarray:
    return np.cumsum([0, *(-(-math.prod(size) // _LINE) * _LINE for size in sizes.values())])


def views_of(flat: np.ndarray, sizes: Sizes) -> dict[str, np.ndarray]:
    return {
        name: flat[start : start + math.prod(size)].reshape(size)
        for (name, size), start in zip(sizes.items(), _starts(sizes), strict=False)
    }


class Weights:
    """All tensors of a shape, as views of the one array `flat`. Those not given are zero."""

    def __init__(self, shape: ValueShape, tensors: dict[str, np.ndarray] | None = None) -> None:
        self.shape, sizes = shape, shape.tensors()
        length = _starts(sizes)[-1]
        memory = np.zeros(length + _LINE, np.float32)
        self.flat = memory[-(memory.ctypes.data // 4) % _LINE :][:length]
        self.tensors = views_of(self.flat, sizes)
        self._networks: dict[str, dict[str, np.ndarray]] = {}
        for name, tensor in self.tensors.items():
            net, _, part = name.partition(".")
            self._networks.setdefault(net, {})[part] = tensor
        for name in sizes if tensors else ():
            self.tensors[name][...] = tensors[name]  # type: ignore[index]

    def network(self, net: str) -> dict[str, np.ndarray]:
        return self._networks[net]


class Brain:
    """A `BRAIN` record and the networks' `policy`. It keeps alive all that they point to."""

    def __init__(
        self,
        weights: Weights,
        rules: Rules,
        players: int,
        temperature: float = 0,
        corrects: bool = True,
    ) -> None:
        (odds, tables), first = odds_tables(rules, players), weights.shape.first
        corrections = packed(weights.network(CHANCES), rules, players)
        self._kept = (weights, tables, corrections)
        self.record = np.zeros(1, BRAIN)
        self.record["context"] = (odds, win_model(rules, players), first)
        if corrects and not first:
            self.record["context"]["winning"]["corrections"] = corrections.ctypes.data
        self.record["temperature"], layers = temperature, weights.shape.layers()
        for net in NETWORKS:
            network, tensors = self.record[net][0], weights.network(net)
            network["count"] = len(layers)
            for place, (name, size) in enumerate(layers.items()):
                addresses = (tensors[f"{name}.{kind}"].ctypes.data for kind in ("weight", "bias"))
                network["layers"][place] = (*addresses, *size)
        address = policy_address(network_policy, KNOWLEDGE)
        self.policy = np.array([(address, self.record.ctypes.data)], POLICY)[0]

    def for_one_thread(self) -> "Brain":
        """Let it remember chances of winning, of which every move of a round asks the same few."""
        self._memo = np.zeros(1, MEMO)
        self.record["context"]["winning"]["memo"] = self._memo.ctypes.data
        return self

"""SOAP: Adam, in the axes along which each layer's gradient varies. Torch has no such optimiser.

The inputs are many, alike and of unlike sizes, which slows plain Adam down.
"""

from typing import NamedTuple

import numpy as np

from chicago_agents.networks.graph import Weights

_MOMENTUM, _MEMORY = 0.9, 0.98  # of the mean gradient; of its squares and products
_UPDATES_A_TURN = 20  # the axes are found again this often, and a few times early on
_WIDEST_TURNED = 512  # finding more axes than this would take longer than the update saves
# Below this a moment is set to 0. As it faded it would become subnormal, which is very slow.
_NEGLIGIBLE = 1e-20
# A model is a running average of the weights, which is steadier than the latest ones.
_AVERAGING = 0.05
# The win chance's correction has far fewer examples. Its axes are not turned, which keeps it
# smooth in the scores.
_CHANCES_RATE = 0.25

Arrays = dict[str, np.ndarray]


class _Turn(NamedTuple):
    """A rotation that is the identity outside these indices, which are often a small part."""

    indices: np.ndarray
    block: np.ndarray

    @classmethod
    def of(cls, axes: np.ndarray) -> "_Turn":
        indices = np.flatnonzero(axes.diagonal() != 1)
        return cls(indices, axes[np.ix_(indices, indices)])

    def inverse(self) -> "_Turn":
        return _Turn(self.indices, self.block.T)


def _turned(matrix: np.ndarray, turns: dict[int, _Turn]) -> np.ndarray:
    """`turns` has one for the rows under 0, and one for the columns under 1, or not."""
    matrix = matrix.copy()
    for side, (indices, block) in turns.items():
        if side:
            matrix[:, indices] = matrix.take(indices, 1) @ block
        else:
            matrix[indices] = block.T @ matrix[indices]
    return matrix


class _Layer:
    """Its bias is one more row of its weights. The moments are kept in the turned axes."""

    def __init__(self, inputs: int, outputs: int, widest_turned: int) -> None:
        self.state = {
            key: np.zeros((inputs + 1, outputs), np.float32) for key in ("mean", "square")
        }
        sides = enumerate((inputs + 1, outputs))
        self._sides = {side: size for side, size in sides if size <= widest_turned}
        for side, size in self._sides.items():
            self.state[f"products{side}"] = np.zeros((size, size), np.float32)
            self.state[f"axes{side}"] = np.eye(size, dtype=np.float32)
        self._turns: dict[int, _Turn] = {}  # made from the state when they are first needed

    def direction(self, slope: np.ndarray, count: int) -> np.ndarray:
        state, mean, square = self.state, self.state["mean"], self.state["square"]
        for side in self._sides if count % 2 or count < _UPDATES_A_TURN else ():
            products = state[f"products{side}"]
            products *= _MEMORY
            products += slope.T @ slope if side else slope @ slope.T
        if count % _UPDATES_A_TURN == 0 or count in (1, 2, 4, 8):
            self._find_axes()
        self._turns = self._turns or {side: _Turn.of(state[f"axes{side}"]) for side in self._sides}
        slope = _turned(slope, self._turns)
        mean += (1 - _MOMENTUM) * (slope - mean)
        square += (1 - _MEMORY) * (slope * slope - square)
        step = mean / ((1 - _MOMENTUM**count) * (np.sqrt(square / (1 - _MEMORY**count)) + 1e-6))
        return _turned(step, {side: turn.inverse() for side, turn in self._turns.items()})

    def _find_axes(self) -> None:
        state, turns, self._turns = self.state, {}, {}
        for array in state.values():
            array[abs(array) < _NEGLIGIBLE] = 0
        for side, size in self._sides.items():
            # Many inputs are always 0, such as those of absent seats, and need no turning.
            products, axes = state[f"products{side}"], np.eye(size, dtype=np.float32)
            used = np.ix_(*[np.flatnonzero(products.diagonal())] * 2)
            axes[used] = np.linalg.eigh(products[used].astype(float))[1]
            turns[side] = _Turn.of(state[f"axes{side}"].T @ axes)
            state[f"axes{side}"][...] = axes
        squared = {side: _Turn(indices, block**2) for side, (indices, block) in turns.items()}
        state["mean"][...] = _turned(state["mean"], turns)
        state["square"][...] = _turned(state["square"], squared)


class Optimiser:
    def __init__(self, weights: Weights, decay: float) -> None:
        self.weights, self.average = weights, Weights(weights.graph, weights.tensors)
        # The history must not take the first layer past the limit, as it gains most from turning.
        widest = _WIDEST_TURNED + weights.graph.input_shapes().get("table_history", (0,))[0]
        self._layers = {
            net: {
                name: _Layer(inputs, outputs, 0 if net == "chances" else widest)
                for name, (inputs, outputs) in weights.graph.layers(f"{net}.").items()
            }
            for net in ("draws", "tricks", "chances")
        }
        self._decay, self._counts = decay, np.zeros(len(self._layers), np.int64)

    def step(self, gradient: Weights, networks: list[str], rate: float) -> None:
        for net in networks:
            self._counts[place := list(self._layers).index(net)] += 1
            count, size = (
                int(self._counts[place]),
                rate * (_CHANCES_RATE if net == "chances" else 1),
            )
            weights, slopes = self.weights.under(net), gradient.under(net)
            for name, layer in self._layers[net].items():
                weight, bias = f"{name}.weight", f"{name}.bias"
                step = size * layer.direction(np.vstack([slopes[weight], slopes[bias]]), count)
                if name not in ("head", "score"):
                    weights[weight] *= 1 - self._decay * size
                weights[weight] -= step[:-1]
                weights[bias] -= step[-1]
        share = max(_AVERAGING, 10 / (int(self._counts.max()) + 9))
        self.average.flat += share * (self.weights.flat - self.average.flat)

    def state(self) -> Arrays:
        """Its own arrays, which a checkpoint is read back into."""
        state: Arrays = {"weights": self.weights.flat, "average": self.average.flat}
        state["counts"] = self._counts
        for net, layers in self._layers.items():
            for name, layer in layers.items():
                state |= {f"{net}.{name}.{key}": array for key, array in layer.state.items()}
        return state

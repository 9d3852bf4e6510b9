"""A network as plain data: what tracing a torch module gives, and what a model file stores.

So a model plays without torch, and goes on playing after its module has been changed.
"""

import dataclasses
import functools
import math
from typing import Any

import numpy as np

MAX_NODES = 500
_CACHE_LINE = 16  # in floats; vector loads are quickest if each tensor starts on one

Tensors = dict[str, np.ndarray]


@dataclasses.dataclass(frozen=True, eq=False)
class Graph:
    """A node is `[name, operation, *arguments]`, and text among its arguments names an earlier one.

    `input`, `parameter` and `constant` make a value. `linear` takes one and a layer's name. The
    other operations mean what torch's do.
    """

    sizes: dict[str, list[int]]  # of its tensors; a weight has a row for each input
    nodes: list[list[Any]] = dataclasses.field(default_factory=list)
    outputs: dict[str, str] = dataclasses.field(default_factory=dict)

    def add(self, operation: str, *arguments: Any) -> str:
        """Append a node, and return its name."""
        if operation == "getitem":
            arguments = (arguments[0], _stored_index(arguments[1]))
        self.nodes.append([name := f"%{len(self.nodes)}", operation, *arguments])
        return name

    def stored(self) -> dict[str, Any]:
        return {"sizes": self.sizes, "nodes": self.nodes, "outputs": self.outputs}

    def layers(self, prefix: str = "") -> dict[str, list[int]]:
        """The inputs and outputs of each linear layer, by what follows the prefix in its name."""
        return {
            name.removeprefix(prefix).removesuffix(".weight"): size
            for name, size in self.sizes.items()
            if name.startswith(prefix) and name.endswith(".weight")
        }

    def input_shapes(self) -> dict[str, list[int]]:
        return {node[2]: node[3] for node in self.nodes if node[1] == "input"}

    @functools.cached_property
    def offsets(self) -> list[int]:
        """Where each tensor starts in one flat array, and where the last one ends."""
        lines = (-(-math.prod(size) // _CACHE_LINE) for size in self.sizes.values())
        return (_CACHE_LINE * np.cumsum([0, *lines])).tolist()


def with_values(argument: Any, values: dict[str, Any]) -> Any:
    """An argument with the values of the nodes that it names in their place."""
    if isinstance(argument, list | tuple):
        return [with_values(item, values) for item in argument]
    return values[argument] if isinstance(argument, str) and argument[:1] == "%" else argument


def _stored_index(index: Any) -> list[Any]:
    parts = index if isinstance(index, tuple) else (index,)
    if any(isinstance(part, list | tuple) for part in parts):
        raise ValueError("a network cannot index by a list; join slices with torch.cat")
    slices = ([p.start, p.stop, p.step] if isinstance(p, slice) else p for p in parts)
    return ["..." if part is ... else part for part in slices]


def index_of(stored: list[Any]) -> tuple[Any, ...]:
    """The index of a `getitem` node, as NumPy and torch take it."""
    return tuple(slice(*p) if isinstance(p, list) else ... if p == "..." else p for p in stored)


class Weights:
    """A graph's tensors, as views of the one array `flat`. Those not given are zero."""

    def __init__(self, graph: Graph, tensors: Tensors | None = None) -> None:
        *starts, length = graph.offsets
        memory = np.zeros(length + _CACHE_LINE, np.float32)
        self.graph, self.flat = graph, memory[-(memory.ctypes.data // 4) % _CACHE_LINE :][:length]
        self.tensors = {
            name: self.flat[start : start + math.prod(size)].reshape(size)
            for (name, size), start in zip(graph.sizes.items(), starts, strict=True)
        }
        if tensors:
            self.load(tensors)

    def __reduce__(self) -> tuple[type, tuple[Graph, Tensors]]:
        return Weights, (self.graph, self.tensors)

    def load(self, tensors: Tensors) -> None:
        """In place, since compiled code has the array's address."""
        for name, tensor in self.tensors.items():
            tensor[...] = tensors[name]

    def under(self, module: str) -> Tensors:
        """The tensors of one submodule, by their names within it."""
        split = ((name.partition("."), tensor) for name, tensor in self.tensors.items())
        return {inner: tensor for (outer, _, inner), tensor in split if outer == module}

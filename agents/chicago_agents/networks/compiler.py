"""From a `Graph` to the steps that `evaluator.run` follows.

Each value is held as an array of its numbers' locations, for a batch of one. Slicing and reshaping
are then done by NumPy, here and once. A step only ever gets locations from such arrays, so even a
damaged graph cannot reach outside its memory.
"""

import collections
import itertools
import math
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from chicago_agents.networks import evaluator as steps
from chicago_agents.networks.evaluator import BLOCK_BITS, PROGRAM, STEP, Program
from chicago_agents.networks.graph import MAX_NODES, Graph, Weights, index_of, with_values
from chicago_env.jit import MAX_INPUTS

MAX_SCRATCH = 1 << 17  # floats, on the stack
HOW_TO_WRITE = "See docs/how-to/networks.md for the operations that it knows"

_ARITHMETIC = {"add": steps.ADD, "sub": steps.SUB, "mul": steps.MUL, "truediv": steps.DIV}
_ACTIVATIONS = {"relu": steps.MAX, "tanh": steps.TANH}
_VIEWS: dict[str, Callable[..., np.ndarray]] = {
    "getitem": lambda x, index: x[index_of(index)],
    "cat": np.concatenate,
    "contiguous": lambda x: x,
    "transpose": np.swapaxes,
    "flatten": lambda x, axis: x.reshape(*x.shape[:axis], -1),
    "unflatten": lambda x, axis, sizes: x.reshape(*x.shape[:axis], *sizes, *x.shape[axis:][1:]),
}
OPERATIONS = ("linear", "matmul", "addmm", "sum", "clamp", *_ARITHMETIC, *_ACTIVATIONS, *_VIEWS)
_COMPILED: weakref.WeakKeyDictionary[Graph, dict[Any, Any]] = weakref.WeakKeyDictionary()


class _TooLarge(ValueError):
    pass


class _Layer(NamedTuple):
    """A layer that has no step yet, so that the operations after it can still be fused into it."""

    inputs: "np.ndarray | _Layer"
    matrix: np.ndarray
    bias: np.ndarray | None = None
    addend: np.ndarray | None = None
    activation: int = steps.NO_ACTIVATION
    gate: np.ndarray | None = None  # a number for each row, which the result is multiplied by

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.inputs.shape[:-1], self.matrix.shape[1])


def _locations(block: int, start: int, shape: Any) -> np.ndarray:
    return ((block << BLOCK_BITS) + start + np.arange(math.prod(shape))).reshape(shape)


def _field(record: np.dtype, name: str) -> Any:
    """The locations of a field of floats. A field that is a record stands for its first field."""
    kind, offset = record.fields[name][:2]  # type: ignore[index]
    kind = kind[0] if kind.names else kind
    return _locations(steps.RECORD, offset // 4, (1, *kind.shape))


class _Compiler:
    def __init__(self, graph: Graph) -> None:
        self.steps: list[tuple[Any, ...]] = []
        self.constants, self.scratch = list[float](), 0
        self._sizes = graph.sizes
        self._starts = dict(zip(graph.sizes, graph.offsets, strict=False))

    def _tensor(self, name: str) -> np.ndarray:
        return _locations(steps.WEIGHTS, self._starts[name], self._sizes[name])

    def apply(self, operation: str, *arguments: Any) -> "np.ndarray | _Layer":
        first, *rest = arguments
        if operation == "parameter":
            return self._tensor(first)
        if operation == "constant":
            return self.stored(np.array(first, float))
        if operation == "linear":
            return _Layer(first, self._tensor(f"{rest[0]}.weight"), self._tensor(f"{rest[0]}.bias"))
        if operation == "addmm":
            return _Layer(rest[0], self.stored(rest[1]), addend=self.stored(first))
        if operation == "matmul":
            matrix = self.stored(rest[0])
            return _Layer(first, matrix.reshape(matrix.shape[-2:]))
        if operation == "sum":
            _, count, _ = first.shape
            if rest not in ([1], [-2]):
                raise ValueError(rest)
            return _Layer(self.stored(np.ones((1, count))), self.stored(first)[0])
        if operation == "clamp":
            return self._each(steps.MIN, self._each(steps.MAX, first, rest[0]), rest[1])
        if operation in _ACTIVATIONS:
            if _is_open(first):
                return first._replace(activation=_ACTIVATIONS[operation])
            return self._each(_ACTIVATIONS[operation], first, 0)
        if operation in _ARITHMETIC:
            return self._arithmetic(_ARITHMETIC[operation], *arguments)
        whole = list(map(self.stored, first)) if operation == "cat" else self.stored(first)
        view = _VIEWS[operation](whole, *rest)
        _check_size(view.size)
        return view

    def _arithmetic(self, kind: int, left: Any, right: Any) -> "np.ndarray | _Layer":
        shape = np.broadcast_shapes(*(getattr(side, "shape", ()) for side in (left, right)))
        _check_size(math.prod(shape))
        for layer, other in ((left, right), (right, left)):
            if not isinstance(layer, _Layer) or layer.shape != shape:
                continue
            if kind == steps.ADD and _is_open(layer) and layer.addend is None:
                return layer._replace(addend=self.stored(other))
            if (
                kind == steps.MUL
                and layer.gate is None
                and getattr(other, "shape", ())[-1:] == (1,)
            ):
                return layer._replace(gate=self.stored(other))
        return self._each(kind, left, right)

    def _each(self, kind: int, left: Any, right: Any) -> np.ndarray:
        sides = np.broadcast_arrays(self.stored(left), self.stored(right))
        left, right = (self._rows(side.reshape(1, -1)) for side in sides)
        out = self._new(sides[0].shape)
        self._emit(kind, out.reshape(1, -1), left=left, right=right)
        return out

    def stored(self, value: Any, outer_gate: np.ndarray | None = None) -> np.ndarray:
        """The locations of a value: of a layer's outputs, of plain numbers, or those given."""
        if isinstance(value, np.ndarray) and value.dtype.kind == "i":
            return value
        if not isinstance(value, _Layer):
            self.constants += np.ravel(value).tolist()
            return _locations(
                steps.CONSTANTS, len(self.constants) - np.size(value), np.shape(value)
            )
        (count, width), rows = value.matrix.shape, value.shape[:-1]
        if value.inputs.shape[-1] != count or count > MAX_INPUTS:
            raise ValueError(count)
        # Where this layer's row is not needed, neither is that of a layer which only feeds it.
        gate = outer_gate if value.gate is None else value.gate
        given = {
            "left": (self.stored(value.inputs, gate), count),
            "bias": (np.zeros(width) if value.bias is None else value.bias, width),
            "addend": (np.zeros(width) if value.addend is None else value.addend, width),
            "gate": (1.0 if gate is None else gate, 1),
        }
        operands = {
            name: self._rows(np.broadcast_to(self.stored(x), (*rows, size)).reshape(-1, size))
            for name, (x, size) in given.items()
        }
        operands["right"] = self._rows(value.matrix.reshape(1, -1))
        kind = steps.DENSE if value.matrix.max() >> BLOCK_BITS <= steps.WEIGHTS else steps.PRODUCT
        out, scales = self._new(value.shape), value.gate is not None
        self._emit(kind, out.reshape(-1, width), count, value.activation, scales, **operands)
        return out

    def _rows(self, locations: np.ndarray) -> np.ndarray:
        """The same numbers in consecutive places within each row, and with evenly spaced rows."""
        starts = locations[:, 0]
        even = not np.diff(starts, 2).any() and np.ptp(starts >> BLOCK_BITS) == 0
        if even and (np.diff(locations) == 1).all():
            return locations
        if locations.max() >> BLOCK_BITS == steps.CONSTANTS:
            return self.stored(np.array(self.constants, float)[locations])
        return self.copy(locations, self._new(locations.shape))

    def copy(self, source: np.ndarray, out: np.ndarray) -> np.ndarray:
        """One step for each run of evenly spaced locations. `out` must be consecutive."""
        source, targets, start = source.reshape(out.size), out.ravel(), 0
        while start < len(source):
            rest = source[start:]
            even = rest == rest[0] + np.arange(len(rest)) * (rest[:2][-1] - rest[0])
            even &= rest >> BLOCK_BITS == rest[0] >> BLOCK_BITS
            length = len(rest) if even.all() else int(even.argmin())
            self._emit(steps.COPY, targets[None, start : start + length], left=rest[:length, None])
            start += length
        return out

    def _new(self, shape: tuple[int, ...]) -> np.ndarray:
        start = self.scratch
        self.scratch += -(-math.prod(shape) // 16) * 16
        _check_size(self.scratch)
        return _locations(steps.SCRATCH, start, shape)

    def _emit(
        self,
        kind: int,
        out: np.ndarray,
        inputs: int = 0,
        activation: int = steps.NO_ACTIVATION,
        scales: bool = False,
        **operands: np.ndarray,
    ) -> None:
        tables = [operands.get(name, out) for name in ("left", "right", "bias", "addend", "gate")]
        places = [(table[0, 0], table[:2][-1, 0] - table[0, 0]) for table in (out, *tables)]
        self.steps.append((kind, len(out), inputs, out.shape[1], activation, *places, scales))


def _check_size(count: int) -> None:
    if count > MAX_SCRATCH:
        raise _TooLarge(f"a network's layers may give at most {MAX_SCRATCH:,} numbers in all")


def _is_open(value: Any) -> bool:
    """Whether it is a layer with nothing applied to its sums yet."""
    is_layer = isinstance(value, _Layer)
    return is_layer and value.activation == steps.NO_ACTIVATION and value.gate is None


def _names_in(arguments: Any) -> list[str]:
    if isinstance(arguments, list | tuple):
        return list(itertools.chain.from_iterable(map(_names_in, arguments)))
    return [arguments] if isinstance(arguments, str) and arguments[:1] == "%" else []


def _compile(
    graph: Graph, record: np.dtype, targets: dict[str, tuple[str, int]]
) -> tuple[np.ndarray, np.ndarray, int]:
    if len(graph.nodes) > MAX_NODES:
        raise _TooLarge(f"a network may have at most {MAX_NODES} operations")
    compiler, values, operation = _Compiler(graph), dict[str, Any](), "output"
    try:
        readers = collections.Counter(graph.outputs[output] for output in targets)
        for name, _, *arguments in reversed(graph.nodes):
            readers.update(_names_in(arguments) if readers[name] else ())
        for name, operation, *arguments in (node for node in graph.nodes if readers[node[0]]):
            if operation == "input":  # a model of older inputs reads only the first columns
                field, shape = arguments
                value: Any = _field(record, field)[..., *map(slice, shape)].reshape(1, *shape)
            else:
                value = compiler.apply(operation, *with_values(arguments, values))
            values[name] = value if readers[name] == 1 else compiler.stored(value)
        for output, (field, start) in targets.items():
            result = compiler.stored(values[graph.outputs[output]])
            compiler.copy(result, _field(record, field)[0, start : start + result.size])
    except _TooLarge:
        raise
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        what = f"this use of {operation!r}" if operation in OPERATIONS else repr(operation)
        raise ValueError(
            f"compiled code cannot play {what} in a network. {HOW_TO_WRITE}"
        ) from error
    constants = np.array(compiler.constants, np.float32)
    return np.array(compiler.steps, STEP), constants, compiler.scratch


def program_for(weights: Weights, record: np.dtype, **targets: tuple[str, int]) -> Program:
    """A program for these outputs alone, each with the field and index where it is to be written.

    It holds for as long as the weights are kept alive.
    """
    known, key = _COMPILED.setdefault(weights.graph, {}), (record, *targets.items())
    if key not in known:
        known[key] = _compile(weights.graph, record, targets)
    program, constants, scratch = known[key]
    addresses = (array.ctypes.data for array in (program, constants, weights.flat))
    return np.array([(*addresses, len(program), scratch)], PROGRAM)[0]

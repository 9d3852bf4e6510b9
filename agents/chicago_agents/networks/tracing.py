"""From a torch module to its `Graph`, and from a graph back to a module."""

import copy
import math
import operator
from typing import Any

import numpy as np
import torch
from torch import Tensor, fx, nn

from chicago_agents.networks.compiler import HOW_TO_WRITE, OPERATIONS, program_for
from chicago_agents.networks.evaluator import run
from chicago_agents.networks.graph import Graph, Tensors, Weights, index_of, with_values
from chicago_env.checks import one_of

_OPERATORS = ("add", "sub", "mul", "truediv", "matmul")
_LARGEST = float(np.finfo(np.float32).max)


def trace(module: nn.Module, input_shapes: dict[str, tuple[int, ...]]) -> Graph:
    """The module's `forward` must return a dict. The shapes are those of one row of a batch."""
    graph = Graph({name: list(tensor.shape) for name, tensor in tensors_of(module).items()})
    traced, names = fx.symbolic_trace(module), dict[fx.Node, str]()
    for node in traced.graph.nodes:
        target = getattr(node.target, "__name__", node.target)
        arguments: Any = fx.node.map_arg(_positional(node, target), names.__getitem__)
        if node.op == "placeholder":
            if target in input_shapes:  # and not an optional one that goes unused
                names[node] = graph.add("input", target, list(input_shapes[target]))
        elif node.op == "get_attr" and target in graph.sizes:
            names[node] = graph.add("parameter", target)
            if len(graph.sizes[target]) > 1:  # it is stored transposed
                names[node] = graph.add("transpose", names[node], 0, -1)
        elif node.op == "get_attr":
            names[node] = graph.add("constant", operator.attrgetter(target)(traced).tolist())
        elif node.op == "call_module":
            kind = type(traced.get_submodule(target)).__name__.lower()
            names[node] = graph.add(kind, *arguments, *[target] * (kind == "linear"))
        elif node.op == "output":
            graph.outputs.update(arguments[0])
        else:
            names[node] = graph.add(target, *arguments)
    _check_against(module, graph)
    return graph


def _positional(node: fx.Node, operation: str) -> tuple[Any, ...]:
    keywords = {key: value for key, value in node.kwargs.items() if key != "inplace"}
    if operation == "clamp":
        given = dict(zip(("min", "max"), node.args[1:], strict=False)) | keywords
        return node.args[0], given.get("min", -_LARGEST), given.get("max", _LARGEST)
    return *node.args, *keywords.values()


def _check_against(module: nn.Module, graph: Graph) -> None:
    """Refuse a module that compiled code would not play as torch runs it."""
    rng, module = np.random.default_rng(0), copy.deepcopy(module)
    tensors = {n: rng.normal(0, math.prod(s[:1]) ** -0.5, s) for n, s in graph.sizes.items()}
    weights, shapes = Weights(graph, tensors), graph.input_shapes()
    load_tensors(module, weights.tensors)
    inputs = {n: rng.normal(size=(1, *shape)).astype(np.float32) for n, shape in shapes.items()}
    for name, expected in module(**{n: torch.tensor(x) for n, x in inputs.items()}).items():
        fields = [
            *((n, "f4", tuple(s)) for n, s in shapes.items()),
            ("out", "f4", (expected.numel(),)),
        ]
        record = np.array([(*(x[0] for x in inputs.values()), 0)], fields)
        run(program_for(weights, record.dtype, **{name: ("out", 0)}), record.ctypes.data)
        if not np.allclose(record["out"], expected.detach().numpy().ravel(), 1e-3, 1e-3):
            raise ValueError(
                f"compiled code would give {type(module).__name__} other {name} than torch does; "
                f"it may use an operation in place, or with an option. {HOW_TO_WRITE}"
            )


def tensors_of(module: nn.Module) -> Tensors:
    """A copy of the parameters as a model file holds them, which is transposed."""
    return {name: p.detach().cpu().numpy().T.copy() for name, p in module.named_parameters()}


def load_tensors(module: nn.Module, tensors: Tensors) -> None:
    """Parameters that are not given are kept. Inputs that the tensors lack get no weight."""
    for name, parameter in module.named_parameters():
        if name in tensors:
            stored = torch.tensor(tensors[name].T)
            if stored.shape != parameter.shape:
                neutral = 1 if name == "input.scale" else 0
                added = (0, parameter.shape[-1] - stored.shape[-1])
                stored = nn.functional.pad(stored, added, value=neutral)
            parameter.data.copy_(stored)


class GraphModule(nn.Module):
    """Any stored graph in torch, whichever module it was traced from."""

    def __init__(self, graph: Graph, tensors: Tensors) -> None:
        super().__init__()
        self.graph = graph
        # Torch allows no dot in a parameter's own name.
        own = {name.replace(".", "_"): torch.tensor(tensors[name]) for name in graph.sizes}
        self.tensors = nn.ParameterDict(own)
        for name, operation, *arguments in graph.nodes:
            if operation == "constant":
                self.register_buffer(name, torch.from_numpy(np.float32(arguments[0])), False)

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        values: dict[str, Tensor] = {}
        for name, operation, *arguments in self.graph.nodes:
            first, *rest = with_values(arguments, values)
            if operation == "input":
                values[name] = inputs[first]
            elif operation == "constant":
                values[name] = self.get_buffer(name)
            elif operation == "parameter":
                values[name] = self._tensor(first)
            elif operation == "linear":
                weight, bias = (self._tensor(f"{rest[0]}.{kind}") for kind in ("weight", "bias"))
                values[name] = first @ weight + bias
            elif operation == "getitem":
                values[name] = first[index_of(rest[0])]
            elif operation == "contiguous":
                values[name] = first
            else:
                one_of("operation", operation, OPERATIONS)  # a file must not choose what is run
                library = operator if operation in _OPERATORS else torch
                values[name] = getattr(library, operation)(first, *rest)
        return {output: values[name] for output, name in self.graph.outputs.items()}

    def _tensor(self, name: str) -> Tensor:
        return self.tensors[name.replace(".", "_")]

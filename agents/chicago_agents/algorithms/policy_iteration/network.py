"""The value network as policy iteration trains it: its graph, and its first weights."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np

from chicago_agents.estimates.cache import Arrays, Report, cached_arrays
from chicago_agents.features.schema import CARD_INPUTS, TABLE_INPUTS, columns
from chicago_agents.networks.graph import Graph, Tensors, Weights
from chicago_agents.networks.shapes import FEATURE_WEIGHTS, ValueShape

_SHIPPED_LAYER = re.compile(r"\w+\.(embed|card|score|trunk\.\d+|head|hidden)\.(weight|bias)")


def _trace(shape: ValueShape, sources: str, report: Report) -> Arrays:
    from chicago_agents.algorithms.policy_iteration.loss import fits_by_hand
    from chicago_agents.networks.value import value_graph

    graph = value_graph(shape)
    text = json.dumps([graph.stored(), fits_by_hand(shape, graph)])
    return {"json": np.frombuffer(text.encode(), np.uint8)}


def traced(shape: ValueShape) -> tuple[Graph, bool]:
    """The graph, and whether the hand-written gradient fits it. Only a first use needs torch."""
    # The cache cannot follow imports that are made only to build, so every source file counts.
    files = sorted(Path(__file__).parents[2].rglob("*.py"))
    sources = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
    arrays = cached_arrays("network's graph", _trace, shape, sources)
    graph, by_hand = json.loads(arrays["json"].tobytes())
    return Graph(**graph), by_hand


def first_weights(shape: ValueShape, graph: Graph, seed: int) -> Weights:
    """Its discards start out as those of the agent `odds`, and its correction as none."""
    weights, rng = Weights(graph), np.random.default_rng(seed)
    shipped = list(filter(_SHIPPED_LAYER.fullmatch, graph.sizes))
    if len(shipped) < len(graph.sizes):  # added layers start as their torch module says
        from chicago_agents.algorithms.policy_iteration.loss import initial_tensors

        weights.load(initial_tensors(shape, seed))
    for name in shipped:
        inputs, tensor = graph.layers()[name.rpartition(".")[0]][0], weights.tensors[name]
        tensor[...] = rng.uniform(-1, 1, tensor.shape) / inputs**0.5
    for kind in ("weight", "bias"):
        weights.tensors[f"chances.head.{kind}"][...] = 0
    for tensors in map(weights.under, ("draws", "tricks")):
        tensors["head.weight"][:, :FEATURE_WEIGHTS] = tensors["head.bias"][:] = 0
        tensors["score.weight"][:] = tensors["score.bias"][:] = 0
        tensors["head.bias"][0] = 1
    return weights


def take_over(weights: Weights, tensors: Tensors, inputs_version: int) -> Weights:
    """Go on from another model's tensors. Inputs that it did not have start with no weight, and
    layers that it did not have stay as they are."""
    weights.tensors["chances.hidden.bias"][:] = 0  # for a model that has no correction
    for name, stored in ((n, t) for n, t in tensors.items() if n in weights.tensors):
        tensor = weights.tensors[name]
        if stored.shape[1:] != tensor.shape[1:] or len(stored) > len(tensor):
            raise ValueError(f"the starting model's {name} does not fit today's network")
        # New inputs come after the old ones, and before any history and the pooled cards.
        inputs = CARD_INPUTS if ".embed." in name else TABLE_INPUTS
        place = min(columns(inputs, inputs_version), len(stored))
        tensor[...] = np.insert(stored, [place] * (len(tensor) - len(stored)), 0, axis=0)
    return weights

"""Model files and checkpoints of earlier versions, brought to today's form."""

from typing import Any

import numpy as np

from chicago_agents.legacy.graphs import policy_graph, value_graph
from chicago_agents.legacy.names import as_stored
from chicago_agents.networks.graph import Graph, Tensors, Weights
from chicago_agents.networks.shapes import PolicyShape, ValueShape
from chicago_env.cards.rules import Rules, stored_fields

# The rows that version 2 of the inputs added to each network's first layers.
_ADDED_ROWS = {"embed.weight": range(32, 46), "trunk.0.weight": range(167, 195)}


def from_bare_networks(stacked: Tensors) -> tuple[Tensors, dict[str, Any]]:
    """The first champion's script stored no description, and both networks in each tensor."""
    tensors = {
        f"{net}.{name}".replace("_", ".").replace("wide", "trunk.0").replace("narrow", "trunk.1"): (
            tensor.copy()
        )
        for name, pair in stacked.items()
        for net, tensor in zip(("draws", "tricks"), pair, strict=False)
    }
    return tensors, {
        "version": 2,
        "observation_version": 1,
        "kind": "values",
        "network": {"hidden": [128, 96], "card_width": 32},
        "rules": stored_fields(Rules()),
        "players": [2, 3, 4],
        "decisions": ["discard", "call", "trick"],
        "partner": "basic",
    }


def upgraded(tensors: Tensors, old: dict[str, Any]) -> tuple[Tensors, dict[str, Any]]:
    """A model of version 1, 2 or 3 as one of version 4."""
    new: dict[str, Any] = {"kind": "policy"} | old
    network = dict(old["network"])
    new["partner"] = as_stored(str(old["partner"]), "model", old["version"])
    if new["kind"] == "policy":
        new["graph"] = policy_graph(PolicyShape(**network), tensors).stored()
    elif new["kind"] == "values":
        if padded := network.pop("first", False):  # version 3 filled such a model up with zeros
            tensors = _without_added_rows(tensors)
        first = padded or old["version"] < 3
        versions = {"inputs_version": 2 - first, "forced_wins": 1 - first}
        new["network"] = network | versions | {"lowest_terms": False}
        new["graph"] = value_graph(ValueShape(**new["network"]), tensors).stored()
    return tensors, new


def _without_added_rows(tensors: Tensors) -> Tensors:
    return {
        name: np.delete(tensor, list(_ADDED_ROWS.get(name.partition(".")[2], ())), axis=0)
        for name, tensor in tensors.items()
        if not name.startswith("chances")
    }


def first_checkpoint_tensors(flat: np.ndarray, today: Tensors) -> Tensors:
    """The weights in a checkpoint of the first policy iteration, whose inputs were at version 1."""
    weights = Weights(Graph({n: list(t.shape) for n, t in _without_added_rows(today).items()}))
    weights.flat[:] = flat
    return weights.tensors

"""Models with random weights."""

import dataclasses

import numpy as np

from chicago_agents.models.model import Model
from chicago_agents.networks.policy import policy_graph
from chicago_agents.networks.shapes import PolicyShape
from chicago_agents.networks.value import value_graph
from chicago_env import Rules


def random_model(shape=None, spread=0.3, **changes):
    shape, rng = shape or PolicyShape((8,), 4), np.random.default_rng(0)
    graph = (policy_graph if isinstance(shape, PolicyShape) else value_graph)(shape)
    tensors = {name: np.float32(rng.normal(0, spread, size)) for name, size in graph.sizes.items()}
    return dataclasses.replace(Model(shape, tensors, Rules(), (2,), graph=graph), **changes)

"""What a user's own network is given: the observation, or the champion's inputs that it names."""

import functools
import math
from typing import Any

import numpy as np
from torch import Tensor

from chicago_agents.base.batches import Batch
from chicago_agents.bots.champion import Champion
from chicago_agents.plugins.classes import UserClass
from chicago_agents.plugins.errors import PluginError
from chicago_env.cards.layout import SIZES
from chicago_env.cards.observation import observe


@functools.cache
def _champion() -> Champion:
    """Always this version, so that a trained network's inputs never change under it."""
    return Champion(version=2)


class NetworkInputs:
    """PPO's buffers hold one flat row of `size` numbers, which `named` takes apart again."""

    def __init__(self, code: UserClass | None, observation_version: int) -> None:
        self._version = observation_version
        self.shapes: dict[str, tuple[int, ...]] = {"observation": (SIZES[observation_version],)}
        asked: Any = getattr(code.cls, "inputs", None) if code else None
        self.by_name = isinstance(asked, str | tuple | list)
        if code and self.by_name:
            shapes = _champion().model.graph.input_shapes()
            known = self.shapes | {name: tuple(shape) for name, shape in shapes.items()}
            names = [asked] if isinstance(asked, str) else list(asked)
            if not names or any(name not in tuple(known) for name in names):
                raise PluginError(
                    f"{code.name}.inputs must list some of {', '.join(known)}, not {asked!r}"
                )
            self.shapes = {name: known[name] for name in names}
        self.needs_the_lab = list(self.shapes) != ["observation"]
        self.size = sum(map(math.prod, self.shapes.values()))

    def arrays(self, batch: Batch) -> dict[str, np.ndarray]:
        """With the action mask."""
        observations, masks = observe(batch.knowledge, self._version)
        found = {"observation": observations} | (
            _champion().inputs(batch) if self.needs_the_lab else {}
        )
        return {name: found[name] for name in self.shapes} | {"action_mask": masks}

    def flat(self, batch: Batch) -> np.ndarray:
        arrays, rows = self.arrays(batch), len(batch.knowledge)
        return np.hstack([arrays[name].reshape(rows, -1) for name in self.shapes])

    def named(self, flat: Tensor) -> dict[str, Tensor]:
        parts = flat[:, : self.size].split([math.prod(shape) for shape in self.shapes.values()], 1)
        # Copied, because BLAS may round differently at each alignment that NumPy's memory has.
        pairs = zip(self.shapes.items(), parts, strict=True)
        return {name: part.clone().reshape(len(flat), *shape) for (name, shape), part in pairs}

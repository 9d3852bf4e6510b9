"""Copying a user's object for a game, so that it remembers no other."""

import copy
import gc
import sys
from types import FunctionType, ModuleType
from typing import Any, TypeVar

T = TypeVar("T")


def is_sb3_model(value: Any) -> bool:
    algorithms = sys.modules.get("stable_baselines3.common.base_class")
    return algorithms is not None and isinstance(
        value, (algorithms.BaseAlgorithm, algorithms.BasePolicy)
    )


def fresh_copy(original: T) -> T:
    """A deep copy that shares SB3's models, which are large and keep nothing of a game.

    A tensor that training left in a graph, which torch refuses to copy, is detached.
    """
    torch = sys.modules.get("torch")
    stand_ins: dict[int, Any] = {}
    seen: set[int] = set()
    waiting: list[Any] = [original] if torch else []
    while torch and waiting:
        value = waiting.pop()
        if id(value) in seen or isinstance(value, type | ModuleType | FunctionType):
            continue
        seen.add(id(value))
        if is_sb3_model(value):
            stand_ins[id(value)] = value
        elif not isinstance(value, torch.Tensor):
            waiting += filter(gc.is_tracked, gc.get_referents(value))
        elif not value.is_leaf:
            stand_ins[id(value)] = value.detach().clone()
    return copy.deepcopy(original, stand_ins)

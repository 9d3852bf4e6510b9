"""Agents for Chicago: bots, search, networks and the single-seat environments."""

import importlib
from typing import Any

import gymnasium

from chicago_agents.registry import make

# These need torch, so each is imported when first used.
_HOMES = {"SB3VecEnv": "learning.sb3_env", "export": "learning.export"}

__all__ = ["SB3VecEnv", "export", "make"]

gymnasium.register(
    "Chicago-v0",
    entry_point="chicago_agents.learning.gymnasium_env:SingleSeatEnv",
    vector_entry_point="chicago_agents.learning.gymnasium_env:SingleSeatVectorEnv",
)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

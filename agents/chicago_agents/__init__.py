"""Agents for Chicago: bots, search, networks and the environments for learners.

Importing this package registers `Chicago-v0` with Gymnasium. An agent is any object with
`act(view)`; a plug-in is an agent whose code is yours. The [built-in agents](agents.md) have a page
of their own.
"""

import importlib
from typing import Any

import gymnasium

from chicago_agents.registry.resolve import make

# Each is imported when first used; some of them need torch.
_HOMES = {
    "AllSeatsEnv": "envs.all_seats",
    "SB3VecEnv": "envs.sb3_env",
    "draw_odds": "estimates.draws.exact",
    "export": "envs.export",
    "sample_games": "sampling",
    "to_torch": "portable.torch_module",
}

__all__ = ["AllSeatsEnv", "SB3VecEnv", "draw_odds", "export", "make", "sample_games", "to_torch"]

gymnasium.register(
    "Chicago-v0",
    entry_point="chicago_agents.envs.gymnasium_env:SingleSeatEnv",
    vector_entry_point="chicago_agents.envs.gymnasium_env:SingleSeatVectorEnv",
    # It checks its own order of calls, and a wrapper would hide `action_masks`.
    order_enforce=False,
    disable_env_checker=True,
)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

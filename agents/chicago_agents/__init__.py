"""Agents for Chicago: bots, search, networks and the single-seat environments."""

from chicago_agents.registry import make

__all__ = ["make"]

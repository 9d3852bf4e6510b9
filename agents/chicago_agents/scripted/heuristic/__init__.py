"""The agent `heuristic`: what a good club player does, with a module for each decision."""

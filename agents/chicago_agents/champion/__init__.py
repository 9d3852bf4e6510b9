"""Home of the command `python -m chicago_agents.champion.training`."""

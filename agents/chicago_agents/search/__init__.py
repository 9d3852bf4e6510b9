"""Look-ahead in sampled games: beliefs, the chance of winning, and the agent `search`."""

"""Exact odds of a draw, the draws solved by dynamic programming, and the agent `odds`."""

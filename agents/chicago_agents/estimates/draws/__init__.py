"""Exact odds of a draw, and the draws solved by dynamic programming."""

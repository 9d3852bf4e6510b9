"""Measuring a searching best response: its games, and what they add up to."""

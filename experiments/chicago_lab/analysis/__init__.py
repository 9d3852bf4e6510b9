"""Answers that need no tournament: advice on a hand, and the dice game's odds."""

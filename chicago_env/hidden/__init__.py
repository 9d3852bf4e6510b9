"""Guesses at the hidden cards that fit all that a seat has seen."""

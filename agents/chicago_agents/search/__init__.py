"""Judging moves by playing the round out."""

"""Comparing finished runs: their variants and factors, and what their policies do."""

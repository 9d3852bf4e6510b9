"""Trained models in forms that run outside the lab."""

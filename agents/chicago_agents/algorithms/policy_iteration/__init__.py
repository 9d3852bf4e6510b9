"""Fitted policy iteration, which made `champion`."""

"""Bots written as rules."""

"""Tournaments: settings, a schedule of games, their tally, and the results drawn from it."""

"""Exact work on two-player small games: best responses, and equilibria by discounted CFR."""

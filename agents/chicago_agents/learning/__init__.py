"""Learning to play one seat: its environments, its networks and MaskablePPO tuned for them."""

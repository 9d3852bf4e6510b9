"""MaskablePPO, tuned for the single-seat environment."""

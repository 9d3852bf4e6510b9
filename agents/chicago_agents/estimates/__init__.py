"""What can be worked out about a game: draw odds, beliefs, and the chance of winning."""

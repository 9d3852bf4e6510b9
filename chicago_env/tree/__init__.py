"""The card game as a tree, in which each card that leaves the stock is a chance outcome."""

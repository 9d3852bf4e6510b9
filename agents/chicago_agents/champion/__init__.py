"""The strongest agent: two learned networks over the exact odds, and an optional search."""

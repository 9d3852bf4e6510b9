"""The strongest agent: two learned networks over the exact odds, with search on top."""

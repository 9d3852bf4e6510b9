"""The back end that checks bounds, and needs only what Numba documents. It caches nothing."""

"""Compiling with `numba.njit`."""

from collections.abc import Callable
from typing import Any

import numba


def compile_lazily(function: Callable[..., Any], options: dict[str, Any], cold: bool) -> Any:
    # Left unsaid, `fastmath` would be that of whichever caller came first.
    options = {"fastmath": False, **options, "forceinline": False}
    return numba.njit(function, boundscheck=True, **options)

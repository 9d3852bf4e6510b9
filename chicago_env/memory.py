"""Refusing work that cannot fit in memory, before any of it is done."""

import contextlib
from pathlib import Path

_ALWAYS_FITS = 2**26
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_memory() -> int:
    """The bytes that are free, or the container's limit if that is less."""
    import psutil

    available = psutil.virtual_memory().available
    for limit in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            available = min(available, int(Path(limit).read_text(encoding="utf-8")))
    return available


def require_memory(name: str, count: int, bytes_each: int) -> None:
    """Raise `ValueError` unless `count` of the things that the argument `name` counts will fit."""
    needed = count * bytes_each
    if needed > _ALWAYS_FITS and needed > (available := available_memory()):
        raise ValueError(
            f"{name}={count:,} needs {needed // 10**6:,} MB of memory, but only "
            f"{available // 10**6:,} MB are free; ask for at most {available // bytes_each:,}"
        )

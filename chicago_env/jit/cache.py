"""What cached work is keyed on, and the locks that keep two processes from both doing it."""

import contextlib
import functools
import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from chicago_env.files import cache_folder

_OWN_IMPORT = re.compile(r"^from (chicago_[\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
# The back end is imported on a condition, which that pattern misses. So all of this folder counts.
_JIT = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))


@functools.cache
def _read(module: str) -> tuple[str, frozenset[str]]:
    """A module's source, and the names of the project's modules that it imports."""
    path = getattr(sys.modules.get(module), "__file__", None)
    source = Path(path).read_text(encoding="utf-8") if path else ""
    imported = set()
    for parent, names in _OWN_IMPORT.findall(source):
        for name in re.findall(r"\w+", names):
            imported.add(f"{parent}.{name}" if f"{parent}.{name}" in sys.modules else parent)
    return source, frozenset(imported)


@functools.cache
def source_fingerprint(module: str) -> str:
    """A hash of an imported module and of all that it takes in with `from chicago_... import`."""
    reached, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            waiting.extend(_read(name)[1])
    sources = "".join(_read(name)[0] for name in sorted(reached))
    return hashlib.sha256(_JIT + sources.encode()).hexdigest()


@contextlib.contextmanager
def cache_lock(name: str, seconds: float = 60) -> Iterator[bool]:
    """Whether the lock was got. The block runs anyway, as its holder may have been suspended."""
    import filelock

    lock = filelock.FileLock(cache_folder().absolute() / "locks" / name)
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # a timeout, or a cache that cannot be written
            stack.enter_context(lock.acquire(timeout=seconds))
        yield lock.is_locked

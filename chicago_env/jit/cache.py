"""A disk cache for compiled functions, keyed on every source file that they can reach.

Numba's own cache watches only the file that defines a function, so it runs stale code after an
edit elsewhere. It also shares an index between processes that may be writing at once. Here each
entry is one file, named by a hash of all that went into it and written atomically.
"""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import compiler, serialize
from numba.core.runtime import rtsys

from chicago_env.files import cache_folder, write_atomically

_OWN_IMPORT = re.compile(r"^from (chicago_[\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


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
    return hashlib.sha256("".join(_read(name)[0] for name in sorted(reached)).encode()).hexdigest()


class SourceKeyedCache:
    """Stands in for a dispatcher's `FunctionCache`. Any fault of the disk is just a miss."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._options = options
        # Taken at import, so that an edit made later cannot label the code already loaded.
        self._sources = source_fingerprint(function.__module__)

    @property
    def cache_path(self) -> Path:
        return cache_folder() / "compiled"

    def _path(self, signature: Any, codegen: Any) -> Path:
        arguments = tuple(getattr(signature, "args", signature))
        tools = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
        key = repr((self._sources, self._options, arguments, codegen.magic_tuple(), tools))
        return self.cache_path / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            stored = self._path(signature, target_context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        # Numba would load all that it needs to compile, which takes a third of a second.
        rtsys.initialize(target_context)
        return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            return
        payload = serialize.dumps(result._reduce())
        with contextlib.suppress(OSError):
            self.cache_path.mkdir(parents=True, exist_ok=True)
            stored = hashlib.sha256(payload).digest() + payload
            write_atomically(self._path(signature, result.codegen), stored, durable=False)

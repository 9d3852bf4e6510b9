"""A disk cache for compiled functions, keyed on every source file that they can reach.

Numba's own cache watches only the file that defines a function, so it runs stale code after an
edit elsewhere. It also shares an index between processes that may be writing at once. Here each
entry is one file, named by a hash of all that went into it and written atomically.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import compiler, serialize
from numba.core.runtime import rtsys

from chicago_env.files import cache_folder, read_checked, write_checked
from chicago_env.jit.cache import source_fingerprint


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

    def path(self, signature: Any, codegen: Any) -> Path:
        arguments = tuple(getattr(signature, "args", signature))
        tools = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
        key = repr((self._sources, self._options, arguments, codegen.magic_tuple(), tools))
        return self.cache_path / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        payload = read_checked(self.path(signature, target_context.codegen()))
        if payload is None:
            return None
        # Numba would load all that it needs to compile, which takes a third of a second.
        rtsys.initialize(target_context)
        return self._restore(target_context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:
            payload = serialize.dumps(self._reduce(result))
            write_checked(self.path(signature, result.codegen), payload)

    _reduce = staticmethod(compiler.CompileResult._reduce)
    _restore = staticmethod(compiler.CompileResult._rebuild)

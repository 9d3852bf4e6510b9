"""Numba's dispatcher, changed to compile less."""

import contextlib
import functools
import os
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.registry import CPUDispatcher

from chicago_env.jit.cache import cache_lock
from chicago_env.jit.tuned.cache import SourceKeyedCache
from chicago_env.jit.tuned.callees import CalleeCache, CalleeCompiler
from chicago_env.jit.tuned.pipeline import ColdCompiler, LeanCompiler


def _widened(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


class _Callee(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        options = options | {"no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=CalleeCompiler)
        self._cache = CalleeCache(function, options)

    def add_overload(self, result: Any) -> None:
        self.overloads[result.signature.args] = result

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile a callee again for each width of integer, and for each constant."""
        named = {name: _widened(kind) for name, kind in kws.items()}
        return super().get_call_template(tuple(map(_widened, args)), named)


class Dispatcher(CPUDispatcher):
    """A function as Python calls it, kept in the disk cache. Compiled callers get its twin."""

    def __init__(self, function: Any, options: dict[str, Any], cold: bool = False) -> None:
        pipeline = ColdCompiler if cold else LeanCompiler
        super().__init__(function, targetoptions=options, pipeline_class=pipeline)
        self._cache = SourceKeyedCache(function, options)

    def compile(self, signature: Any) -> Any:
        """If another process is compiling the same, wait for its result."""
        path = self._cache.path(signature, self.targetctx.codegen())
        with contextlib.nullcontext() if os.access(path, os.R_OK) else cache_lock(path.name):
            return super().compile(signature)

    def add_overload(self, result: Any) -> None:
        super().add_overload(result)
        # Only now do the callees have machine code. They need these to print, or to raise.
        for environment in result._find_referenced_environments():
            result.codegen.set_env(environment.env_name, environment)

    @functools.cached_property
    def _twin(self) -> _Callee:
        return _Callee(self.py_func, self.targetoptions)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._twin)


def compile_lazily(function: Callable[..., Any], options: dict[str, Any], cold: bool) -> Any:
    return Dispatcher(function, {"nopython": True, "no_cfunc_wrapper": True, **options}, cold)

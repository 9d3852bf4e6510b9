"""Numba's dispatcher, changed to compile less."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.registry import CPUDispatcher

from chicago_env.jit.cache import SourceKeyedCache


def _widened(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


class Dispatcher(CPUDispatcher):
    """A compiled function, kept in the disk cache."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        options = {"nopython": True, "error_model": "numpy", **options}
        super().__init__(function, targetoptions=options)
        self._cache = SourceKeyedCache(function, options)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile a callee again for each width of integer, and for each constant."""
        named = {name: _widened(kind) for name, kind in kws.items()}
        return super().get_call_template(tuple(map(_widened, args)), named)


class Helper(Dispatcher):
    """Compiled callers get a twin that lacks the wrapper for Python, which outweighs its body."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, options)
        self._twin = Dispatcher(function, options | {"no_cpython_wrapper": True})

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._twin)

"""How this project compiles a function."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numba

from chicago_env.jit.cache import SourceKeyedCache

Function = TypeVar("Function", bound=Callable[..., Any])

# One row of a structured array, which compiled code reads and writes by attribute.
Record: TypeAlias = Any


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(function, error_model="numpy", **options)
        dispatcher._cache = SourceKeyedCache(function)
        return dispatcher

    return decorate


compiled = _compiler(no_cfunc_wrapper=True)
# For small, hot functions that LLVM would otherwise leave as calls.
inlined = _compiler(no_cfunc_wrapper=True, forceinline=True)
# For loops over `numba.prange`.
threaded = _compiler(no_cfunc_wrapper=True, parallel=True)
# For functions that other compiled code calls through their address.
addressable = _compiler()
# For float loops that gain from fused multiply-adds. Sums keep their order.
vectorised = _compiler(no_cfunc_wrapper=True, fastmath={"contract"})

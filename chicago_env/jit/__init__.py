"""How this project compiles a function."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from chicago_env.jit.dispatch import Dispatcher, Helper

Function = TypeVar("Function", bound=Callable[..., Any])

# One row of a structured array, which compiled code reads and writes by attribute.
Struct: TypeAlias = Any


def _compiler(kind: Any = Dispatcher, **options: Any) -> Callable[[Function], Function]:
    return lambda function: kind(function, options)


compiled = _compiler(no_cfunc_wrapper=True)
# For small, hot functions that LLVM would otherwise leave as calls.
inlined = _compiler(Helper, no_cfunc_wrapper=True, forceinline=True)
# For functions that let other threads run meanwhile.
released = _compiler(no_cfunc_wrapper=True, nogil=True)
# For functions that other compiled code calls through their address.
addressable = _compiler()
# For float loops that gain from fused multiply-adds. Sums keep their order.
vectorised = _compiler(no_cfunc_wrapper=True, fastmath={"contract"})

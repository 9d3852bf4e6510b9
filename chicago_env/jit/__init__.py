"""How this project compiles a function. Nothing outside this folder imports Numba or LLVM."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from llvmlite.binding import get_host_cpu_name

from chicago_env.jit.backend import BACKEND
from chicago_env.jit.watcher import watch_compilations

if BACKEND == "tuned":
    from chicago_env.jit.tuned.dispatch import compile_lazily
else:
    from chicago_env.jit.plain.dispatch import compile_lazily

watch_compilations()

Function = TypeVar("Function", bound=Callable[..., Any])

# One row of a structured array, which compiled code reads and writes by attribute.
Struct: TypeAlias = Any
# The most inputs that `add_product` takes.
MAX_INPUTS = 4096


def _compiler(cold: bool = False, **options: Any) -> Callable[[Function], Function]:
    return lambda function: compile_lazily(function, {"error_model": "numpy", **options}, cold)


compiled = _compiler()
# For small, hot functions that LLVM would otherwise leave as calls.
inlined = _compiler(forceinline=True)
# For large functions that Python calls and that run only briefly. They compile in a third of
# the time, since their callees are not inlined. Other threads run meanwhile.
cold = _compiler(cold=True, nogil=True)
# For functions that let other threads run meanwhile.
released = _compiler(nogil=True)
# Marks the functions that other compiled code calls through their address.
addressable = compiled
# For float loops that gain from fused multiply-adds. Sums keep their order.
vectorised = _compiler(fastmath={"contract"})


def cpu_name() -> str:
    """The kind of processor, which can change the last bits of a float."""
    return get_host_cpu_name()

"""A second process that fills the cache while this one compiles something else.

Numba compiles on one thread. The helper hands over nothing but cache entries, so if it fails or is
too slow, this process just compiles them itself.
"""

import contextlib
import contextvars
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from chicago_env.jit.backend import BACKEND
from chicago_env.jit.cache import cache_lock

# The job of each open `meanwhile` block that has not compiled yet, and the stack that ends it.
_WAITING = contextvars.ContextVar[tuple[list[Any], ...]]("waiting", default=())


@contextlib.contextmanager
def meanwhile(job: Callable[..., Any], *arguments: Any) -> Iterator[None]:
    """If this block has to compile, a helper runs `job(*arguments)` until the block ends."""
    with contextlib.ExitStack() as stack:
        stack.callback(_WAITING.reset, _WAITING.set((*_WAITING.get(), [(stack, job, arguments)])))
        yield


def start_helpers() -> None:
    for waiting in filter(None, _WAITING.get() if BACKEND == "tuned" else ()):
        with contextlib.suppress(OSError):
            _start(*waiting.pop())


def _start(stack: contextlib.ExitStack, *call: Any) -> None:
    from joblib import cpu_count  # it knows a container's quota, but is slow to import

    # A lock for each spare core limits the helpers of all processes that share the cache.
    if any(stack.enter_context(cache_lock(f"helper-{n}", 0)) for n in range(1, cpu_count())):
        process = subprocess.Popen(
            [sys.executable, "-Pc", f"import {__name__} as h; h._work()", pickle.dumps(call).hex()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        stack.callback(stack.enter_context(process).kill)


def _work() -> None:
    # The pipe closes when the parent dies. On Windows, reading it as stdin would block imports.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=lambda: os._exit(len(os.read(pipe, 1))), daemon=True).start()
    gc.disable()
    job, arguments = pickle.loads(bytes.fromhex(sys.argv[1]))
    job(*arguments)
    os._exit(0)  # without the slow teardown of Numba's heap

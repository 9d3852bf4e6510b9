"""Keeping standard output for a command's own result."""

import atexit
import contextlib
import gc
import json
import os
import sys
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Send all that is printed to standard error, whether by Python, by C or by a child process."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
            gc.collect()  # a plug-in may print when it is destroyed
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def is_ctrl_c(error: BaseException) -> bool:
    """Numba reports it as the cause of a `SystemError` when it comes as compiled code returns."""
    while isinstance(error, SystemError) and error.__cause__:
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2, allow_nan=False), flush=True)
    # The last to be registered runs first, so nothing that prints at exit can add to the object.
    atexit.register(os.dup2, 2, 1)

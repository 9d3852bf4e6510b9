"""Running a call in a thread that may be given up on."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


def in_thread(function: Callable[..., Any], *given: Any) -> Future:
    """Unlike an executor's thread, one that never returns does not keep Python from exiting."""
    future: Future = Future()

    def run() -> None:
        try:
            future.set_result(function(*given))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return future

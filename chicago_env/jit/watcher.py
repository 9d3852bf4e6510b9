"""What happens around each compilation: a log line, helpers, and no garbage collection."""

import gc
import logging
from typing import Any

from numba.core import event  # Numba's documented event API

from chicago_env.jit.helper import start_helpers


class Watcher(event.Listener):
    """Numba compiles on one thread at a time, and raises no event for what the cache holds."""

    def __init__(self) -> None:
        self._outermost, self._collecting = None, False
        self._named: set[str] = set()

    def on_start(self, started: Any) -> None:
        module = str(started.data["dispatcher"].py_func.__module__)
        if self._outermost is not None or not module.startswith("chicago_"):
            return
        # The collector would go through Numba's growing heap again and again.
        self._outermost, self._collecting = started.data, gc.isenabled()
        gc.disable()
        start_helpers()
        if (folder := module.rpartition(".")[0]) not in self._named:
            self._named.add(folder)
            logging.getLogger(__package__).info("Compiling %s for its first use", folder)

    def on_end(self, ended: Any) -> None:
        if ended.data is self._outermost:
            self._outermost = None
            if self._collecting:
                gc.enable()


def watch_compilations() -> None:
    event.register("numba:compile", Watcher())

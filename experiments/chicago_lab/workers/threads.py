"""Workers as threads of this process, for tasks that mostly wait."""

import copy
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from chicago_agents.plugins.threads import in_thread


class Threads:
    """Each has a copy of what is shared, whose `close` must make its task end."""

    def __init__(self, count: int, shared: Any) -> None:
        self._count, self._shared = count, shared
        self._idle: list[Any] = []
        self._busy: dict[Future, Any] = {}

    def slots(self) -> int:
        return self._count

    def submit(self, function: Callable[[Any, Any], Any], task: Any) -> Future:
        own = self._idle.pop() if self._idle else copy.copy(self._shared)
        future = in_thread(function, own, task)
        self._busy[future] = own
        return future

    def result(self, future: Future) -> Any:
        self._idle.append(self._busy.pop(future))
        return future.result()

    def close(self) -> None:
        for own in (*self._busy.values(), *self._idle):
            own.close()

"""What a pool needs of the place where its tasks run."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol


class WorkerDied(OSError):
    """The process that ran a task ended before the task did."""


class BackEnd(Protocol):
    def slots(self) -> int:
        """How many tasks should be under way at once."""

    def submit(self, function: Callable[[Any, Any], Any], task: Any) -> Future: ...

    def result(self, future: Future) -> Any:
        """The value of a finished future, or the task's own error, or `WorkerDied`."""

    def close(self) -> None:
        """Stop whatever is still running."""

"""What a pool needs of the place where its tasks run."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple, Protocol

from chicago_agents.plugins.pulse import Call


class Needs(NamedTuple):
    """What a task asks a cluster for, as its attribute `needs`."""

    threads: int = 1
    device: str = "cpu"  # as torch names it, or "auto"


class WorkerDied(OSError):
    """The process that ran a task ended before the task did."""

    during = Call()  # what it was doing in a user's code, if it was there and could be watched


class BackEnd(Protocol):
    def slots(self) -> int:
        """How many tasks should be under way at once."""

    def submit(self, function: Callable[[Any, Any], Any], task: Any) -> Future: ...

    def result(self, future: Future) -> Any:
        """The value of a finished future, or the task's own error, or `WorkerDied`."""

    def close(self) -> None:
        """Stop whatever is still running."""

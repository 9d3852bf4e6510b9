"""Handing out tasks, and giving back their results in order."""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.pulse import ENDED
from chicago_env.checks import whole_number
from chicago_lab.workers.back_end import BackEnd, WorkerDied
from chicago_lab.workers.cluster import Cluster, check_cluster
from chicago_lab.workers.processes import Processes
from chicago_lab.workers.threads import Threads

MAX_WORKERS = 1024
ATTEMPTS = 4

# How many results each worker may run ahead of one slow task, which bounds the memory they take.
_LEAD = 16

Function = Callable[[Any, Any], Any]  # of what is shared, and a task


@dataclasses.dataclass
class _Job:
    task: Any
    future: Future
    attempts: int = 1
    collected: bool = False
    value: Any = None
    error: Exception | None = None


class Workers:
    """Runs `function(shared, task)` for each task. `shared` is sent to each worker only once.

    One worker and no `ray` means this process. On Ray, more than one caps the tasks under way.
    """

    def __init__(
        self, workers: int = 1, ray: str | None = None, shared: Any = None, threads: int = 1
    ) -> None:
        self._threads = threads
        self._count = whole_number("workers", workers, 1, MAX_WORKERS)
        self._ray, self._shared = ray, shared
        self._back_end: BackEnd | None = None
        if ray is not None:
            check_cluster(ray)

    def __enter__(self) -> "Workers":
        if self._ray is not None:
            self._back_end = Cluster(self._ray, self._shared, self._count)
        elif self._count > 1:
            self._back_end = Processes(self._count, self._shared)
        elif self._threads > 1:
            self._back_end = Threads(self._threads, self._shared)
        return self

    def __exit__(self, *_: object) -> None:
        if self._back_end is not None:
            self._back_end.close()

    def map(
        self,
        function: Function,
        tasks: Iterable[Any],
        retry: Function | None = None,
        early: Callable[[Any], None] | None = None,
    ) -> Iterator[Any]:
        """Tasks are taken only as workers fall free. One whose worker dies is run again, by `retry`
        if that is given. `early` is shown each result that has to wait for an earlier one.

        `None` in place of a task means that the next one needs a result that is still to come.
        """
        back_end = self._back_end
        if back_end is None:
            yield from (function(self._shared, task) for task in tasks)
            return
        waiting, jobs = iter(tasks), collections.deque[_Job]()
        while True:
            running, slots = [job for job in jobs if not job.collected], back_end.slots()
            while len(running) < slots and len(jobs) < _LEAD * slots:
                if (task := next(waiting, None)) is None:
                    break
                jobs.append(_Job(task, back_end.submit(function, task)))
                running.append(jobs[-1])
            if not jobs:
                return
            if jobs[0].collected:
                job = jobs.popleft()
                if job.error is not None:
                    raise job.error
                yield job.value
                continue
            # Windows delivers Ctrl-C only between waits.
            wait([job.future for job in running], timeout=0.2, return_when=FIRST_COMPLETED)
            for job in running:
                if job.future.done():
                    _collect(back_end, retry or function, job)
                    if early and job.collected and job.error is None and job is not jobs[0]:
                        early(job.value)


def given_up(death: WorkerDied) -> Exception:
    """The error for a task whose last attempt ended in this way."""
    if death.during.name:
        return PluginError(
            f"{death.during.name} {ENDED}, and did so again when its work was repeated; "
            "look for os._exit, a crash in native code, or a want of memory"
        )
    return WorkerDied(
        f"a worker died {ATTEMPTS} times on the same task; "
        "a plug-in may be crashing its process, or memory may be running out"
    )


def _collect(back_end: BackEnd, function: Function, job: _Job) -> None:
    try:
        job.value = back_end.result(job.future)
    except WorkerDied as death:
        if job.attempts < ATTEMPTS:
            job.future, job.attempts = back_end.submit(function, job.task), job.attempts + 1
            return
        job.error = given_up(death)
    except Exception as error:
        job.error = error
    job.collected = True

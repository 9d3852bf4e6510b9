"""Workers on this machine.

Each is a fresh interpreter behind a pipe, on every system, and never reruns the user's script.
This stays by hand because loky's executor fails every task when one worker dies, cannot kill a hung
worker alone, and after `kill -9` leaves its workers running or its semaphores behind.
"""

import contextlib
import os
import pickle
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from chicago_agents.plugins.guard import PARENTS_PULSE, SCRATCH, Guard, kill, start_apart
from chicago_agents.plugins.pulse import Call, new_pulse, read_pulse, watched
from chicago_lab.workers import child
from chicago_lab.workers.back_end import WorkerDied
from chicago_lab.workers.pickling import pickled

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@contextlib.contextmanager
def naming_crashes() -> Iterator[None]:
    """If this process dies in a user's code, a guard process says whose it was."""
    guards: list[Guard] = []

    def guarded_pulse() -> Path:
        guards.append(Guard())
        return new_pulse(Path(guards[0].scratch, PARENTS_PULSE))

    try:
        with watched(guarded_pulse, replays=False):
            yield
    finally:
        for one in guards:
            one.dismiss()


class _Worker:
    def __init__(self, shared: bytes, threads: int, guarded_by: Guard) -> None:
        settings = dict.fromkeys(_THREAD_SETTINGS, str(threads)) | dict(os.environ)
        settings[SCRATCH] = guarded_by.scratch
        self.pulse = new_pulse(Path(guarded_by.scratch, secrets.token_hex(8)))
        self._process = start_apart(
            [sys.executable, "-P", child.__file__], stdout=subprocess.PIPE, env=settings
        )
        guarded_by.watch(self._process.pid)
        assert self._process.stdin and self._process.stdout
        self._calls, self._answers = self._process.stdin, self._process.stdout
        self._greeting = [pickle.dumps((sys.path, str(self.pulse))), shared]

    def exchange(self, call: bytes) -> bytes | None:
        """The answer, or `None` if the process has died."""
        try:
            for message in (*self._greeting, call):
                child.send(self._calls, message)
            self._greeting = []
            return child.receive(self._answers)
        except (EOFError, OSError, ValueError):
            return None

    def kill(self) -> None:
        kill(self._process)


def _close_shared(shared: Any, _: None) -> None:
    shared.close()


class Processes:
    def __init__(self, count: int, shared: Any) -> None:
        from joblib import cpu_count  # it knows a container's quota, but is slow to import

        self._count, self._shared = count, pickled(shared)
        self._closes = hasattr(shared, "close")  # an idle worker then gets to call that
        self._cores_each = max(1, cpu_count() // count)
        self._threads = ThreadPoolExecutor(count)
        self._idle: list[_Worker] = []
        self._busy: dict[Future, _Worker] = {}
        self._guard: Guard | None = None

    def _guarded(self) -> Guard:
        self._guard = self._guard or Guard()
        return self._guard

    def call_under_way(self, future: Future) -> Call:
        """The call into a user's code that a task is now in."""
        return read_pulse(self._busy[future].pulse)

    def slots(self) -> int:
        return self._count

    def submit(self, function: Callable[[Any, Any], Any], task: Any) -> Future:
        call = pickled((function, task))
        if not self._idle:
            self._idle.append(_Worker(self._shared, self._cores_each, self._guarded()))
        worker = self._idle.pop()
        try:
            future = self._threads.submit(worker.exchange, call)
            self._busy[future] = worker
        except BaseException:  # Ctrl-C just now must not leave a worker that nobody will stop
            worker.kill()
            raise
        return future

    def result(self, future: Future) -> Any:
        answer, worker = future.result(), self._busy.pop(future)
        if answer is None:
            worker.kill()
            death = WorkerDied("a worker died")
            with contextlib.suppress(OSError):  # someone may have cleared the temporary folder
                death.during = read_pulse(worker.pulse)
            raise death
        self._idle.append(worker)
        value, error = pickle.loads(answer)
        if error is not None:
            raise error
        return value

    def close(self) -> None:
        """Kill the workers. A later task would start another."""
        for worker in self._idle if self._closes else ():
            worker.exchange(pickled((_close_shared, None)))
        for worker in (*self._busy.values(), *self._idle):
            worker.kill()
        if self._guard is not None:
            self._guard.dismiss()
        self._busy, self._idle, self._guard = {}, [], None

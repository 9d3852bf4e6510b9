"""Workers on this machine.

Each is a fresh interpreter behind a pipe, on every system, and never reruns the user's script.
This stays by hand because loky's executor fails every task when one worker dies, cannot kill a hung
worker alone, and after `kill -9` leaves its workers running or its semaphores behind.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from chicago_lab.workers import child
from chicago_lab.workers.back_end import WorkerDied
from chicago_lab.workers.pickling import pickled

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class _Worker:
    def __init__(self, shared: bytes, threads: int) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", child.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=dict.fromkeys(_THREAD_SETTINGS, str(threads)) | dict(os.environ),
            # Out of the reach of Ctrl-C, which the parent answers for everyone.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._calls, self._answers = self._process.stdin, self._process.stdout
        self._greeting = [pickle.dumps(sys.path), shared]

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
        if self._process.poll() is None:
            child.kill_children(self._process.pid)
            self._process.kill()
            self._process.wait()
        for pipe in (self._calls, self._answers):
            with contextlib.suppress(OSError):
                pipe.close()


class Processes:
    def __init__(self, count: int, shared: Any) -> None:
        from joblib import cpu_count  # it knows a container's quota, but is slow to import

        self._count, self._shared = count, pickled(shared)
        self._cores_each = max(1, cpu_count() // count)
        self._threads = ThreadPoolExecutor(count)
        self._idle: list[_Worker] = []
        self._busy: dict[Future, _Worker] = {}

    def slots(self) -> int:
        return self._count

    def submit(self, function: Callable[[Any, Any], Any], task: Any) -> Future:
        call = pickled((function, task))
        worker = self._idle.pop() if self._idle else _Worker(self._shared, self._cores_each)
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
            raise WorkerDied
        self._idle.append(worker)
        value, error = pickle.loads(answer)
        if error is not None:
            raise error
        return value

    def close(self) -> None:
        """Kill the workers. A later task would start another."""
        for worker in (*self._busy.values(), *self._idle):
            worker.kill()
        self._busy, self._idle = {}, []

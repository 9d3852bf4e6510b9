"""Workers on this machine. They start afresh, as they must on macOS and Windows."""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import cloudpickle
import psutil
from joblib.externals import loky

from chicago_lab.workers.pool import WorkerDied

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

_received: dict[str, Any] = {}  # in a worker


def _start_worker(parent: int, shared: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for everyone
    _received["bytes"] = shared
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """Leave no worker behind when the parent is killed outright."""
    try:
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    finally:
        os._exit(1)


def _run(function: Callable[[Any, Any], Any], task: Any) -> Any:
    if "shared" not in _received:
        _received["shared"] = pickle.loads(_received["bytes"])
    return function(_received["shared"], task)


def pickled(shared: Any) -> bytes:
    try:
        return cloudpickle.dumps(shared)
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(
            f"an agent cannot be sent to another process ({error}); name it as file.py:Class"
        ) from None


class Processes:
    """Each worker has an executor to itself, so that its death costs only its own task."""

    def __init__(self, count: int, shared: Any) -> None:
        self._count, self._shared = count, pickled(shared)
        self._idle: list[Any] = []
        self._busy: dict[Future, Any] = {}

    def slots(self) -> int:
        return self._count

    def _new_executor(self) -> Any:
        threads = str(max(1, loky.cpu_count() // self._count))
        return loky.ProcessPoolExecutor(
            1,
            initializer=_start_worker,
            initargs=(os.getpid(), self._shared),
            env={name: os.environ.get(name, threads) for name in _THREAD_SETTINGS},
        )

    def submit(self, function: Callable[[Any, Any], Any], task: Any) -> Future:
        executor = self._idle.pop() if self._idle else self._new_executor()
        try:
            future = executor.submit(_run, function, task)
        except loky.BrokenProcessPool:  # it was killed while idle
            return self.submit(function, task)
        self._busy[future] = executor
        return future

    def result(self, future: Future) -> Any:
        executor = self._busy.pop(future)
        if isinstance(future.exception(), loky.BrokenProcessPool):
            executor.shutdown(kill_workers=True)
            raise WorkerDied
        self._idle.append(executor)
        return future.result()

    def close(self) -> None:
        for executor in (*self._busy.values(), *self._idle):
            executor.shutdown(kill_workers=True)
        self._busy, self._idle = {}, []

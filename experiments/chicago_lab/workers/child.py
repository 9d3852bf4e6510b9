"""A worker process: it reads calls from standard input and answers on standard output."""

import contextlib
import os
import pickle
import queue
import sys
import threading
import traceback
from typing import IO, Any

import cloudpickle
import psutil


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "little") + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8), "little")
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message


def kill_children(process: int) -> None:
    with contextlib.suppress(psutil.Error):
        for child in psutil.Process(process).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                child.kill()


def _listen(pipe: IO[bytes], inbox: queue.SimpleQueue) -> None:
    """The pipe closes when the parent ends, however it does, and this process then ends too."""
    try:
        while True:
            inbox.put(receive(pipe))
    finally:
        kill_children(os.getpid())
        os._exit(0)


def _packed_error(error: Exception) -> bytes:
    trace = "".join(traceback.format_exception(error))
    try:
        error.add_note(f"In the worker:\n{trace}")
        pickle.loads(packed := cloudpickle.dumps((None, error)))
    except Exception:
        return pickle.dumps((None, RuntimeError(trace)))
    return packed


def main() -> None:
    # The pipes are kept from the tasks, which may print or read.
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    inbox: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls, inbox), daemon=True).start()
    sys.path[:] = pickle.loads(inbox.get())
    packed, shared = inbox.get(), list[Any]()
    while True:
        call = inbox.get()
        try:
            shared = shared or [pickle.loads(packed)]
            function, task = pickle.loads(call)
            answer = cloudpickle.dumps((function(shared[0], task), None))
        except Exception as error:
            answer = _packed_error(error)
        sys.stderr.flush()
        try:
            send(answers, answer)
        except OSError:
            os._exit(0)


if __name__ == "__main__":
    main()

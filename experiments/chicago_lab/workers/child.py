"""A worker process: it reads calls from standard input and answers on standard output."""

import os
import pickle
import sys
import time
import traceback
from pathlib import Path
from typing import IO, Any

import cloudpickle

# It finds the processes that a task started only while this one is alive.
_SECONDS_FOR_THE_GUARD = 2


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "little") + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8), "little")
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message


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
    try:
        _serve(calls, answers)
    except (EOFError, OSError):  # the parent has ended
        time.sleep(_SECONDS_FOR_THE_GUARD)
        os._exit(0)


def _serve(calls: IO[bytes], answers: IO[bytes]) -> None:
    sys.path[:], pulse_file = pickle.loads(receive(calls))
    from chicago_agents.plugins.pulse import watched  # the parent's path may be needed to find it

    with watched(lambda: Path(pulse_file), replays=True):
        _answer(calls, answers)


def _answer(calls: IO[bytes], answers: IO[bytes]) -> None:
    packed, shared = receive(calls), list[Any]()
    while True:
        call = receive(calls)
        try:
            shared = shared or [pickle.loads(packed)]
            function, task = pickle.loads(call)
            answer = cloudpickle.dumps((function(shared[0], task), None))
        except Exception as error:
            answer = _packed_error(error)
        sys.stderr.flush()
        send(answers, answer)


if __name__ == "__main__":
    main()

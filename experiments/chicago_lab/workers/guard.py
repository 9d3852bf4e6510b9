"""A process that outlives a killed parent just long enough to end its workers and clear up.

A worker cannot always do so itself: native code that holds the interpreter's lock stops all its
threads. This one runs nobody's code. It reads workers' ids until the pipe from the parent closes.
"""

import contextlib
import shutil
import sys

import psutil


def kill_with_children(process: psutil.Process) -> None:
    doomed = [process]
    with contextlib.suppress(psutil.Error):
        doomed += process.children(recursive=True)
    for one in doomed:  # the parent first, or it might replace a child
        with contextlib.suppress(psutil.Error):
            one.kill()


def main(scratch: str) -> None:
    workers = []
    for line in sys.stdin:
        with contextlib.suppress(psutil.Error):
            workers.append(psutil.Process(int(line)))  # which knows a reused id from its own
    for worker in workers:
        kill_with_children(worker)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])

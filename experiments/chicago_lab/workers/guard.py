"""A process that outlives a killed parent just long enough to end its workers and clear up.

A worker cannot always do so itself: native code that holds the interpreter's lock stops all its
threads. This one runs nobody's code. It reads workers' ids until the pipe from the parent closes.
If the parent was then in a user's code, it says whose.
"""

import contextlib
import shutil
import sys
from pathlib import Path

import psutil

PARENTS_PULSE = "pulse"  # in the scratch folder, if the parent keeps one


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
    with contextlib.suppress(OSError):
        # A pulse starts with the name. Importing its module to read it would take a second.
        name = Path(scratch, PARENTS_PULSE).read_bytes().partition(b"\0")[0].decode(errors="ignore")
        if name := "".join(filter(str.isprintable, name)):
            print(f"error: the process ended while {name} was running", file=sys.stderr)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])

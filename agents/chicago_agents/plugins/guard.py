"""A process that outlives a killed parent just long enough to end its children and clear up.

A child cannot always do so itself: native code that holds the interpreter's lock stops all its
threads. This one runs nobody's code. It reads their ids until the pipe from the parent closes.
If the parent was then in a user's code, it says whose.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import psutil

PARENTS_PULSE = "pulse"  # in the scratch folder, if the parent keeps one
# A worker's own scratch folder lies in its parent's, since it is killed without notice.
SCRATCH = "_CHICAGO_SCRATCH"


def start_apart(words: list[str], **options: Any) -> subprocess.Popen:
    """Out of the reach of Ctrl-C, which the parent answers for everyone."""
    flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    return subprocess.Popen(
        words, stdin=subprocess.PIPE, process_group=0, creationflags=flags, **options
    )


def kill(process: subprocess.Popen) -> None:
    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            _kill_with_children(psutil.Process(process.pid))
        process.kill()
        process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()


def kill_group(pid: int) -> None:
    """What a process from `start_apart` has started, which may have outlived it."""
    with contextlib.suppress(AttributeError, OSError):  # Windows has no such groups
        os.killpg(pid, signal.SIGKILL)


class Guard:
    """The parent's side."""

    def __init__(self) -> None:
        self.scratch = tempfile.mkdtemp(prefix="chicago-workers-", dir=os.environ.get(SCRATCH))
        words = [sys.executable, "-P", __file__, self.scratch]
        self._process = start_apart(words, stdout=subprocess.DEVNULL, bufsize=0)

    def watch(self, pid: int) -> None:
        assert self._process.stdin
        with contextlib.suppress(
            OSError, ValueError
        ):  # work can go on although someone killed the guard
            self._process.stdin.write(b"%d\n" % pid)

    def forget(self, pid: int) -> None:
        self.watch(-pid)

    def dismiss(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        kill(self._process)


def _kill_with_children(process: psutil.Process) -> None:
    doomed = [process]
    with contextlib.suppress(psutil.Error):
        doomed += process.children(recursive=True)
    for one in doomed:  # the parent first, or it might replace a child
        with contextlib.suppress(psutil.Error):
            one.kill()


def main(scratch: str) -> None:
    children: dict[int, psutil.Process] = {}
    for pid in map(int, sys.stdin):
        children.pop(abs(pid), None)
        with contextlib.suppress(psutil.Error, ValueError):
            children[pid] = psutil.Process(pid)  # which knows a reused id from its own
    for pid, child in children.items():
        is_reused = psutil.pid_exists(pid) and not child.is_running()
        _kill_with_children(child)
        if not is_reused:
            kill_group(pid)
    with contextlib.suppress(OSError):
        # A pulse starts with the name. Importing its module to read it would take a second.
        name = Path(scratch, PARENTS_PULSE).read_bytes().partition(b"\0")[0].decode(errors="ignore")
        if name := "".join(filter(str.isprintable, name)):
            print(f"error: the process ended while {name} was running", file=sys.stderr)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])

"""One running program, and the lines that go to and from it."""

import contextlib
import subprocess
import time
import weakref
from collections.abc import Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import ClassVar

from chicago_agents.plugins.errors import Unanswered
from chicago_agents.plugins.guard import Guard, kill, kill_group, start_apart
from chicago_agents.plugins.threads import in_thread

MAX_LINE_BYTES = 1 << 16

_POLL_SECONDS = 0.1
_SECONDS_TO_EXIT = 1.0
_SECONDS_FOR_MORE = 0.05


class _SharedGuard:
    """One guard for all programs, which is dismissed when the last of them has ended."""

    _alive: ClassVar[weakref.WeakSet["_SharedGuard"]] = weakref.WeakSet()

    def __init__(self) -> None:
        self.guard = Guard()
        weakref.finalize(self, self.guard.dismiss)
        self._alive.add(self)

    @classmethod
    def over(cls, popen: subprocess.Popen) -> "_SharedGuard":
        shared = next(iter(list(cls._alive)), None) or cls()
        shared.guard.watch(popen.pid)
        return shared


def _end(popen: subprocess.Popen, seconds: float, shared: _SharedGuard) -> None:
    assert popen.stdin
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        popen.stdin.close()
        popen.wait(seconds)
    kill_group(popen.pid)
    kill(popen)
    shared.guard.forget(popen.pid)


class _Watch:
    """Ends a program that keeps the lab waiting, since a pipe cannot be read with a time limit."""

    def __init__(self, popen: subprocess.Popen, timeout: float) -> None:
        self.exchange = 0  # the number of the one under way, or 0
        self.timed_out = False
        in_thread(self._watch, popen, timeout)

    def _watch(self, popen: subprocess.Popen, timeout: float) -> None:
        seen, waited = 0, 0.0
        while popen.poll() is None and not self.timed_out:
            time.sleep(_POLL_SECONDS)
            # Polls are counted, not read off a clock, so that a suspended job does not look hung.
            waited = waited + _POLL_SECONDS if self.exchange and self.exchange == seen else 0.0
            seen, self.timed_out = self.exchange, waited >= timeout
        if self.exchange:
            kill_group(popen.pid)
            popen.kill()


class Process:
    """Any failure ends it, and raises `Unanswered`. It also ends with the last reference to it."""

    def __init__(self, words: list[str], folder: Path, timeout: float) -> None:
        try:
            self._popen = start_apart(words, stdout=subprocess.PIPE, cwd=folder, bufsize=0)
        except OSError as error:
            raise Unanswered(f"could not be started: {words[0]}: {error.strerror}") from None
        guard = _SharedGuard.over(self._popen)  # which the finalizer keeps alive
        self._finalizer = weakref.finalize(self, _end, self._popen, _SECONDS_TO_EXIT, guard)
        self._timeout, self._watch = timeout, _Watch(self._popen, timeout)
        self._exchanges, self._unread = 0, b""
        self._reading: Future | None = None
        self.has_answered = False

    @property
    def is_usable(self) -> bool:
        """Not after it has ended, nor while it owes an answer to a thread that was given up on."""
        return self._finalizer.alive and not self._watch.exchange

    def close(self) -> None:
        """It gets a moment to read what it has been sent."""
        self._finalizer()

    def kill(self) -> None:
        if detached := self._finalizer.detach():
            popen, _, guard = detached[2]
            _end(popen, 0, guard)

    def exchange(self, message: bytes, answered: bool) -> str:
        """Send whole lines, and if they are to be `answered`, read the next that is not blank."""
        assert self._popen.stdin
        self._exchanges = self._watch.exchange = self._exchanges + 1
        try:
            with contextlib.suppress(OSError, ValueError):  # an answer, or its lack, tells more
                while message:
                    message = message[self._popen.stdin.write(message) :]
            line = next(filter(None, self._lines())) if answered else ""
        except BaseException:
            self.kill()
            raise
        self._watch.exchange = 0
        self.has_answered |= answered
        return line

    def unread(self) -> str:
        """What has come after the last line that was read."""
        return self._unread.decode(errors="replace").strip()

    def writes_more(self, seconds: float = 0) -> bool:
        """Whether more follows the line just read, at once or within so many seconds."""
        if self.unread():
            return True
        self._reading = self._reading or in_thread(self._read)
        return bool(
            wait([self._reading], _SECONDS_FOR_MORE + seconds).done
            and self._reading.result().strip()
        )

    def _read(self) -> bytes:
        assert self._popen.stdout
        with contextlib.suppress(OSError, ValueError):
            return self._popen.stdout.read(MAX_LINE_BYTES)
        return b""

    def _lines(self) -> Iterator[str]:
        while True:
            line, ended, rest = self._unread.partition(b"\n")
            if len(line) > MAX_LINE_BYTES:
                raise Unanswered(
                    f"wrote a line of over {MAX_LINE_BYTES:,} bytes in place of a move"
                )
            if ended:
                self._unread = rest
                yield line.decode("utf-8-sig", "replace").strip()
                continue
            reading, self._reading = self._reading, None
            if not (more := reading.result() if reading else self._read()):
                raise Unanswered(self._why_silent())
            self._unread += more

    def _why_silent(self) -> str:
        if self._watch.timed_out:
            return (
                f"gave no answer in {self._timeout:g} s; end each move with a new line and flush "
                "it, or raise the setting timeout"
            )
        with contextlib.suppress(subprocess.TimeoutExpired):
            return f"exited with status {self._popen.wait(_SECONDS_TO_EXIT)} before it had answered"
        return "closed its output before it had answered"

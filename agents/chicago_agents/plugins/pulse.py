"""Which of a user's classes is running, kept where another process can read it.

A process cannot report its own crash. So each call into a user's code is noted in a small shared
file, the pulse, and the process that watches this one names the culprit from there.
"""

import contextlib
import contextvars
import dataclasses
import functools
import mmap
import os
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

ENDED = "ended the process that it ran in"

_LAYOUT = struct.Struct("<239s?qd")  # a `Call`: its name, whether it has a key, the key, the limit
_real_exit = os._exit


class Call(NamedTuple):
    """A call into a user's code. Between calls, the name is empty."""

    name: str = ""
    key: int | None = None  # tells a bot's calls apart, and is the same when a game is replayed
    time_limit: float = 0.0  # in seconds; 0 for none


class ProcessEnded(SystemExit):
    """What `os._exit` raises in a user's code, where ending the process would lose the work."""


@dataclasses.dataclass
class _Watcher:
    new_file: Callable[[], Path] | None
    replays: bool

    @functools.cached_property
    def pulse(self) -> mmap.mmap:
        assert self.new_file is not None
        with self.new_file().open("r+b") as file:
            return mmap.mmap(file.fileno(), _LAYOUT.size)


_watcher: _Watcher | None = None
# The call under way, and the process that made it. A user's own threads and forks are outside it.
_under_way = contextvars.ContextVar("call", default=(Call(), 0))


def new_pulse(path: Path) -> Path:
    path.write_bytes(bytes(_LAYOUT.size))
    return path


def read_pulse(path: Path) -> Call:
    name, has_key, key, time_limit = _LAYOUT.unpack(path.read_bytes())
    return Call(name.rstrip(b"\0").decode(errors="ignore"), key if has_key else None, time_limit)


@contextlib.contextmanager
def watched(new_file: Callable[[], Path] | None, replays: bool) -> Iterator[None]:
    """Keep a pulse in a file, which is asked for only when a user's code first runs.

    With `replays`, the watcher does the work again if this process ends, so `os._exit` may end it.
    One on another machine can read no file, and gives none.
    """
    global _watcher
    outer, _watcher = _watcher, (own := _Watcher(new_file, replays))
    try:
        yield
    finally:
        _watcher = outer
        if "pulse" in vars(own):
            own.pulse.close()  # Windows cannot remove a file that is mapped


@contextlib.contextmanager
def catching_exits() -> Iterator[None]:
    """In a worker, save starting another for a plug-in that is known to call `os._exit`."""
    assert _watcher is not None
    replays, _watcher.replays = _watcher.replays, False
    try:
        yield
    finally:
        _watcher.replays = replays


class running:
    """Marks a call into a user's code. It is a class for speed, since every move enters it."""

    def __init__(self, name: str, key: int | None = None, time_limit: float = 0.0) -> None:
        self._call = Call(name, key, time_limit)

    def __enter__(self) -> None:
        self._outer, self._exit = _under_way.get()[0], os._exit
        # A bot answers for all that it calls, whereas an algorithm does not for its rivals.
        call = self._call if self._outer.key is None else self._outer
        _publish(call)
        self._token = _under_way.set((call, os.getpid()))
        os._exit = _exit

    def __exit__(self, *_: object) -> None:
        os._exit = self._exit
        _under_way.reset(self._token)
        _publish(self._outer)


def _publish(call: Call) -> None:
    if _watcher is not None and _watcher.new_file is not None:
        name = call.name.encode(errors="replace")
        _watcher.pulse[:] = _LAYOUT.pack(name, call.key is not None, call.key or 0, call.time_limit)


def _exit(status: int) -> NoReturn:
    if _under_way.get()[1] == os.getpid() and not (_watcher and _watcher.replays):
        raise ProcessEnded(status)
    _real_exit(status)

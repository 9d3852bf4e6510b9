"""Calling a plug-in's code: timed, seeded, and with any failure turned into a reason."""

import contextlib
import dataclasses
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from chicago_agents.plugins.agents import ObjectPlugin, Plugin
from chicago_agents.plugins.generators import generators_of, reseed, seed_globals
from chicago_agents.plugins.pulse import ENDED, ProcessEnded, running
from chicago_env.cards.state import PHASES

# A constructor may load a network, so the time limit of a move is too short for it.
BUILD_SECONDS = 60.0

# How far into a player its generators are looked for, since it may wrap another.
_DEPTH = 3
_ADDED_BY = {"open": "open_card", "choice": "four_of_a_kind"}


@dataclasses.dataclass(frozen=True)
class Fault:
    """Why a game stopped. `error` is set when the plug-in's own code raised it."""

    seat: int
    agent: str
    reason: str
    error: BaseException | None = None


class Failure(Exception):
    def __init__(self, reason: str, error: BaseException | None = None) -> None:
        self.reason, self.error = reason, error


class _Alarm(BaseException):
    """Not an `Exception`, so that a plug-in's `except Exception` does not swallow it."""


def overrun(seconds: float) -> str:
    return f"overran its time limit of {seconds:g} s"


def rule_behind(asked: Any) -> str:
    """For a view or a step: the house rule that added its phase, which a bot may not expect."""
    phases = getattr(asked, "phase", ())
    names = {phases} if isinstance(phases, str) else {PHASES[phase] for phase in phases}
    added = (f"{rule} adds the phase {name!r}" for name, rule in _ADDED_BY.items() if name in names)
    return "".join(f"; the rule {text}" for text in added)


class Caller:
    """Each call has a key, from which `seeding` seeds every generator that outlives a game.

    An alarm ends a call at its `time_limit` where the system has one. Elsewhere, and in code that
    no signal reaches, the watching process must kill this one and add the key to `doomed`.
    """

    def __init__(self, time_limit: float | None = None, seeding: bool = False) -> None:
        self.time_limit, self._seeding = time_limit, seeding
        self.doomed: dict[int, str] = {}
        self._lasting: dict[Plugin, list[Any]] = {}

    def build(self, plugin: Plugin, seed: int, key: int) -> Any:
        if plugin not in self._lasting:
            self._lasting[plugin] = plugin.module_generators() + generators_of(plugin.prototype)
        limit = self.time_limit and max(self.time_limit, BUILD_SECONDS)
        player, _ = self._guarded(plugin, plugin.build, seed, key, limit)
        if plugin.batched:
            self._lasting[plugin] += generators_of(player, _DEPTH)
        elif self._seeding and isinstance(plugin, ObjectPlugin):
            # Otherwise each copy would make the same random choices as the last.
            reseed(generators_of(player, _DEPTH), seed)
        return player

    def call(
        self, plugin: Plugin, method: Callable[[Any], Any], given: Any, key: int
    ) -> tuple[Any, float]:
        """The answer and the seconds that it took, or `Failure`."""
        return self._guarded(plugin, method, given, key, self.time_limit)

    def _guarded(
        self,
        plugin: Plugin,
        method: Callable[[Any], Any],
        given: Any,
        key: int,
        limit: float | None,
    ) -> tuple[Any, float]:
        if key in self.doomed:
            raise Failure(self.doomed[key])
        if self._seeding:
            seed_globals(key % 2**31)
            reseed(self._lasting[plugin], key % 2**31 + 1)
        try:
            deadline = _deadline(limit) if limit else _NO_DEADLINE
            with running(plugin.name, key, limit or 0), plugin.at_home(), deadline:
                started = time.perf_counter()
                answer = method(given)
                seconds = time.perf_counter() - started
        except KeyboardInterrupt:
            raise
        except _Alarm:
            raise Failure(overrun(limit or 0)) from None
        except ProcessEnded:  # with no traceback, just as when the process does end
            raise Failure(ENDED) from None
        except BaseException as error:
            raise Failure(f"raised {error!r}{rule_behind(given)}", error) from None
        if limit and seconds > limit:
            raise Failure(overrun(limit))
        return answer, seconds


@contextlib.contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    ringing = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    if ringing:
        previous = signal.signal(signal.SIGALRM, _ring)
        signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        if ringing:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)


_NO_DEADLINE = contextlib.nullcontext()


def _ring(*_: object) -> None:
    raise _Alarm

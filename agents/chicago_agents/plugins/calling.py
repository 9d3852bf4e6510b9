"""Running a plug-in's code: timed, seeded, and with any failure put down to the plug-in."""

import contextlib
import dataclasses
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from typing import Any, Protocol

from chicago_agents.plugins.errors import PluginError, Unanswered, what_happened
from chicago_agents.plugins.generators import generators_of, reseed, seed_globals
from chicago_agents.plugins.pulse import ProcessEnded, running
from chicago_agents.plugins.threads import in_thread
from chicago_env.cards.state import PHASES
from chicago_env.rng import subkey

# A constructor may load a network, so the time limit of a move is too short for it.
BUILD_SECONDS = 60.0

# How many attributes deep an instance's generators are looked for, since it may wrap another bot.
_DEPTH = 3
_ADDED_BY = {"open": "open_card", "choice": "four_of_a_kind"}


class Code(Protocol):
    """What it takes to call a `Plugin`, which describes these members."""

    name: str
    copied: bool
    uses_generators: bool

    @property
    def batched(self) -> bool: ...
    def build(self, seed: int | None) -> Any: ...
    def extra_seconds(self, own: Any) -> float: ...
    def at_home(self) -> contextlib.AbstractContextManager: ...
    def shared_generators(self) -> list[Any]: ...


@dataclasses.dataclass(frozen=True)
class Fault:
    """Why a game stopped. `error` is set when the plug-in's own code raised it."""

    seat: int
    agent: str
    reason: str
    error: BaseException | None = None


class Failure(PluginError):
    """A call into a plug-in failed. If its own code raised, that error is the cause."""

    def __init__(self, agent: str, reason: str, trace: str = "") -> None:
        super().__init__(f"{agent} {reason}", trace)
        self.agent, self.reason = agent, reason

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.agent, self.reason, self.trace)

    def at(self, seat: int) -> Fault:
        return Fault(seat, self.agent, self.reason, self.__cause__)


class BadAnswer(Failure, ValueError):
    """A plug-in returned an illegal move, or something of the wrong kind or shape."""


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
    """Each call has a random key, from which `seeding` seeds every generator that outlives a game.

    A call that brings no key of its own gets the next in the stream that starts at `key`.

    An alarm ends a call at its `time_limit` where the system has one. Elsewhere, and in code that
    no signal reaches, the watching process must kill this one and add the key to `doomed`. In
    another thread than the main one, a call that overruns is left behind.
    """

    def __init__(
        self, time_limit: float | None = None, seeding: bool = False, key: int = 0
    ) -> None:
        self.time_limit, self._seeding, self._key = time_limit, seeding, key
        self.doomed: dict[int, str] = {}
        self.cancelled = False  # set from another thread, it ends the games at their next call
        self._lasting: dict[Code, list[Any]] = {}

    def next_key(self) -> int:
        self._key = subkey(self._key, 0)
        return self._key

    def build(self, plugin: Code, seed: int, key: int) -> Any:
        """An instance of the user's class."""
        if plugin not in self._lasting:
            self._lasting[plugin] = plugin.shared_generators()
        limit = self.time_limit and max(self.time_limit, BUILD_SECONDS)
        instance, _ = self.call(plugin, plugin.build, (seed,), key, limit)
        if plugin.batched:
            self._lasting[plugin] += generators_of(instance, _DEPTH)
        elif self._seeding and plugin.copied:
            # Otherwise each copy would make the same random choices as the last.
            reseed(generators_of(instance, _DEPTH), seed)
        return instance

    def call(
        self,
        plugin: Code,
        method: Callable[..., Any],
        given: tuple[Any, ...],
        key: int | None,
        limit: float | None = None,
    ) -> tuple[Any, float]:
        """The answer and the seconds that it took, or `Failure`."""
        limit = limit or self.time_limit
        if self.cancelled:
            raise CancelledError
        if self._seeding and plugin.uses_generators:
            key = self.next_key() if key is None else key
            seed_globals(key % 2**31)
            reseed(self._lasting[plugin], key % 2**31 + 1)
        if key in self.doomed:
            raise Failure(plugin.name, self.doomed[key])
        try:
            with running(plugin.name, key, limit or 0), plugin.at_home():
                started = time.perf_counter()
                answer = _within(limit, method, given) if limit else method(*given)
                seconds = time.perf_counter() - started
        except _Alarm:
            if not limit:  # the limit is that of a bot which called this one
                raise
            raise Failure(plugin.name, overrun(limit)) from None
        except (ProcessEnded, Unanswered) as error:  # no traceback, as when a process does end
            raise Failure(plugin.name, what_happened(error)) from None
        except BaseException as error:
            # Numba reports Ctrl-C as the cause of another error.
            if KeyboardInterrupt in (type(error), type(error.__cause__)):
                raise
            raise Failure(plugin.name, what_happened(error) + rule_behind(given[0])) from error
        if limit and seconds > limit:
            raise Failure(plugin.name, overrun(limit))
        return answer, seconds


def _within(seconds: float, method: Callable[..., Any], given: tuple[Any, ...]) -> Any:
    if threading.current_thread() is not threading.main_thread():
        if not wait([call := in_thread(method, *given)], seconds).done:
            raise _Alarm
        return call.result()
    if not hasattr(signal, "setitimer"):
        return method(*given)
    previous = signal.signal(signal.SIGALRM, _ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return method(*given)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _ring(*_: object) -> None:
    raise _Alarm

"""Calling a plug-in's code: timed, seeded, and with any failure turned into a reason."""

import contextlib
import dataclasses
import random
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from chicago_agents.plugins import ObjectPlugin, Plugin

# A constructor may load a network, so the time limit of a move is too short for it.
BUILD_SECONDS = 60.0

# What a watching process reads: the key of the call under way, and its seconds (0 between calls).
PULSE = np.dtype([("key", "i8"), ("seconds", "f8")])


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


def _reseed(generator: Any, seed: int) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = type(generator.bit_generator)(seed).state
    elif isinstance(generator, random.Random | np.random.RandomState):
        generator.seed(seed)
    else:
        generator.manual_seed(seed)


def _generators_of(*owners: Any) -> list[Any]:
    kinds: tuple[type, ...] = (random.Random, np.random.Generator, np.random.RandomState)
    if "torch" in sys.modules:
        kinds += (sys.modules["torch"].Generator,)
    values = (value for owner in owners for value in getattr(owner, "__dict__", {}).values())
    return [value for value in values if isinstance(value, kinds)]


@contextlib.contextmanager
def borrowed_globals() -> Iterator[None]:
    """Give the global generators back as they were. Torch gets one thread, so it rounds alike."""
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield


class Caller:
    """Each call has a key, from which `reseed` seeds every generator that outlives a game.

    An alarm ends a call at its `time_limit` where the system has one. Elsewhere, and in code that
    no signal reaches, a process that reads `pulse` must kill this one and add the key to `doomed`.
    """

    def __init__(self, time_limit: float | None = None, reseed: bool = False) -> None:
        self.time_limit, self._reseed = time_limit, reseed
        self.pulse = np.zeros(1, PULSE)
        self.doomed: dict[int, str] = {}
        self._lasting: dict[Plugin, list[Any]] = {}

    def build(self, plugin: Plugin, seed: int, key: int) -> Any:
        if plugin not in self._lasting:
            self._lasting[plugin] = _generators_of(sys.modules.get(plugin.module), plugin.model)
        limit = self.time_limit and max(self.time_limit, BUILD_SECONDS)
        player, _ = self._guarded(plugin, plugin.build, seed, key, limit)
        if plugin.batched:
            self._lasting[plugin] += _generators_of(player)
        elif self._reseed and isinstance(plugin, ObjectPlugin):
            # Otherwise each copy would make the same random choices as the last.
            for index, generator in enumerate(_generators_of(player)):
                _reseed(generator, seed + index)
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
        if self._reseed:
            self._seed_generators(plugin, key % 2**31)
        try:
            with self._deadline(key, limit) if limit else _NO_DEADLINE:
                started = time.perf_counter()
                answer = method(given)
                seconds = time.perf_counter() - started
        except KeyboardInterrupt:
            raise
        except _Alarm:
            raise Failure(overrun(limit or 0)) from None
        except BaseException as error:
            raise Failure(f"raised {error!r}", error) from None
        if limit and seconds > limit:
            raise Failure(overrun(limit))
        return answer, seconds

    def _seed_generators(self, plugin: Plugin, seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)
        for index, generator in enumerate(self._lasting[plugin], 1):
            _reseed(generator, seed + index)

    @contextlib.contextmanager
    def _deadline(self, key: int, seconds: float) -> Iterator[None]:
        self.pulse[0] = key, seconds
        ringing = (
            hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        )
        if ringing:
            previous = signal.signal(signal.SIGALRM, _ring)
            signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            yield
        finally:
            if ringing:
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.signal(signal.SIGALRM, previous)
            self.pulse[0] = key, 0


_NO_DEADLINE = contextlib.nullcontext()


def _ring(*_: object) -> None:
    raise _Alarm

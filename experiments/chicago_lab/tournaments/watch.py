"""Holding plug-ins to a time limit, even in code that never returns and that no signal reaches."""

import functools
from concurrent.futures import Future, wait
from pathlib import Path

import numpy as np

from chicago_agents.plugins.calling import PULSE, Caller, overrun
from chicago_env import cards_env, dice_env, hand_category
from chicago_lab.tournaments.block import Block
from chicago_lab.tournaments.dealer import Dealer
from chicago_lab.workers.back_end import WorkerDied
from chicago_lab.workers.pool import ATTEMPTS
from chicago_lab.workers.processes import Processes

# Time for the process's own alarm to end the call, which is much cheaper than a new process.
_GRACE_SECONDS = 1.0
_POLL_SECONDS = 0.05


@functools.cache
def _load_what_plug_ins_use() -> None:
    """Compiled code loads when it is first called, which must not count as a plug-in's time."""
    for env in (dice_env(), cards_env()):
        env.reset(seed=0)
        view = env.unwrapped.view(env.agent_selection)
        for name in dir(view):
            getattr(view, name)
    hand_category(view.hand)


def _play_watched(dealer: Dealer, task: tuple[range, Path, dict[int, str]]) -> Block:
    _load_what_plug_ins_use()
    games, pulse, dealer.caller.doomed = task
    dealer.caller.pulse = np.memmap(pulse, PULSE)
    try:
        return Dealer.play(dealer, games)
    finally:
        dealer.caller.pulse = Caller().pulse


class WatchedDealer(Dealer):
    """Plays in a process of its own. If a call hangs there, it kills the process and plays the
    block again in another, where that one call fails without being made."""

    @functools.cached_property
    def _child(self) -> Processes:
        return Processes(1, self)

    def play(self, games: range) -> Block:
        doomed: dict[int, str] = {}
        deaths = 0
        while True:
            path = self._child.scratch() / "pulse"
            path.touch()
            with path.open("r+b") as pulse:  # Windows cannot truncate a file that is mapped
                pulse.write(bytes(PULSE.itemsize))
            future = self._child.submit(_play_watched, (games, path, doomed))
            if hung := _hung_call(future, path):
                self._child.close()
                doomed[hung[0]] = overrun(hung[1])
                continue
            try:
                return self._child.result(future)
            except WorkerDied:
                # A first death may be a kill from outside, and no fault of the plug-in's.
                key, seconds = _read(path)
                deaths += 1
                if seconds and deaths > 1:
                    doomed[key], deaths = "ended the process that it ran in", 0
                elif deaths == ATTEMPTS:
                    raise WorkerDied("the plug-ins' process keeps dying") from None

    def close(self) -> None:
        self._child.close()


def _read(pulse: Path) -> tuple[int, float]:
    return np.fromfile(pulse, PULSE)[0].item()


def _hung_call(future: Future, pulse: Path) -> tuple[int, float] | None:
    """Wait for a block to end, unless one call outlasts its limit; then give its key and limit."""
    call, waited = _read(pulse), 0.0
    while not wait([future], _POLL_SECONDS).done:
        # Polls are counted, not read off a clock, so that a suspended job does not look hung.
        latest = _read(pulse)
        call, waited = latest, waited + _POLL_SECONDS if latest == call else 0.0
        if call[1] and waited > call[1] + _GRACE_SECONDS:
            return call
    return None

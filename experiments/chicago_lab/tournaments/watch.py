"""Playing plug-ins in a process of their own, so that a crash or an endless call is a fault."""

import contextlib
import functools
from concurrent.futures import Future, wait

from chicago_agents.plugins.calling import overrun
from chicago_agents.plugins.pulse import ENDED, Call, catching_exits
from chicago_env import cards_env, dice_env, hand_category
from chicago_lab.tournaments.block import Block
from chicago_lab.tournaments.dealer import Dealer
from chicago_lab.tournaments.plan import Plan
from chicago_lab.workers.back_end import WorkerDied
from chicago_lab.workers.pool import ATTEMPTS, given_up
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


def _play_watched(dealer: Dealer, task: tuple[range, dict[int, str], bool]) -> Block:
    if dealer.plan.settings.time_limit:
        _load_what_plug_ins_use()
    games, dealer.caller.doomed, exits_are_faults = task
    with catching_exits() if exits_are_faults else contextlib.nullcontext():
        return Dealer.play(dealer, games)


class WatchedDealer(Dealer):
    """Plays in a process of its own. If a call hangs there or ends the process, it plays the
    block again in another, where that one call fails without being made."""

    def __init__(self, plan: Plan, recording: bool) -> None:
        super().__init__(plan, recording)
        self._culprits: set[str] = set()  # the plug-ins that are known to end their process

    @functools.cached_property
    def _child(self) -> Processes:
        return Processes(1, self)

    def play(self, games: range) -> Block:
        doomed: dict[int, str] = {}
        deaths: list[Call] = []
        while True:
            future = self._child.submit(_play_watched, (games, doomed, bool(self._culprits)))
            if (hung := self._hung_call(future)).key is not None:
                self._child.close()
                doomed[hung.key] = overrun(hung.time_limit)
                continue
            try:
                return self._child.result(future)
            except WorkerDied as death:
                call = death.during
                # A first death may be a kill from outside, and no fault of the plug-in's.
                again = call.name in self._culprits or call.name in (one.name for one in deaths)
                deaths.append(call)
                if call.key is not None and again:
                    self._culprits.add(call.name)
                    doomed[call.key], deaths = ENDED, []
                elif len(deaths) == ATTEMPTS:
                    raise given_up(death) from None

    def _hung_call(self, future: Future) -> Call:
        """Wait for a block to end, unless one call outlasts its limit; then give that call."""
        call, waited = Call(), 0.0
        while not wait([future], _POLL_SECONDS).done:
            # Polls are counted, not read off a clock, so that a suspended job does not look hung.
            latest = self._child.call_under_way(future)
            call, waited = latest, waited + _POLL_SECONDS if latest == call else 0.0
            if call.time_limit and waited > call.time_limit + _GRACE_SECONDS:
                return call
        return Call()

    def close(self) -> None:
        super().close()
        if "_child" in vars(self):
            self._child.close()


def play_block_watched(dealer: Dealer, games: range) -> Block:
    """For a block whose worker has died: if a plug-in did that, this finds which and where."""
    if isinstance(dealer, WatchedDealer) or not dealer.plan.plugins:
        return dealer.play(games)
    with contextlib.closing(WatchedDealer(dealer.plan, dealer.recording)) as watched:
        return watched.play(games)

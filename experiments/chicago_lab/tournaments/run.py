"""Running a tournament: hand out blocks of games, and tally them in order."""

import contextlib
import datetime
import errno
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chicago_agents.estimates.draws.tables import odds_tables
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.generators import borrowed_globals
from chicago_env.records import Record
from chicago_lab.progress import show_progress
from chicago_lab.storage import layout
from chicago_lab.tournaments.block import Block, Offence
from chicago_lab.tournaments.dealer import Dealer, batch_of, play_block
from chicago_lab.tournaments.execution import IN_PROCESS, Execution
from chicago_lab.tournaments.pacing import Pacer
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.results import results_of, seconds_per_move
from chicago_lab.tournaments.settings import TournamentSettings, checked_settings
from chicago_lab.tournaments.stopping import Stopping
from chicago_lab.tournaments.store import Store
from chicago_lab.tournaments.tally import Tally
from chicago_lab.tournaments.watch import WatchedDealer, play_block_watched
from chicago_lab.workers import Workers


class Played(NamedTuple):
    results: dict[str, Any]
    times: dict[str, Any]


class TournamentStopped(PluginError):
    """A plug-in's fault. `record` is the game up to it; `results` covers the deals before it."""

    record: Record
    results: dict[str, Any] | None


class _Run:
    """What has been played so far, in memory and, given a store, on disk."""

    def __init__(self, plan: Plan, store: Store | None) -> None:
        self.plan, self.store = plan, store
        self.tally = Tally(plan.schedule, plan.stakes, plan.settings.adjust_luck)
        # A plug-in's games may have cost hours or money, so each is saved as soon as it has ended.
        self._saves_each = bool(plan.plugins) and not batch_of(plan)
        self._ahead: list[Block] = []  # from before a stop, in order
        test = plan.settings.sequential
        self.stopping = test and Stopping(plan.schedule, test)
        if store:
            store.restore(self.tally)
            self._ahead += store.ahead.blocks_from(self.tally.games)
            self._catch_up()

    @property
    def over(self) -> bool:
        if self.stopping and self.stopping.verdict(self.tally):
            return True
        return self.tally.games == self.plan.schedule.games

    def gaps(self) -> list[range]:
        """The games that are still to be played."""
        starts = [self.tally.games, *(block.start + len(block.games) for block in self._ahead)]
        stops = [*(block.start for block in self._ahead), self.plan.schedule.games]
        return list(filter(None, map(range, starts, stops)))

    def keep_for_later(self, block: Block) -> None:
        if self.store and self._saves_each and (self.plan.settings.forfeit or not block.offences):
            self.store.ahead.keep(block)

    def add(self, block: Block) -> None:
        self._tally(block)
        self._catch_up()
        if self.store:
            self.store.checkpoint(self.tally, only_if_due=not self._saves_each)

    def _catch_up(self) -> None:
        while self._ahead and self._ahead[0].start <= self.tally.games and not self.over:
            self._tally(self._ahead.pop(0))

    def _tally(self, block: Block) -> None:
        tally = self.tally
        # A block of a fixed size may start before the point that play was resumed at.
        block.games, block.start = block.games[tally.games - block.start :], tally.games
        if self.stopping:
            block.games = block.games[: self.stopping.games_to_keep(tally, block.games)]
        if self.store:
            forfeits = tally["forfeits"].sum() + (tally.pending["offender"] >= 0).sum()
            self.store.add(block, int(forfeits))
        tally.add(block.games)
        for name in block.times.dtype.names or ():
            tally.times[name] += block.times[name]
        if block.offences and not self.plan.settings.forfeit and not self.over:
            raise self._stopped_by(block.offences[0])

    def _stopped_by(self, offence: Offence) -> TournamentStopped:
        plan, tally = self.plan, self.tally
        label = plan.labels[plan.schedule.seats(np.array(offence.game))[offence.seat]]
        message = (
            f"{label} {offence.reason} (seat {offence.seat} of game {offence.game + 1:,}, "
            f"seed {plan.settings.seed})."
        )
        if self.store:
            self.store.checkpoint(tally)
            message += f" The game's record is {self.store.add_offence(offence)}."
            if tally.games:
                message += f" The games before it are kept in {self.store.folder / layout.GAMES}."
        error = TournamentStopped(
            f"{message} With --forfeit, such games are lost and play goes on", offence.trace
        )
        error.record = Record.from_json(offence.record)
        error.results = results_of(plan, tally) if tally.deals else None
        return error


def _needs_watching(plan: Plan, how: Execution) -> bool:
    """Whether plug-ins play in a process of their own from the start, and not only after a crash.

    With one worker, a class or an object otherwise stays in its owner's process.
    """
    if not plan.plugins or how.concurrency > 1:
        return False
    if plan.settings.time_limit:
        return True
    if how.workers > 1 or how.ray is not None:
        return plan.settings.forfeit
    named = not any(plugin.is_live for plugin in plan.plugins)
    return named and (plan.settings.forfeit or how.isolate)


def check_concurrency(plan: Plan, how: Execution) -> None:
    parts = (*plan.parts, *(plan.fallback.parts() if plan.fallback else ()))
    for plugin in (part for part in parts if how.concurrency > 1 and isinstance(part, Plugin)):
        # Threads share one working folder, and a batch is a wait for many games already.
        if plugin.batched or not isinstance(plugin.at_home(), contextlib.nullcontext):
            why = "is asked in batches" if plugin.batched else "plays in a run's folder"
            raise ValueError(f"{plugin.name} {why}, so give --workers in place of --concurrency")


def rehearse(game: str) -> None:
    """A job for `meanwhile`: compile the arena, and the solver that the slowest agents need."""
    plan = Plan(checked_settings(agents=["basic", "basic"], game=game, games=2, records=1))
    Dealer(plan, recording=True).play(range(2))
    if plan.cards:
        odds_tables(plan.rules, plan.players)


def _play(run: _Run, how: Execution) -> None:
    plan, tally = run.plan, run.tally
    watched = _needs_watching(plan, how)
    dealer = (WatchedDealer if watched else Dealer)(plan, run.store is not None)
    pacer = Pacer(batch_of(plan) or how.batch_size)
    unit = "games at most" if run.stopping else "games"
    if how.ray is None:
        # Here and once, so that workers find the code compiled and the agents' tables built.
        _ = dealer.tables
    with (
        contextlib.closing(dealer),
        # Each thread gives the global generators back, but perhaps as another had left them.
        borrowed_globals() if how.concurrency > 1 else contextlib.nullcontext(),
        Workers(how.workers, how.ray, dealer, how.concurrency) as pool,
        show_progress(unit, tally.games, plan.schedule.games, how.progress) as update,
    ):
        blocks = (games for gap in run.gaps() for games in pacer.blocks(gap.start, gap.stop))
        for block in pool.map(play_block, blocks, play_block_watched, run.keep_for_later):
            pacer.observe(block)
            run.add(block)
            update(tally.games)
            if run.over:
                break


@contextlib.contextmanager
def explaining_stops(folder: Path | None) -> Iterator[None]:
    try:
        yield
    except SystemError as error:
        # Numba reports Ctrl-C in this way when it comes just as compiled code returns.
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
    except OSError as error:
        if folder is None or error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        advice = f"cannot write to {error.filename or folder} ({error.strerror}); make room"
        raise OSError(f"{advice}, then pass --resume") from None


def play_tournament(
    settings: TournamentSettings | Plan, folder: Path | None = None, how: Execution = IN_PROCESS
) -> Played:
    """Play in a folder that the caller has claimed, going on from whatever it holds, or in none."""
    plan = settings if isinstance(settings, Plan) else Plan(settings)
    started = time.monotonic()
    with explaining_stops(folder):
        store = None if folder is None else Store(Path(folder).absolute(), plan, how.accept_changes)
        if store and store.finished:
            results, times = store.read_finished()
        else:
            run = _Run(plan, store)
            if not run.over:
                _play(run, how)
            results = results_of(plan, run.tally)
            times = {
                "version": layout.VERSION,
                "finished": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
                "seconds": time.monotonic() - started + (store.earlier_seconds if store else 0),
                "workers": how.workers if how.ray is None else "ray",
                "seconds_per_move": seconds_per_move(plan, run.tally),
            }
            if store:
                store.finish(run.tally, results, times)
    return Played(results, times)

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
from chicago_agents.plugins.errors import PluginError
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
        self.plan, self.store, self.tally = plan, store, Tally(plan.schedule, plan.stakes)
        test = plan.settings.sequential
        self.stopping = test and Stopping(plan.schedule, test)
        if store:
            store.restore(self.tally)

    @property
    def over(self) -> bool:
        if self.stopping and self.stopping.verdict(self.tally):
            return True
        return self.tally.games == self.plan.schedule.games

    def add(self, block: Block) -> None:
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
        if self.store:
            self.store.checkpoint(tally, only_if_due=True)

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
    if not plan.plugins or plan.settings.time_limit:
        return bool(plan.plugins)
    if how.workers > 1 or how.ray is not None:
        return plan.settings.forfeit
    named = not any(plugin.is_live for plugin in plan.plugins)
    return named and (plan.settings.forfeit or how.isolate)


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
        Workers(how.workers, how.ray, dealer) as pool,
        show_progress(unit, tally.games, plan.schedule.games, how.progress) as update,
    ):
        blocks = pacer.blocks(tally.games, plan.schedule.games)
        for block in pool.map(play_block, blocks, retry=play_block_watched):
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
                store.finish(results, times)
    return Played(results, times)

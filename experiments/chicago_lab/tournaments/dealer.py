"""A worker's side of a tournament: it is given a range of games, and returns their block."""

import contextlib
import functools
import time
import warnings
from typing import Any

import numpy as np

from chicago_agents.plugins.calling import Caller, Fault
from chicago_agents.plugins.errors import user_traceback
from chicago_agents.plugins.generators import borrowed_globals
from chicago_lab.tournaments.block import TIMES, Block, Offence
from chicago_lab.tournaments.games import CardGames, DiceGames
from chicago_lab.tournaments.plan import Plan

MOST_OFFENCES_KEPT = 20

_LONGEST_REASON = 500
_LONGEST_SAMPLE = 8192  # moves; a replay page of more is slow to make, and of no use


def batch_of(plan: Plan) -> int | None:
    """How many games are played together when a plug-in has `act_batch`.

    A network's rounding and random draws depend on what else is in its batch. So the batches are
    the same however the tournament is run.
    """
    if not plan.cards or not any(plugin.batched for plugin in plan.plugins):
        return None
    if plan.settings.adjust_luck or any(part.searches for part in plan.parts):
        return 16
    if not all(plugin.batched for plugin in plan.plugins):
        return 256
    # The games of one deal are asked in calls of their own.
    return 1024 * (min(plan.schedule.orders, 4) if plan.settings.duplicate else 1)


class Dealer:
    def __init__(self, plan: Plan, recording: bool) -> None:
        self.plan, self.recording = plan, recording
        self.caller = Caller(plan.settings.time_limit, seeding=True)
        # Each table of a plug-in with memory holds an instance of it.
        self._size = batch_of(plan) or (128 if plan.plugins else 1024)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.plan, self.recording)

    def __copy__(self) -> "Dealer":
        """For another thread, in which setting the warnings' filters would not be safe."""
        twin = type(self)(self.plan, self.recording)
        _ = twin.tables
        return twin

    @functools.cached_property
    def tables(self) -> CardGames | DiceGames:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # the plan has already given them
            return (CardGames if self.plan.cards else DiceGames)(self.plan, self.caller, self._size)

    def play(self, games: range) -> Block:
        plan, tables = self.plan, self.tables
        started = time.perf_counter()
        block = Block(games.start, np.zeros(0), np.zeros(len(plan.agents), TIMES))
        results = []
        with borrowed_globals() if plan.plugins else contextlib.nullcontext():
            for start in games[:: self._size]:
                numbers = np.arange(start, min(start + self._size, games.stop))
                results.append(self._play_together(tables, numbers, block))
                if len(results[-1]) < len(numbers):
                    break
        block.games, block.seconds = np.concatenate(results), time.perf_counter() - started
        return block

    def _play_together(
        self, tables: CardGames | DiceGames, numbers: np.ndarray, block: Block
    ) -> np.ndarray:
        games, times, faults = tables.play(numbers)
        seats = self.plan.schedule.seats(numbers)
        for name in times.dtype.names or ():
            block.times[name] += np.bincount(seats.ravel(), times[name].ravel(), len(block.times))
        for index, fault in sorted(faults.items()):
            if len(block.offences) < MOST_OFFENCES_KEPT:
                block.offences.append(self._offence(index, int(numbers[index]), fault))
            if not self.plan.settings.forfeit:
                games = games[:index]
                break
            games["offender"][index] = fault.seat
            games["winner"][index] = _heir(fault.seat, seats[index], games["score"][index])
        if self.plan.settings.adjust_luck and isinstance(tables, CardGames):
            tables.take_luck_out(numbers, games)
        samples = np.isin(numbers, self.plan.schedule.possible_samples)
        samples &= tables.lengths(len(numbers)) <= _LONGEST_SAMPLE
        wanted = ((numbers < self.plan.settings.records) | samples) & self.recording
        for index in np.flatnonzero(wanted[: len(games)]).tolist():
            number = int(numbers[index])
            block.samples.update([number] if samples[index] else [])
            note = f"Forfeited: {_reason(faults[index])}" if index in faults else ""
            block.records[number] = self._record(index, number, note)
        return games

    def _offence(self, index: int, number: int, fault: Fault) -> Offence:
        trace = "" if fault.error is None else user_traceback(fault.error)
        note = f"Seat {fault.seat} {_reason(fault)}"
        return Offence(number, fault.seat, _reason(fault), trace, self._record(index, number, note))

    def _record(self, index: int, number: int, note: str) -> str:
        plan = self.plan
        names = [plan.labels[entrant] for entrant in plan.schedule.seats(np.array(number))]
        note = f"Game {number + 1:,} of a tournament with seed {plan.settings.seed}. {note}"
        return self.tables.record(index, names=names, note=note.strip()).to_json()

    def close(self) -> None:
        self.caller.cancelled = True
        if isinstance(tables := vars(self).get("tables"), CardGames):
            tables.close()


def _reason(fault: Fault) -> str:
    text = " ".join(fault.reason.split())
    return text if len(text) <= _LONGEST_REASON else f"{text[:_LONGEST_REASON]}..."


def _heir(offender: int, entrants: np.ndarray, scores: np.ndarray) -> int:
    """A forfeited game goes to another entrant's best score; a tie, to the nearest on the left."""
    in_order = np.roll(np.arange(len(entrants)), -offender)
    rivals = in_order[entrants[in_order] != entrants[offender]]
    return int(rivals[scores[rivals].argmax()])


def play_block(dealer: Dealer, games: range) -> Block:
    return dealer.play(games)

"""The protocol: what a program is told of each game, and which of its processes is told."""

import functools
import itertools
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from chicago_agents.plugins.errors import Unanswered
from chicago_agents.programs.process import Process
from chicago_env import rules_text

PROTOCOL = 1

# A process is replaced after so many deals, or as the oldest of so many, which bounds the memory.
_MOST_DEALS, _MOST_PROCESSES = 100_000, 32
_QUESTIONS_A_WRITE = 8
_rules_text = functools.lru_cache(maxsize=8)(rules_text)


class Launch(NamedTuple):
    words: list[str]
    folder: Path
    timeout: float
    text: bool


def _line(kind: str, view: Any = None, **fields: Any) -> bytes:
    """Put together by hand, since the view is JSON already."""
    line = f'{{"type":"{kind}"'
    for name, value in fields.items():
        line += f',"{name}":{value if type(value) is int else json.dumps(value)}'
    return (f"{line}}}\n" if view is None else f'{line},"view":{view.to_json()}}}\n').encode()


class _Slot:
    """A process, which is started again if it fails, and the deals that it has been given."""

    def __init__(self) -> None:
        self.process: Process | None = None
        self.deals: set[int] = set()
        self.games = itertools.count(1)
        self.doubted_by: Seat | None = None  # the seat that its last answer was illegal for


class Pool:
    """A program's processes. Unless it `forgets`, none sees a deal twice, from any seat."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.forgets: bool | None = None  # unknown until it has answered once
        self._slots: list[_Slot] = []

    def slot_for(self, deal: int | None) -> _Slot:
        if self.forgets:
            self._slots = self._slots or [_Slot()]
            return self._slots[0]
        if deal is None:  # it might be any deal, so it gets a process of its own
            return _Slot()
        slot = next((slot for slot in self._slots if deal not in slot.deals), None)
        if slot is None:
            slot = _Slot()
            self._slots = [*self._slots[1 - _MOST_PROCESSES :], slot]
        slot.deals.add(deal)
        if len(slot.deals) == _MOST_DEALS:
            self._slots.remove(slot)
        return slot

    def close(self) -> None:
        for slot in self._slots:
            if slot.process:
                slot.process.close()
        self._slots = []


class Seat:
    """A program in one seat of one game, with the methods of a plug-in."""

    def __init__(self, pool: Pool, seed: int | None) -> None:
        self._pool, self._seed = pool, seed
        self._slot: _Slot | None = None
        self._game, self._doubted = 0, ""
        self._early: str | Unanswered | None = None  # from `ask_ahead`
        self._told: list[bytes] = []  # all but the questions, for a process that takes over
        self._listener: Process | None = None  # the one that has been told it

    def join(self, pool: Pool, deal: int) -> None:
        self._pool, self._slot = pool, pool.slot_for(deal)

    @property
    def may_be_slow(self) -> bool:
        """Whether its next answer must wait for a process to start, or for a stray line to show."""
        process = self._slot and self._slot.process
        ready = process and process.is_usable and process.has_answered
        return not ready or bool(self._slot and self._slot.doubted_by)

    def __deepcopy__(self, memo: dict) -> "Seat":
        if self._pool.forgets is False:
            raise TypeError("it has not said that it keeps no memory")
        return Seat(self._pool, self._seed)

    def act(self, view: Any, error: str | None = None) -> str:
        """An illegal answer may be a stray line, with the real answer still to come.

        That one must not be taken for the next position's. So the process either is asked about the
        same position again, and must then answer only once, or is replaced.
        """
        if (early := self._early) is not None:
            self._early = None
            if isinstance(early, Unanswered):
                raise early
            return early
        slot = self._own_slot()
        is_retry = slot.doubted_by is self and error is not None
        if slot.doubted_by and not is_retry and slot.process:
            slot.process.kill()
        process, slot.doubted_by, started = self._process(view), None, time.perf_counter()
        if unasked := process.unread():
            raise _stray(process, unasked)
        move = self._answer(process, view, error)
        if is_retry and process.writes_more(2 * (time.perf_counter() - started)):
            raise _stray(process, self._doubted)
        if not _is_legal(move, view):
            if process.writes_more():
                raise _stray(process, move)
            slot.doubted_by, self._doubted = self, move
        return move

    def _answer(self, process: Process, view: Any, error: str | None) -> str:
        answer = _decoded(process.exchange(self._question(view, error), True))
        if isinstance(answer, dict) and "memory" in answer and "move" not in answer:
            self._pool.forgets = answer["memory"] is False
            answer = _decoded(process.exchange(b"", True))
        elif self._pool.forgets is None:
            self._pool.forgets = False
        return _move_in(answer)

    def _question(self, view: Any, error: str | None = None) -> bytes:
        more = {"text": view.text()} if self._pool.launch.text else {}
        more |= {"error": error} if error else {}
        return _line("act", view, game=self._game, **more)

    @staticmethod
    def ask_ahead(seats: Sequence["Seat"], views: Sequence[Any]) -> None:
        """Send many questions before reading an answer, so that neither side waits for the other.

        The answers are kept for `act`, up to the first that fails. Those after it may be out of
        step, so the process is replaced: this is only for a program that keeps no memory.
        """
        slot = seats[0]._own_slot()
        if seats[0].may_be_slow or any(seat._own_slot() is not slot for seat in seats):
            return
        asked, waiting = list(zip(seats, views, strict=True)), seats[0]
        try:
            for first in range(0, len(asked), _QUESTIONS_A_WRITE):
                some = asked[first : first + _QUESTIONS_A_WRITE]
                process = [seat._process(view) for seat, view in some][-1]
                process.exchange(b"".join([seat._question(view) for seat, view in some]), False)
            for waiting, view in asked:
                waiting._early = move = _move_in(_decoded(process.exchange(b"", True)))
                if not _is_legal(move, view):
                    process.kill()
                    return
        except Unanswered as failure:
            waiting._early = failure

    def _own_slot(self) -> _Slot:
        self._slot = self._slot or self._pool.slot_for(None)
        return self._slot

    def round_over(self, view: Any) -> None:
        self._tell("round_over", view)
        if view.finished:
            self._tell("game_over", view)

    def forfeited(self, view: Any) -> None:
        """The game has stopped here, by the fault of any seat."""
        if self._listener and self._listener.is_usable:
            self._tell("game_over", view, forfeited=True)

    def _tell(self, kind: str, view: Any, **more: Any) -> None:
        process = self._process(view)
        self._told.append(_line(kind, view, game=self._game, **more))
        process.exchange(self._told[-1], False)

    def _process(self, view: Any) -> Process:
        """One that is running, and knows of this game."""
        slot = self._own_slot()
        if not self._told:
            self._game, rules = next(slot.games), _rules_text(view.rules)
            start = {"seat": view.seat, "seed": self._seed or 0, "rules_text": rules}
            self._told.append(_line("game_start", game=self._game, **start))
        if not (slot.process and slot.process.is_usable):
            if slot.process:
                slot.process.kill()
            slot.process = Process(*self._pool.launch[:3])
            slot.process.exchange(_line("hello", protocol=PROTOCOL), False)
        if self._listener is not slot.process:
            self._listener = slot.process
            slot.process.exchange(b"".join(self._told), False)
        return slot.process


def _stray(process: Process, line: str) -> Unanswered:
    process.kill()
    return Unanswered(
        f"wrote the stray line {line!r:.100}; standard output is for its moves alone, one for each "
        "act, so print all else to standard error"
    )


def _decoded(line: str) -> Any:
    try:
        return json.loads(line) if line[0] in '"{' else line
    except (ValueError, RecursionError):
        return line


def _move_in(answer: Any) -> str:
    return str(answer.get("move", answer) if isinstance(answer, dict) else answer)


def _is_legal(move: str, view: Any) -> bool:
    try:
        return move in view.moves or view.action(move) is not None
    except ValueError:
        return False

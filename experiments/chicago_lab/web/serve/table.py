"""One game that is open at the server. A browser is shown only what is already on disk."""

import asyncio
import contextlib
import functools
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from chicago_agents.plugins.errors import PluginError
from chicago_env.cards.wording import move_phrase
from chicago_env.events import printable
from chicago_env.records import Record
from chicago_env.rendering.captions import headline
from chicago_env.rendering.labels import short_labels
from chicago_lab.play.bots import move_text
from chicago_lab.play.match import Match
from chicago_lab.play.rivals import Rival, as_played
from chicago_lab.play.saved import GameFile, SavedGame, load_game, persons_seat
from chicago_lab.web.serve.history import GIVEN_UP, HINTED
from chicago_lab.web.serve.luck import Luck
from chicago_lab.web.serve.menu import Menu
from chicago_lab.web.serve.question import DEAL, question
from chicago_lab.web.serve.thinkers import TIME_LIMIT_SECONDS, Thinkers
from chicago_lab.web.serve.thinking import Thinker, is_quick
from chicago_lab.web.steps import Step, estimates, pieces, steps_of
from chicago_lab.workers.back_end import WorkerDied
from chicago_lab.workers.processes import Processes

# A move is answered with the rivals' replies if they come this soon, and else without.
_REPLY_SECONDS = 0.25
_HINT_OPTIONS = 4
_ADVISER_WIDTH = 24


def reported(what: str, error: Exception) -> str:
    """Words for the browser. An error may name hidden cards, so only the terminal gets it."""
    trace, reason = "", str(error)
    if isinstance(error, WorkerDied):
        reason = "its process ended"
    elif isinstance(error, TimeoutError):
        reason = f"it took more than {TIME_LIMIT_SECONDS:g} s"
    elif isinstance(error, PluginError):
        trace = error.trace
    elif not isinstance(error, ValueError | OSError):
        trace = "".join(traceback.format_exception(error))
    lines = f"{trace}{what}: {reason}".splitlines()
    print("\n".join(map(printable, lines)), file=sys.stderr, flush=True)
    return f"{what}. The server's terminal says why."


def _as_saved(game: SavedGame | Record) -> SavedGame:
    """A game that has ended has only its record left, and needs no seed."""
    record = game.record if isinstance(game, SavedGame) else game
    if record.game != "cards":
        raise ValueError("it is a game of dice")
    if isinstance(game, SavedGame):
        return game
    seat = persons_seat(record.names)
    if seat is None or not (record.finished or GIVEN_UP in record.note):
        raise ValueError("it is neither a saved game nor the record of a person's")
    rivals = record.names[:seat] + record.names[seat + 1 :]
    return SavedGame(record, 0, seat, tuple(as_played(name, record.note) for name in rivals), "")


class Table:
    """Building one replays its file, which is work for a thread."""

    def __init__(self, path: Path, menu: Menu, thinkers: Thinkers) -> None:
        self._path, self._menu, self._thinkers = path, menu, thinkers
        self._file = GameFile(path, take_over=True)
        saved = _as_saved(load_game(path))
        try:
            self._seated, self._absent = menu.seated_in(saved), None
        except LookupError as error:
            self._seated, self._absent = [], printable(str(error))
        agents = [menu.agent(name) for name in self._seated]
        self._quick = is_quick(agents)
        self._match = Match(saved, agents if self._quick else ())
        self.labels = self._match.labels

        self._changing = asyncio.Lock()
        self._replying: asyncio.Task[None] | None = None
        self._asked: dict[str, asyncio.Task[Any]] = {}
        self._process: Processes | None = None
        self._problem: str | None = None
        self._unsaved = self._rivals_ready = False
        self._steps: list[Step] = []
        self._moments_shown = 0
        self._publish()

    def _publish(self) -> None:
        match = self._match
        for events in match.seen[self._moments_shown :]:
            self._steps += steps_of(events)
        self._moments_shown, self.saved, self._view = len(match.seen), match.saved, match.view

    @property
    def over(self) -> bool:
        return self._view.finished or GIVEN_UP in self.saved.record.note

    @property
    def busy(self) -> bool:
        tasks = [self._replying, *self._asked.values()]
        return self._changing.locked() or any(task and not task.done() for task in tasks)

    @property
    def outdated(self) -> bool:
        """Whether its file holds something else, as after a spell in the terminal."""
        if self._changing.locked():
            return False
        return self._unsaved or self._file.path != self._path or self._file.changed

    def state(self, since: int) -> dict[str, Any]:
        """What the page needs, given that it has the first `since` steps."""
        view, since = self._view, since if since <= len(self._steps) else 0
        return {
            "at": len(self._steps),
            "since": since,
            "steps": self._steps[since:],
            "headline": headline(view, self.labels),
            "turn": None if self.over else view.turn,
            "question": None if self.over else question(view),
            "problem": None if self.over else self._problem,
            "over": self.over,
            "winner": view.winner,
            "truncated": view.truncated,
            "givenUp": self.over and not view.finished,
            "hinted": HINTED in self.saved.record.note,
        }

    async def _change(self, change: Callable[[], object]) -> None:
        """The caller holds the lock."""

        def change_and_save() -> None:
            try:
                change()
            finally:
                saved, self._unsaved = self._match.saved, True
                self._file.write(saved.record if GIVEN_UP in saved.record.note else saved)
                self._unsaved = False

        try:
            await asyncio.to_thread(change_and_save)
        except OSError as error:
            raise HTTPException(507, reported("The game could not be saved", error)) from None
        finally:
            if not self._unsaved:
                self._publish()

    async def _add_note(self, sentence: str) -> None:
        await self._change(lambda: self._match.add_note(sentence))

    def _check_that_it_asks(self, at: int) -> None:
        """A page names the step that it shows, so a second click or an old tab moves nothing."""
        if at != len(self._steps) or self.over or self._unsaved or question(self._view) is None:
            raise HTTPException(409, "The game has moved on.")

    async def move(self, at: int, move: str) -> None:
        async with self._changing:
            self._check_that_it_asks(at)
            dealing = self._view.turn is None and move == DEAL
            try:
                legal = None if dealing else move_text(self._view, move)
            except ValueError as error:
                raise HTTPException(400, str(error)) from None
            await self._change(lambda: self._advance(legal))
        await self.let_rivals_reply()

    def _advance(self, move: str | None) -> None:
        """Rivals that are ready reply at once, since saving takes longer than they do."""
        self._match.advance(move)
        if self._rivals_ready:
            with contextlib.suppress(Exception):  # it recurs in `_reply`, which reports it
                self._advance_past_rivals()

    def _advance_past_rivals(self) -> None:
        while self._waits_for_a_rival(self._match.view):
            self._match.advance()

    async def let_rivals_reply(self, again: bool = False) -> None:
        """After a failure, they are asked only `again`."""
        if again:
            self._problem = None
        under_way = self._replying and not self._replying.done()
        if self._waits_for_a_rival(self._view) and not (under_way or self._problem or self.over):
            self._replying = asyncio.create_task(self._reply())
            await asyncio.wait([self._replying], timeout=_REPLY_SECONDS)

    @staticmethod
    def _waits_for_a_rival(view: Any) -> bool:
        return view.turn not in (None, view.seat)

    async def _reply(self) -> None:
        if (name := self._absent) is not None:
            self._problem = f"To go on with this game, start the server with the agent {name}."
            return
        try:
            async with self._changing:
                if newcomers := self._menu.note_on(self.saved, self._seated):
                    await self._add_note(newcomers)
            await (self._reply_here() if self._quick else self._reply_from_a_process())
        except HTTPException as error:
            self._problem = error.detail
        except Exception as error:
            self._problem = reported(f"{self.labels[self._view.turn]} failed to move", error)

    async def _reply_here(self) -> None:
        record = self.saved.record
        for name in self._seated:
            await self._thinkers.get_ready(name, record.rules, record.players)
        self._rivals_ready = True
        async with self._changing:
            await self._change(self._advance_past_rivals)

    async def _reply_from_a_process(self) -> None:
        while self._waits_for_a_rival(self._view):
            game = str(self._path)
            move, self._process = await self._thinkers.move(game, self.saved, self._process)
            async with self._changing:
                await self._change(functools.partial(self._match.advance, move))

    async def _ask_once(self, what: str, method: Callable[[Thinker, Any], Any]) -> Any:
        """However often the person clicks, one process works on it."""
        key = f"{what} at {len(self._steps)}"
        if key not in self._asked:
            self._asked = {k: task for k, task in self._asked.items() if not task.done()}
            self._asked[key] = asyncio.create_task(self._thinkers.ask(method, self.saved))
        try:
            return await asyncio.shield(self._asked[key])
        except Exception as error:
            self._asked.pop(key, None)
            raise HTTPException(502, reported(f"There is no {what}", error)) from None

    async def hint(self, at: int) -> dict[str, Any]:
        self._check_that_it_asks(at)
        if len(self._view.moves) < 2:
            raise HTTPException(400, "There is nothing to choose here.")
        adviser, opinion, why = await self._ask_once("hint", Thinker.hint)
        async with self._changing:
            self._check_that_it_asks(at)
            if HINTED not in self.saved.record.note:
                await self._add_note(HINTED)
        rules = self._view.rules
        return {
            "adviser": short_labels([adviser], _ADVISER_WIDTH)[0],
            "move": opinion.move,
            "text": pieces(move_phrase(opinion.move, rules)),
            "asGood": opinion.as_good(),
            "why": [pieces(text) for text in why],
            "unit": opinion.unit,
            "options": estimates(opinion, rules, _HINT_OPTIONS),
        }

    async def cautions(self) -> list[str]:
        """Why a rival, or the adviser once it has been asked, may not be at its best here."""
        record, found = self.saved.record, []
        for name, offered in zip(self.saved.rivals, self._seated, strict=False):
            then = Rival.noted(name, record.note).fingerprints
            if len(then) > 1 or (then and self._menu.has_changed(offered, then[0])):
                found += [f"{name} has changed since this game began, so the game is counted apart"]
            with contextlib.suppress(Exception):  # it recurs in `_reply`, which reports it
                found += await self._thinkers.get_ready(offered, record.rules, record.players)
        if HINTED in record.note:
            with contextlib.suppress(Exception):
                found += await self._thinkers.cautions_about_hints(self.saved)
        return [f"{printable(text)}." for text in dict.fromkeys(found)]

    async def review(self) -> str:
        if not self.over:
            raise HTTPException(409, "A review shows every card, so it waits for the game's end.")
        return await self._ask_once("review", Thinker.review)

    async def luck(self) -> Luck | None:
        if not self.over:
            raise HTTPException(409, "The luck shows only at the game's end.")
        return await self._ask_once("figure for the luck", Thinker.luck)

    async def give_up(self) -> None:
        async with self._changing:
            if not self.over:
                self.stop()
                await self._add_note(GIVEN_UP)

    def stop(self) -> None:
        """Stop a rival that is thinking."""
        if self._replying:
            self._replying.cancel()

"""All the games at the server: where their files lie, and which of them are open."""

import asyncio
import dataclasses
import datetime
import os
import secrets
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from chicago_lab.play.match import new_game
from chicago_lab.play.saved import GameFile
from chicago_lab.web.serve.history import History, PastGame, is_game_name
from chicago_lab.web.serve.luck import Luck
from chicago_lab.web.serve.menu import Menu
from chicago_lab.web.serve.table import Table, reported
from chicago_lab.web.serve.thinkers import Thinkers

MAX_OPEN_GAMES = 200  # in memory; the others wait on disk
MAX_UNFINISHED_GAMES = 100  # of each player
MAX_VISITORS = 1000

_VISITORS = "visitors"


def games_out_of_sight(folder: Path, shared: bool) -> str:
    """A sentence on the games that were played with `--host` if it is off, and the reverse."""
    if not any(folder.glob("*.json" if shared else f"{_VISITORS}/*/*.json")):
        return ""
    way = "without" if shared else "with"
    return f"The games played here {way} --host are kept, and show when it is started {way} it."


class Room:
    def __init__(self, folder: Path, menu: Menu) -> None:
        self.menu, self.thinkers = menu, Thinkers(menu)
        self._folder = folder
        self._tables: dict[Path, Table] = {}  # the one used longest ago comes first
        self._histories: dict[Path, History] = {}
        self._starting = asyncio.Lock()

    def folder_of(self, visitor: str | None) -> Path:
        return self._folder if visitor is None else self._folder / _VISITORS / visitor

    async def games(self, visitor: str | None) -> tuple[list[PastGame], list[str]]:
        """As `History.games` gives them."""
        return await asyncio.to_thread(self.history(visitor).games)

    def history(self, visitor: str | None) -> History:
        history = History(folder := self.folder_of(visitor))
        return self._histories.setdefault(folder, history) if folder.is_dir() else history

    async def luck(self, visitor: str | None, name: str) -> Luck | None:
        table, cache = await self.table(visitor, name), self.history(visitor).luck
        games, _ = await self.games(visitor)
        digest = next((game.digest for game in games if game.name == name), "")
        if digest not in cache:
            cache.put(digest, await table.luck())
        return cache.get(digest)

    async def measure_one_more(self, visitor: str | None) -> int:
        """Work out the luck of a past game, and count those that are then left."""
        history, (games, _) = self.history(visitor), await self.games(visitor)
        left = await asyncio.to_thread(history.unmeasured, games)
        if left:
            try:
                await self.luck(visitor, left[0].name)
            except HTTPException:  # a game that does not replay must not hold up the others
                history.luck.put(left[0].digest, None)
        return len(left[1:])

    async def out_of_sight(self, visitor: str | None) -> str:
        return await asyncio.to_thread(games_out_of_sight, self._folder, visitor is not None)

    async def start_game(self, visitor: str | None, rivals: Any, rules: Any, changes: Any) -> str:
        """The new game's name."""
        try:
            agents, chosen = self.menu.rivals(rivals), self.menu.chosen_rules(rules, changes)
            saved, _ = new_game(agents, "cards", None, chosen, 0, secrets.randbits(128))
            for name in saved.rivals:
                await self.thinkers.get_ready(name, chosen, saved.record.players)
        except ValueError as error:
            raise HTTPException(400, str(error)) from None
        except Exception as error:
            raise HTTPException(502, reported("The rivals could not get ready", error)) from None

        record = dataclasses.replace(saved.record, note=self.menu.note_on(saved, saved.rivals))
        saved, folder = dataclasses.replace(saved, record=record), self.folder_of(visitor)
        name = f"{datetime.datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
        async with self._starting:
            games, _ = await self.games(visitor)
            await asyncio.to_thread(_check_that_there_is_room, folder, games)
            try:
                await asyncio.to_thread(GameFile(folder / f"{name}.json", False).write, saved)
            except OSError as error:
                raise HTTPException(507, reported("The game could not be saved", error)) from None
        return name

    async def table(self, visitor: str | None, name: str) -> Table:
        path = self.folder_of(visitor) / f"{name}.json"
        # Unlike the path's own method, this does not raise for a name that is too long.
        if not (is_game_name(name) and os.path.isfile(path)):  # noqa: PTH113
            raise HTTPException(404, "You have no game of that name.")
        if path in self._tables and self._tables[path].outdated:
            self._tables.pop(path).stop()
        if path not in self._tables:
            try:
                opened = await asyncio.to_thread(Table, path, self.menu, self.thinkers)
            except (ValueError, OSError) as error:
                raise HTTPException(422, reported("This game cannot be opened", error)) from None
            if path not in self._tables:  # another request may have opened it meanwhile
                self._make_room()
                self._tables[path] = opened
        self._tables[path] = self._tables.pop(path)
        return self._tables[path]

    def _make_room(self) -> None:
        while len(self._tables) >= MAX_OPEN_GAMES:
            idle = next((path for path, table in self._tables.items() if not table.busy), None)
            if idle is None:
                raise HTTPException(503, "The server is full. Try again in a while.")
            del self._tables[idle]

    def close(self) -> None:
        for table in self._tables.values():
            table.stop()
        self.thinkers.close()


def _check_that_there_is_room(folder: Path, games: list[PastGame]) -> None:
    if not folder.exists() and len(list(folder.parent.glob("*"))) >= MAX_VISITORS:
        raise HTTPException(429, f"This server has its limit of {MAX_VISITORS:,} visitors.")
    if sum(game.outcome == "unfinished" for game in games) >= MAX_UNFINISHED_GAMES:
        limit = f"You have {MAX_UNFINISHED_GAMES} unfinished games, which is the limit."
        raise HTTPException(429, f"{limit} Finish one, or give it up.")

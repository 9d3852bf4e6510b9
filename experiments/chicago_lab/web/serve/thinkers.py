"""The worker processes, which keep a slow or crashing agent from stalling other games."""

import asyncio
import functools
import time
import warnings
from collections.abc import Callable
from typing import Any

from chicago_env.cards.rules import Rules
from chicago_lab.play.saved import SavedGame
from chicago_lab.web.serve.menu import Menu
from chicago_lab.web.serve.thinking import Objections, Thinker, is_quick, rehearse, without_cautions
from chicago_lab.workers.processes import Processes

MAX_PROCESSES = 12
# The others are left for hints, reviews and new games.
MAX_RIVALS_THINKING = 10
TIME_LIMIT_SECONDS = 300.0

# How long a task waits for a process that is ready, before it takes one that must first start.
_PATIENCE_SECONDS = 0.3
_POLL_SECONDS = 0.005


def _warned(cautions: list[str]) -> list[str]:
    for caution in cautions:
        warnings.warn(caution, stacklevel=1)
    return cautions


class Thinkers:
    """A task has a process to itself, so stopping one harms no other."""

    def __init__(self, menu: Menu) -> None:
        self._menu, self._thinker = menu, Thinker(menu)
        self._idle: list[Processes] = []
        self._busy: set[Processes] = set()
        self._rivals_thinking = asyncio.Semaphore(MAX_RIVALS_THINKING)
        self._rehearsals: dict[tuple[str, Rules, int], asyncio.Task[Objections]] = {}
        self._about_hints: dict[tuple[Rules, int], list[str]] = {}
        self._asking_about_hints = asyncio.Lock()

    async def _borrow(self, wanted: Processes | None) -> Processes:
        impatient = time.monotonic() + _PATIENCE_SECONDS
        while wanted not in self._idle:
            worth_waiting = self._busy and time.monotonic() < impatient
            if self._idle and not (worth_waiting and wanted in self._busy):
                return self._idle.pop()
            if not self._idle and not worth_waiting and len(self._busy) < MAX_PROCESSES:
                return Processes(1, self._thinker)
            await asyncio.sleep(_POLL_SECONDS)
        return self._idle.pop(self._idle.index(wanted))

    async def _ask(
        self, method: Callable[[Thinker, Any], Any], task: Any, wanted: Processes | None = None
    ) -> tuple[Any, Processes]:
        process = await self._borrow(wanted)
        self._busy.add(process)
        try:
            future = process.submit(functools.partial(without_cautions, method), task)
            await asyncio.wait_for(asyncio.wrap_future(future), TIME_LIMIT_SECONDS)
        except BaseException:
            process.close()
            raise
        finally:
            self._busy.discard(process)
        self._idle.append(process)  # one that has died starts afresh for its next task
        return process.result(future), process

    async def ask(self, method: Callable[[Thinker, Any], Any], task: Any) -> Any:
        return (await self._ask(method, task))[0]

    async def move(
        self, game: str, saved: SavedGame, last: Processes | None
    ) -> tuple[str, Processes]:
        """A rival's move, and the process that made it. `last` still holds the rivals' memory."""
        async with self._rivals_thinking:
            return await self._ask(Thinker.move, (game, saved), last)

    async def get_ready(self, name: str, rules: Rules, players: int) -> list[str]:
        """The agent's cautions about this game, or `ValueError`. A quick one can then move here."""
        key = (name, rules, players)
        if key not in self._rehearsals:
            self._rehearsals[key] = asyncio.create_task(self._rehearse(key))
        refusal, cautions = await asyncio.shield(self._rehearsals[key])
        if refusal:
            raise ValueError(refusal)
        return cautions

    async def cautions_about_hints(self, saved: SavedGame) -> list[str]:
        game = (saved.record.rules, saved.record.players)
        async with self._asking_about_hints:  # however many pages ask, one process works on it
            if game not in self._about_hints:
                self._about_hints[game] = _warned(
                    await self.ask(Thinker.cautions_about_hints, game)
                )
        return self._about_hints[game]

    async def _rehearse(self, key: tuple[str, Rules, int]) -> Objections:
        agent = self._menu.agent(key[0])
        try:
            objections = await self.ask(Thinker.objections, key)
            _warned(objections.cautions)
            if objections.refusal is None and is_quick([agent]):
                await asyncio.to_thread(rehearse, agent, *key[1:])  # now from the disk cache
        except BaseException:
            del self._rehearsals[key]
            raise
        return objections

    async def warm_up(self) -> None:
        """Compile the first rival on offer and the hints, side by side, before anybody asks."""
        rules = next(iter(self._menu.rules.values()))
        await asyncio.gather(
            self.get_ready(next(iter(self._menu.agents)), rules, 2),
            self.ask(Thinker.warm_up_adviser, (rules, 2)),
            return_exceptions=True,  # an error is reported if it recurs in a game
        )

    def close(self) -> None:
        for process in (*self._idle, *self._busy):
            process.close()

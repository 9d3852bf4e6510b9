"""The seats of an arena that users' Python code plays."""

import dataclasses
import time
from typing import TYPE_CHECKING, Any

import numpy as np

from chicago_agents.arena import loop
from chicago_agents.plugins import Plugin
from chicago_env.cards.batch import empty_step
from chicago_env.cards.observation import observe
from chicago_env.cards.view import View
from chicago_env.chance import subkey

if TYPE_CHECKING:
    from chicago_agents.arena.arena import Arena


@dataclasses.dataclass(frozen=True)
class Fault:
    """Why a game stopped. `error` is set when the plug-in's own code raised it."""

    seat: int
    agent: str
    reason: str
    error: Exception | None = None


class PluginSeats:
    """Builds each seat's instance, asks it for moves, and turns its failures into faults."""

    def __init__(
        self, arena: "Arena", plugins: dict[int, Plugin], time_limit: float | None
    ) -> None:
        self._arena, self._plugins, self._time_limit = arena, plugins, time_limit
        self._seated: dict[int, dict[tuple[int, int], Any]] = {}  # by row, then seat and part
        self._batched: dict[int, Any] = {}
        self._listeners = {
            part
            for part, plugin in plugins.items()
            if hasattr(plugin.player_class, "round_over") and not plugin.batched
        }
        self.faults: dict[int, Fault] = {}

    @property
    def want_news(self) -> bool:
        return bool(self._listeners)

    def clear(self, rows: np.ndarray) -> None:
        for row in rows.tolist() if self._plugins else ():
            self._seated.pop(row, None)
            self.faults.pop(row, None)

    def ask(self, rows: np.ndarray) -> None:
        if not len(rows):
            return
        arena = self._arena
        seats, phases = arena.turn(rows), arena.games["public"]["phase"][rows]
        parts = arena.tables["parts"][rows, seats, phases]
        for part, plugin in self._plugins.items():
            if (asked := parts == part).any():
                ask = self._ask_batch if plugin.batched else self._ask_each
                ask(part, rows[asked], seats[asked])

    def tell_round_over(self, rows: np.ndarray) -> None:
        arena = self._arena
        for row in rows.tolist() if self._listeners else ():
            for seat, parts in enumerate(arena.tables["parts"][row, : arena.players].tolist()):
                for part in sorted(self._listeners.intersection(parts)):
                    if row not in self.faults:
                        self._call(row, seat, part, "round_over", arena.view(row, seat))

    def _fault(
        self, row: int, seat: int, part: int, why: str, error: Exception | None = None
    ) -> None:
        self._arena.status[row] = loop.FAULTED
        self.faults[row] = Fault(int(seat), self._plugins[part].name, why, error)

    def _overrun(self, seconds: float) -> str:
        if self._time_limit is None or seconds <= self._time_limit:
            return ""
        return f"took {seconds:.3g} s over a move, where the limit is {self._time_limit:g} s"

    def _call(self, row: int, seat: int, part: int, method: str, view: View) -> Any:
        seated, tables = self._seated.setdefault(row, {}), self._arena.tables
        try:
            if (seat, part) not in seated:
                seed = subkey(tables["agent_key"][row], -2 - seat) % 2**32
                seated[seat, part] = self._plugins[part].new_player(seed)
            started = time.perf_counter()
            answer = getattr(seated[seat, part], method)(view)
        except Exception as error:
            return self._fault(row, seat, part, f"raised {error!r}", error)
        seconds = time.perf_counter() - started
        tables["plugin_seconds"][row, seat] += seconds
        if overrun := self._overrun(seconds):
            self._fault(row, seat, part, overrun)
        return answer

    def _checked(self, row: int, seat: int, part: int, view: View, move: Any) -> int:
        try:
            return view.action(move)
        except ValueError as error:
            self._fault(row, seat, part, f"made an {error}")
            return -1

    def _ask_each(self, part: int, rows: np.ndarray, seats: np.ndarray) -> None:
        arena, actions = self._arena, np.full(len(rows), -1)
        knowledge = arena.knowledge(rows)
        for index, (row, seat) in enumerate(zip(rows.tolist(), seats.tolist(), strict=True)):
            view = View(knowledge[index : index + 1].tobytes(), arena.rules)
            move = self._call(row, seat, part, "act", view)
            if row not in self.faults:
                actions[index] = self._checked(row, seat, part, view, move)
        arena.submit(rows, actions)

    def _ask_batch(self, part: int, rows: np.ndarray, seats: np.ndarray) -> None:
        arena = self._arena
        knowledge = arena.knowledge(rows)
        observation, mask = observe(knowledge)
        step = empty_step(len(rows), arena.players)._replace(
            observation=observation, action_mask=mask
        )
        step.seat[:], step.phase[:] = seats, knowledge["public"]["phase"]
        failure: Exception | None = None
        try:
            if part not in self._batched:
                self._batched[part] = self._plugins[part].new_player(0)
            started = time.perf_counter()
            actions = np.asarray(self._batched[part].act_batch(step))
            seconds = (time.perf_counter() - started) / len(rows)
            arena.tables["plugin_seconds"][rows, seats] += seconds
            why = self._overrun(seconds)
            if actions.shape != rows.shape or actions.dtype.kind not in "iu":
                why = (
                    f"returned {actions.dtype} values of shape {actions.shape} from act_batch, "
                    f"which must give {len(rows)} whole numbers"
                )
        except Exception as error:
            why, failure = f"raised {error!r}", error
        if why:
            for row, seat in zip(rows.tolist(), seats.tolist(), strict=True):
                self._fault(row, seat, part, why, failure)
            return
        for index in np.flatnonzero(~arena.submit(rows, actions)):
            row, seat = int(rows[index]), int(seats[index])
            self._checked(row, seat, part, arena.view(row, seat), actions[index])

"""The seats of an arena that users' Python code plays."""

from typing import Any

import numpy as np

from chicago_agents.arena import loop
from chicago_agents.arena.seating import Seating
from chicago_agents.base.batches import step_of, whole_numbers
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure, Fault, rule_behind
from chicago_env.cards.state import MAX_PLAYERS
from chicago_env.cards.view import View
from chicago_env.chance import subkey


class PluginSeats:
    """Builds each seat's instance, asks it for moves, and turns its failures into faults."""

    def __init__(
        self, arena: Seating, plugins: dict[int, Plugin], caller: Caller, halt_on_fault: bool
    ) -> None:
        self._arena, self._plugins, self._caller = arena, plugins, caller
        self._seated: dict[int, dict[tuple[int, int], Any]] = {}  # by row, then seat and part
        self._batched: dict[int, Any] = {}
        self._listeners = {part for part, plugin in plugins.items() if plugin.listens}
        # Stopping some tables would change the batches that the others are asked in.
        self._halts = halt_on_fault and not any(plugin.batched for plugin in plugins.values())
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
            if (asked := (parts == part) & (arena.status[rows] == loop.ASKING_PLUGIN)).any():
                ask = self._ask_batches if plugin.batched else self._ask_each
                ask(part, rows[asked], seats[asked])

    def tell_round_over(self, rows: np.ndarray) -> None:
        arena = self._arena
        for row in rows.tolist() if self._listeners else ():
            for seat, parts in enumerate(arena.tables["parts"][row, : arena.players].tolist()):
                for part in sorted(self._listeners.intersection(parts)):
                    if arena.status[row] in (loop.FAULTED, loop.IDLE):
                        break
                    try:
                        method = self._player(row, seat, part).round_over
                        key = subkey(self._move_key(row), part * MAX_PLAYERS + seat)
                        self._caller.call(self._plugins[part], method, arena.view(row, seat), key)
                    except Failure as failure:
                        self._fault(row, seat, part, failure)

    def _move_key(self, row: int) -> int:
        tables = self._arena.tables
        return subkey(tables["agent_key"][row], tables["move_count"][row])

    def _fault(self, row: int, seat: int, part: int, failure: Failure) -> None:
        self._arena.status[row] = loop.FAULTED
        if self._halts:
            self._arena.status[row + 1 :] = loop.IDLE
        self.faults[row] = Fault(seat, self._plugins[part].name, failure.reason, failure.error)

    def _player(self, row: int, seat: int, part: int) -> Any:
        seated = self._seated.setdefault(row, {})
        if (seat, part) not in seated:
            key = subkey(self._arena.tables["agent_key"][row], -2 - seat)
            seated[seat, part] = self._caller.build(self._plugins[part], key % 2**31, key)
        return seated[seat, part]

    def _ask_each(self, part: int, rows: np.ndarray, seats: np.ndarray) -> None:
        arena, plugin = self._arena, self._plugins[part]
        knowledge = arena.knowledge(rows)
        packed, size = knowledge.tobytes(), knowledge.itemsize
        actions, seconds = np.full(len(rows), -1), np.zeros(len(rows))
        for index, (row, seat) in enumerate(zip(rows.tolist(), seats.tolist(), strict=True)):
            view = View(packed[index * size : (index + 1) * size], arena.rules)
            try:
                act = self._player(row, seat, part).act
                move, seconds[index] = self._caller.call(plugin, act, view, self._move_key(row))
                actions[index] = checked_move(view, move)
            except Failure as failure:
                self._fault(row, seat, part, failure)
                if self._halts:
                    break
        arena.tables["plugin_seconds"][rows, seats] += seconds
        for index in np.flatnonzero((actions >= 0) & ~arena.submit(rows, actions)).tolist():
            self._refuse(int(rows[index]), int(seats[index]), part, actions[index])

    def _ask_batches(self, part: int, rows: np.ndarray, seats: np.ndarray) -> None:
        """No call holds two games of one deal, since one would show the other's hidden cards."""
        while len(rows):
            now = np.zeros(len(rows), np.bool_)
            now[np.unique(self._arena.games["key"][rows], return_index=True)[1]] = True
            self._ask_batch(part, rows[now], seats[now])
            rows, seats = rows[~now], seats[~now]

    def _ask_batch(self, part: int, rows: np.ndarray, seats: np.ndarray) -> None:
        arena, plugin, caller = self._arena, self._plugins[part], self._caller
        step = step_of(arena.knowledge(rows), arena.rules)
        try:
            if part not in self._batched:
                self._batched[part] = caller.build(plugin, 0, part)
            method, key = self._batched[part].act_batch, self._move_key(rows[0])
            answer, seconds = caller.call(plugin, method, step, key)
            try:
                actions = whole_numbers(answer, len(rows))
            except ValueError as error:
                raise Failure(str(error)) from None
        except Failure as failure:
            for row, seat in zip(rows.tolist(), seats.tolist(), strict=True):
                self._fault(row, seat, part, failure)
            return
        arena.tables["plugin_seconds"][rows, seats] += seconds / len(rows)
        for index in np.flatnonzero(~arena.submit(rows, actions)):
            self._refuse(int(rows[index]), int(seats[index]), part, actions[index])

    def _refuse(self, row: int, seat: int, part: int, action: int) -> None:
        """Say why the engine turned an action down, from a view that no plug-in has touched."""
        try:
            checked_move(self._arena.view(row, seat), action)
        except Failure as failure:
            self._fault(row, seat, part, failure)


def checked_move(view: Any, move: Any) -> int:
    if move is None:
        raise Failure(
            f"returned None, which is an illegal move; in the phase {view.phase!r} too, "
            f"act must return a key of view.moves{rule_behind(view)}"
        )
    try:
        return view.action(move)
    except ValueError as error:
        hint = "" if "the rule" in str(error) else rule_behind(view)
        raise Failure(f"made an {error}{hint}") from None

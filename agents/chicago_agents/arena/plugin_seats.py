"""The seats of an arena that users' code plays."""

import functools
import time

import numpy as np

from chicago_agents.arena import loop
from chicago_agents.arena.leniency import Leniency
from chicago_agents.arena.seating import Seating
from chicago_agents.base.agent import Agent
from chicago_agents.base.batches import Batch
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure, Fault
from chicago_agents.plugins.player import PluginPlayer
from chicago_agents.plugins.seats import Seats
from chicago_agents.programs.agent import Program
from chicago_agents.programs.seats import Pool, Seat
from chicago_env.cards.state import MAX_PLAYERS
from chicago_env.rng import subkey


class PluginSeats:
    """Asks the plug-ins for their moves, and turns their failures into the faults of games."""

    def __init__(
        self,
        arena: Seating,
        plugins: dict[int, Plugin],
        caller: Caller,
        halt_on_fault: bool,
        leniency: Leniency,
    ) -> None:
        self._arena, self._caller, self._leniency = arena, caller, leniency
        every = (*plugins.values(), *(leniency.fallback.parts() if leniency.fallback else ()))
        self._pools: dict[Agent, Pool] = {
            one: one.new_pool() for one in every if isinstance(one, Program)
        }
        self._programs = {part for part, plugin in plugins.items() if plugin in self._pools}
        self._seats = {i: Seats(p, functools.partial(self._build, i)) for i, p in plugins.items()}
        self._games = np.zeros(len(arena.games), np.int64)  # by row, how many it has started
        self.listeners = {part for part, plugin in plugins.items() if plugin.listens}
        # Stopping some tables would change the batches that the others are asked in.
        self._halts = halt_on_fault and not any(plugin.batched for plugin in plugins.values())
        self.faults: dict[int, Fault] = {}

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def start_games(self, rows: np.ndarray) -> None:
        self._games[rows] += 1
        for row in rows.tolist() if self.faults else ():
            self.faults.pop(row, None)

    def ask(self, rows: np.ndarray) -> None:
        if not len(rows):
            return
        arena = self._arena
        seats, phases = arena.turn(rows), arena.games["public"]["phase"][rows]
        parts = arena.tables["parts"][rows, seats, phases]
        for part, seated in self._seats.items():
            if (asked := (parts == part) & (arena.status[rows] == loop.ASKING_PLUGIN)).any():
                ask = self._ask_batches if seated.plugin.batched else self._ask_each
                ask(part, rows[asked], seats[asked])

    def tell_round_over(self, rows: np.ndarray) -> None:
        arena = self._arena
        for row in rows.tolist() if self.listeners else ():
            for seat, parts in enumerate(arena.tables["parts"][row, : arena.players].tolist()):
                for part in sorted(self.listeners.intersection(parts)):
                    if arena.status[row] in (loop.FAULTED, loop.IDLE):
                        break
                    try:
                        player = self._seats[part].player(row, seat, self._games[row])
                        key = subkey(self._move_key(row), part * MAX_PLAYERS + seat)
                        player.round_over(arena.view(row, seat), key)
                    except Failure as failure:
                        self._fault(row, seat, failure)

    def _build(self, part: int, row: int, seat: int) -> PluginPlayer:
        plugin = self._seats[part].plugin
        if plugin.batched:  # it serves all games, so it must not depend on the first to ask
            return PluginPlayer.built(plugin, self._caller, key=part, seed=0)
        key = subkey(self._arena.tables["agent_key"][row], -2 - seat)
        return self._new_player(row, key, plugin)

    def _new_player(self, row: int, key: int, plugin: Plugin) -> PluginPlayer:
        player = PluginPlayer.built(plugin, self._caller, key)
        if isinstance(plugin, Program):
            player.own.join(self._pools[plugin], int(self._arena.games["key"][row]))
        return player

    def _move_key(self, row: int) -> int:
        return int(loop.move_keys(self._arena.tables, np.array([row]))[0])

    def _fault(self, row: int, seat: int, failure: Failure) -> None:
        self._arena.status[row] = loop.FAULTED
        if self._halts:
            self._arena.status[row + 1 :] = loop.IDLE
        self.faults[row] = failure.at(seat)
        for other, parts in enumerate(self._arena.tables["parts"][row, : self._arena.players]):
            for part in self._programs.intersection(parts.tolist()):
                player = self._seats[part].player(row, other, self._games[row])
                player.own.forfeited(self._arena.view(row, other))

    def _recover(self, part: int, row: int, seat: int, failure: Failure) -> None:
        """For a move that failed: ask again, then let the fallback move, or else give up."""
        arena, leniency, key = self._arena, self._leniency, self._move_key(row)
        rows, view = np.array([row]), arena.view(row, seat)
        for attempt in range(1, leniency.retries + 1):
            arena.tables["retries"][row, seat] += 1
            try:
                player = self._seats[part].player(row, seat, self._games[row])
                if player.plugin.batched:
                    batch = Batch(arena.knowledge(rows), arena.rules, rows, self._games[rows])
                    action = player.actions(batch, subkey(key, -attempt))[0]
                else:
                    action = player.move(view, subkey(key, -attempt), failure.reason)
            except Failure as again:
                failure = again
            else:
                self._submit(part, rows, np.array([seat]), np.array([action]), player.last_seconds)
                return
        if leniency.fallback is None:
            self._fault(row, seat, failure)
            return
        key = subkey(key, -1 - leniency.retries)
        try:
            player_of = functools.partial(self._new_player, row, key)
            action = leniency.fallback_move(view, player_of, key)
        except Failure as too:
            reason = f"{failure.reason}; and then its fallback {too}"
            self._fault(row, seat, Failure(failure.agent, reason))
        else:
            arena.tables["fallbacks"][row, seat] += 1
            arena.submit(rows, np.array([action]))

    def _ask_each(self, part: int, rows: np.ndarray, seats: np.ndarray) -> None:
        arena = self._arena
        views = Batch(arena.knowledge(rows), arena.rules).views()
        actions, seconds = np.full(len(rows), -1), np.zeros(len(rows))
        seconds += self._ask_ahead(part, rows, seats, views) / len(rows)
        keys = loop.move_keys(arena.tables, rows)
        asked = zip(*(one.tolist() for one in (rows, seats, self._games[rows], keys)), strict=True)
        for index, (row, seat, game, key) in enumerate(asked):
            try:
                player = self._seats[part].player(row, seat, game)
                actions[index] = player.move(views[index], key)
                seconds[index] += player.last_seconds
            except Failure as failure:
                self._recover(part, row, seat, failure)
                if self._halts and row in self.faults:
                    break
        moved = actions >= 0
        self._submit(part, rows[moved], seats[moved], actions[moved], seconds[moved])

    def _ask_ahead(self, part: int, rows: np.ndarray, seats: np.ndarray, views: list) -> float:
        """Where a program allows it. Gives the seconds that this took."""
        seated, started = self._seats[part], time.perf_counter()
        forgets = part in self._programs and self._pools[seated.plugin].forgets
        if not forgets or len(rows) == 1 or self._caller.time_limit:
            return 0.0
        places = zip(rows.tolist(), seats.tolist(), self._games[rows].tolist(), strict=True)
        Seat.ask_ahead([seated.player(*place).own for place in places], views)
        return time.perf_counter() - started

    def _ask_batches(self, part: int, rows: np.ndarray, seats: np.ndarray) -> None:
        """No call holds two games of one deal, since one would show the other's hidden cards."""
        while len(rows):
            now = np.zeros(len(rows), np.bool_)
            now[np.unique(self._arena.games["key"][rows], return_index=True)[1]] = True
            self._ask_batch(part, rows[now], seats[now])
            rows, seats = rows[~now], seats[~now]

    def _ask_batch(self, part: int, rows: np.ndarray, seats: np.ndarray) -> None:
        batch = Batch(self._arena.knowledge(rows), self._arena.rules, rows, self._games[rows])
        try:
            player = self._seats[part].player()
            actions = player.unchecked_actions(batch, self._move_key(rows[0]))
        except Failure as failure:
            for row, seat in zip(rows.tolist(), seats.tolist(), strict=True):
                self._recover(part, row, seat, failure)
        else:
            self._submit(part, rows, seats, actions, player.last_seconds / len(rows))

    def _submit(
        self,
        part: int,
        rows: np.ndarray,
        seats: np.ndarray,
        actions: np.ndarray,
        seconds: np.ndarray | float,
    ) -> None:
        """An illegal action is explained from a view that no plug-in has touched."""
        self._arena.tables["plugin_seconds"][rows, seats] += seconds
        for index in np.flatnonzero(~self._arena.submit(rows, actions)):
            row, seat = int(rows[index]), int(seats[index])
            try:
                player = self._seats[part].player(row, seat, self._games[row])
                player.check_move(self._arena.view(row, seat), actions[index])
            except Failure as failure:
                self._recover(part, row, seat, failure)

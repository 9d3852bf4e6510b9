"""Seating agents at tables and playing their games."""

from collections.abc import Sequence

import numpy as np

from chicago_agents.arena import loop
from chicago_agents.arena.leniency import STRICT, Leniency
from chicago_agents.arena.plugin_seats import PluginSeats
from chicago_agents.arena.seating import Seating
from chicago_agents.base.agent import DECISION_OF_PHASE, Agent, Outside
from chicago_agents.base.compiled import POLICY, CompiledAgent
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure, Fault
from chicago_env.cards.rules import Rules, rules_record
from chicago_env.cards.state import GAME_OVER

MAX_LOGGED_MOVES = 1 << 16

_FIRST_LOG_LENGTH = 1024


class Arena(Seating):
    """Tables of card games. `start` some, `advance` them all, and read `status`.

    `advance` leaves each started table in one of these states:

    - FINISHED: its game is over. `games` and `tables` hold the result and the totals.
    - WAITING: an `Outside` agent has a real choice; `submit` its action. Forced moves are made.
    - ROUND_ENDED, only with `stop_after_rounds`: a round ended and the game did not. The next
      `advance` deals again once the table has been passed to `resume`.
    - FAULTED: a plug-in failed, as `faults` tells. With `halt_on_fault`, later rows may go IDLE.

    A game depends only on its keys and its line-up, never on its row or on the other tables.
    Only its first `logged_moves` actions are kept, so a game of any length fits in memory.
    """

    def __init__(
        self,
        agents: Sequence[Agent],
        tables: int,
        players: int,
        rules: Rules,
        *,
        stop_after_rounds: bool = False,
        caller: Caller | None = None,
        halt_on_fault: bool = False,
        leniency: Leniency = STRICT,
        logged_moves: int = MAX_LOGGED_MOVES,
    ) -> None:
        super().__init__(tables, players, rules)
        self.log = np.zeros((tables, min(_FIRST_LOG_LENGTH, logged_moves)), np.int8)
        self._logged_moves = logged_moves
        self._stop_after_rounds, self._skips_forced = stop_after_rounds, leniency.skips_forced
        self.parts = list(dict.fromkeys(part for agent in agents for part in agent.parts()))
        self._parts_of = np.array(
            [[self.parts.index(part) for part in agent.parts()] for agent in agents], np.int32
        ).take(DECISION_OF_PHASE, axis=1)
        for part in self.parts:
            part.check_game(rules, players)
        plugins = {index: part for index, part in enumerate(self.parts) if isinstance(part, Plugin)}
        self._plugins = PluginSeats(self, plugins, caller or Caller(), halt_on_fault, leniency)

    def close(self) -> None:
        """End its programs now, and not when it is collected."""
        self._plugins.close()

    @property
    def faults(self) -> dict[int, Fault]:
        """By row."""
        return self._plugins.faults

    def raise_fault(self) -> None:
        for fault in self.faults.values():
            raise Failure(fault.agent, fault.reason) from fault.error

    def start(
        self, rows: np.ndarray, lineups: np.ndarray, deal_keys: np.ndarray, agent_keys: np.ndarray
    ) -> None:
        """New games at these tables. `lineups[i, seat]` is an index into the arena's agents."""
        self._plugins.start_games(rows)
        stops = self._stop_after_rounds or bool(self._plugins.listeners)
        rules, parts = rules_record(self.rules), self._parts_of[lineups]
        started = rules, rows, deal_keys, agent_keys, parts, stops, self._skips_forced
        loop.start_tables(self.games, self.tables, *started)

    def resume(self, rows: np.ndarray) -> None:
        self.status[rows] = loop.RUNNING

    def advance(self) -> None:
        # Read afresh each time, since addresses do not survive a copy or a change of weights.
        policies = np.array([_policy_of(part) for part in self.parts], POLICY)
        while loop.play_tables(
            self.games, self.tables, policies, self.log, self.log.shape[1] < self._logged_moves
        ):
            if len(wrong := np.flatnonzero(self.status == loop.ILLEGAL_MOVE)):
                raise self._illegal_move(wrong[0])
            if len(full := np.flatnonzero(self.status == loop.LOG_FULL)):
                self.log = np.concatenate([self.log, np.zeros_like(self.log)], axis=1)
                self.resume(full)
            self._close_rounds(np.flatnonzero(self.status == loop.ROUND_NEWS))
            self._plugins.ask(np.flatnonzero(self.status == loop.ASKING_PLUGIN))

    def _illegal_move(self, row: int) -> RuntimeError:
        public, table = self.games["public"][row], self.tables[row]
        part = self.parts[table["parts"][public["turn"], public["phase"]]]
        return RuntimeError(
            f"the compiled agent {part.name} chose the illegal action {table['pending']} "
            f"in {self.view(row, public['turn'])}"
        )

    def _close_rounds(self, rows: np.ndarray) -> None:
        over = self.games["public"]["phase"][rows] == GAME_OVER
        going_on = loop.ROUND_ENDED if self._stop_after_rounds else loop.RUNNING
        self.status[rows] = np.where(over, loop.FINISHED, going_on)
        self._plugins.tell_round_over(rows)

    def actions(self, row: int) -> list[int]:
        """The logged actions of the table's game. With its deal key they replay the game."""
        return self.log[row, : self.tables["move_count"][row]].tolist()


def _policy_of(part: Agent) -> tuple[int, int]:
    if isinstance(part, CompiledAgent):
        return int(part.policy["function"]), int(part.policy["settings"])
    return loop.OUTSIDE if isinstance(part, Outside) else loop.PLUGIN, 0

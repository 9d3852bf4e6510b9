"""The compiled loop that plays each table as far as it can go without Python."""

from typing import Any, TypeAlias

import numpy as np

from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.state import (
    ACTIONS,
    CALL_STAKE,
    GAME_OVER,
    KNOWLEDGE,
    MAX_DRAWS,
    MAX_PLAYERS,
    NOBODY,
    ROUND_OVER,
    SOURCES,
    Game,
    Public,
    RulesRecord,
)
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import call_policy, clear_record, lowest_bit, scratch_record
from chicago_env.rng import subkey

# A table's status. Only RUNNING tables are played on.
IDLE, RUNNING, WAITING, ROUND_ENDED, FINISHED, FAULTED = range(6)
ASKING_PLUGIN, ROUND_NEWS, LOG_FULL, ILLEGAL_MOVE = range(6, 10)
# In place of a policy's function: who decides when it is not compiled code.
PLUGIN, OUTSIDE = 0, 1

_SOURCE_COUNT = len(SOURCES)

TABLE = np.dtype(
    [
        ("agent_key", "i8"),
        ("parts", "i4", (MAX_PLAYERS, ROUND_OVER)),  # by seat and phase: an index into the policies
        ("status", "i4"),
        ("stops_after_rounds", "i4"),
        ("skips_forced", "i4"),  # for plug-ins too
        ("rounds_counted", "i4"),
        ("pending", "i4"),  # a legal action from Python, NOBODY, or the ILLEGAL_MOVE
        ("move_count", "i8"),
        # The game's totals, by seat.
        ("points", "i8", (MAX_PLAYERS, _SOURCE_COUNT)),
        ("moves", "i8", MAX_PLAYERS),
        ("calls", "i8", MAX_PLAYERS),
        ("calls_lost", "i8", MAX_PLAYERS),
        ("cards_drawn", "i8", MAX_PLAYERS),
        ("retries", "i8", MAX_PLAYERS),
        ("fallbacks", "i8", MAX_PLAYERS),
        ("plugin_seconds", "f8", MAX_PLAYERS),
    ],
    align=True,
)
ArenaTable: TypeAlias = Any


@compiled
def start_tables(
    games: np.ndarray,
    tables: np.ndarray,
    rules: RulesRecord,
    rows: np.ndarray,
    deal_keys: np.ndarray,
    agent_keys: np.ndarray,
    parts: np.ndarray,
    stops_after_rounds: bool,
    skips_forced: bool,
) -> None:
    players = parts.shape[1]
    for index in range(len(rows)):
        game, table = games[rows[index]], tables[rows[index]]
        core.set_up(game, rules, players, deal_keys[index])
        clear_record(table)
        table.agent_key, table.status, table.pending = agent_keys[index], RUNNING, NOBODY
        table.stops_after_rounds, table.skips_forced = stops_after_rounds, skips_forced
        for seat in range(players):
            for phase in range(ROUND_OVER):
                table.parts[seat, phase] = parts[index, seat, phase]


@compiled
def hand_in(
    games: np.ndarray, tables: np.ndarray, rows: np.ndarray, actions: np.ndarray
) -> np.ndarray:
    """Set tables running with these actions, and say which were legal. The others stay put."""
    legal = np.empty(len(rows), np.bool_)
    for index in range(len(rows)):
        legal[index] = core.is_legal(games[rows[index]], actions[index])
        if legal[index]:
            tables[rows[index]].pending, tables[rows[index]].status = actions[index], RUNNING
    return legal


@inlined
def _move_key(table: ArenaTable) -> int:
    return subkey(table.agent_key, table.move_count)


@compiled
def move_keys(tables: np.ndarray, rows: np.ndarray) -> np.ndarray:
    keys = np.empty(len(rows), np.int64)
    for index in range(len(rows)):
        keys[index] = _move_key(tables[rows[index]])
    return keys


@inlined
def _count_round(public: Public, table: ArenaTable) -> None:
    table.rounds_counted += 1
    for source in range(_SOURCE_COUNT):
        if public.awarded_to[source] != NOBODY:
            table.points[public.awarded_to[source], source] += public.awards[source]
    for seat in range(public.players):
        for draw in range(MAX_DRAWS):
            table.cards_drawn[seat] += max(public.drawn[seat, draw], 0)
    if public.awarded_to[CALL_STAKE] != NOBODY:
        table.calls[public.caller] += 1
        table.calls_lost[public.caller] += public.best_seat != public.caller


@compiled
def count_unfinished_round(games: np.ndarray, tables: np.ndarray, row: int) -> None:
    """Add to a table's totals the round in which a fault stopped its game."""
    if tables[row].rounds_counted < games[row].public.round:
        _count_round(games[row].public, tables[row])


@inlined
def _play_table(
    game: Game, table: ArenaTable, policies: np.ndarray, log: np.ndarray, log_grows: bool, row: int
) -> int:
    public = game.public
    know = scratch_record(KNOWLEDGE)
    while True:
        if public.phase >= ROUND_OVER:
            if table.rounds_counted < public.round:
                _count_round(public, table)
                if table.stops_after_rounds:
                    return ROUND_NEWS
            if public.phase == GAME_OVER:
                return FINISHED
            core.deal(game)
            continue
        if log_grows and table.move_count == log.shape[1]:
            return LOG_FULL

        seat, action = public.turn + 0, table.pending + 0
        if action == NOBODY:
            policy = policies[table.parts[seat, public.phase]]
            legal = core.legal_actions(public, game.seats[seat].hand)
            forced = legal & (legal - 1) == 0
            if policy.function == PLUGIN and not (forced and table.skips_forced):
                return ASKING_PLUGIN
            if forced:
                action = lowest_bit(legal)
            elif policy.function == OUTSIDE:
                return WAITING
            else:
                copy_knowledge(game, seat, know)
                action = call_policy(policy.function, know, policy.settings, _move_key(table))
                if not (0 <= action < ACTIONS and (legal >> action) & 1):
                    table.pending = action
                    return ILLEGAL_MOVE
        table.pending = NOBODY
        if table.move_count < log.shape[1]:
            log[row, table.move_count] = action
        table.move_count += 1
        table.moves[seat] += 1
        core.apply(game, action)


@compiled
def play_tables(
    games: np.ndarray, tables: np.ndarray, policies: np.ndarray, log: np.ndarray, log_grows: bool
) -> bool:
    """Play on at each running table, and say whether any stopped for the arena's own attention."""
    attention = False
    for row in range(len(games)):
        table = tables[row]
        if table.status == RUNNING:
            table.status = _play_table(games[row], table, policies, log, log_grows, row)
            attention |= table.status >= ASKING_PLUGIN
    return attention

"""The compiled loop that steps a batch, on one thread or several.

A step is cut into chunks of rows, which the caller and any helper threads claim one at a time.
Rows share nothing, so the result is the same whoever does the work. The caller never waits for a
helper to wake up: what nobody else has claimed, it does itself.
"""

import numpy as np

from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.layout import OBSERVATION
from chicago_env.cards.observation import write_at
from chicago_env.cards.rewards import WIN, mark_paid, reward_due
from chicago_env.cards.sets import random_card
from chicago_env.cards.state import ACTIONS, GAME, GAME_OVER, KNOWLEDGE, NOBODY, RULES, Game
from chicago_env.jit import Struct, compiled, inlined, released
from chicago_env.jit.atomics import add_to_counter, call_at, read_counter, set_counter
from chicago_env.jit.intrinsics import clear_bytes, prefetch, record_at, scratch_record, value_at
from chicago_env.rng import game_key, subkey

_CHUNK = 32
_GAME_BYTES, _OBSERVATION_BYTES = GAME.itemsize, OBSERVATION.itemsize
# A waiting thread spins for about 0.2 ms. Then it lets other threads use its core, which may be
# the very thread that it waits for. After a few milliseconds of that, a helper goes to sleep.
_SPINS, _YIELDS = 400_000, 10_000
# Indices into `counters`, a cache line apart.
_UNCLAIMED, _FINISHED, _TAKEN_BY_HELPERS = 8, 16, 24

_ADDRESSES = (
    *("games", "episodes", "legal", "actions", "give_way"),
    *("observation", "action_mask", "seat", "phase"),
    *("rewards", "done", "truncated", "final_scores"),
)
JOB = np.dtype(
    [
        ("rules", RULES),
        *(
            (name, "i8")
            for name in ("rows", "players", "root", "reward", "size", "restart", "fetch_ahead")
        ),
        *((name, "i8") for name in _ADDRESSES),
        ("counters", "i8", 32),
    ],
    align=True,
)


@inlined
def _next_game(job: Struct, game: Game, row: int) -> None:
    """Start the row's next game that has a decision in it."""
    episodes = value_at(job.episodes, row, np.int64)
    while True:
        core.set_up(game, job.rules, job.players, game_key(job.root, row, episodes[0]))
        core.deal(game)
        episodes[0] += 1
        if game.public.phase != GAME_OVER:
            return


@inlined
def _report(job: Struct, game: Game, row: int, over: bool) -> None:
    value_at(job.done, row, np.int8)[0] = over
    value_at(job.truncated, row, np.int8)[0] = game.public.truncated
    for seat in range(job.players):
        cell = row * job.players + seat
        value_at(job.rewards, cell, np.float32)[0] = reward_due(game, job.reward, seat)
        value_at(job.final_scores, cell, np.int64)[0] = game.public.scores[seat] if over else 0
    mark_paid(game)


@inlined
def _fetch_ahead(job: Struct, row: int) -> None:
    for line in range(0, _GAME_BYTES, 64):
        prefetch(job.games + (row + _CHUNK) * _GAME_BYTES + line)
    for line in range(0, _OBSERVATION_BYTES, 64):
        prefetch(job.observation + (row + 2) * 4 * job.size + line)


@compiled
def _run_chunk(job: Struct, chunk: int) -> None:
    start = chunk * _CHUNK
    stop = start + _CHUNK if start + _CHUNK < job.rows else job.rows
    clear_bytes(job.done + start, stop - start)
    clear_bytes(job.truncated + start, stop - start)
    clear_bytes(job.rewards + 4 * start * job.players, 4 * (stop - start) * job.players)
    clear_bytes(job.final_scores + 8 * start * job.players, 8 * (stop - start) * job.players)
    for row in range(start, stop):
        game = record_at(job.games + row * _GAME_BYTES, GAME)
        over = False
        if not job.restart:
            core.step(game, value_at(job.actions, row, np.int64)[0])
            over = game.public.phase == GAME_OVER
        if over or (job.reward != WIN and not job.restart):
            _report(job, game, row, over)
        if over or job.restart:
            _next_game(job, game, row)

    know = scratch_record(KNOWLEDGE)
    for row in range(start, stop):
        game = record_at(job.games + row * _GAME_BYTES, GAME)
        if job.fetch_ahead:
            _fetch_ahead(job, row)
        copy_knowledge(game, game.public.turn, know)
        value_at(job.legal, row, np.int64)[0] = write_at(
            know, job.observation, job.size, job.action_mask, row
        )
        value_at(job.seat, row, np.int64)[0] = know.seat
        value_at(job.phase, row, np.int64)[0] = know.public.phase
    add_to_counter(job.counters, _FINISHED, 1)


@inlined
def _chunks(job: Struct) -> int:
    return (job.rows + _CHUNK - 1) // _CHUNK


@inlined
def _wait(job: Struct, idle: int) -> int:
    if idle > _SPINS:
        call_at(job.give_way)
    return idle + 1


@released
def run(jobs: np.ndarray, restart: bool, out: tuple[np.ndarray, ...]) -> int:
    """Step or restart every game, into the arrays of a `Step`.

    Returns the first row with an illegal action, in which case nothing is touched; else NOBODY.
    """
    job = jobs[0]
    for row in range(0 if restart else job.rows):
        action = value_at(job.actions, row, np.int64)[0]
        if not (0 <= action < ACTIONS and (value_at(job.legal, row, np.int64)[0] >> action) & 1):
            return row
    job.restart = restart
    job.observation, job.action_mask = out[0].ctypes.data, out[1].ctypes.data
    job.seat, job.phase = out[2].ctypes.data, out[3].ctypes.data
    job.rewards, job.done = out[4].ctypes.data, out[5].ctypes.data
    job.truncated, job.final_scores = out[6].ctypes.data, out[7].ctypes.data

    job.counters[_FINISHED] = job.counters[_TAKEN_BY_HELPERS] = chunk = 0
    set_counter(job.counters, _UNCLAIMED, _chunks(job))
    while add_to_counter(job.counters, _UNCLAIMED, -1) > 0:
        _run_chunk(job, chunk)
        chunk += 1
    idle = 0
    while read_counter(job.counters, _FINISHED) < _chunks(job):
        idle = _wait(job, idle)
    return NOBODY


@released
def help_out(jobs: np.ndarray) -> None:
    """Take chunks of step after step. Working from the far end keeps rows in one core's cache."""
    job, idle = jobs[0], 0
    while idle < _SPINS + _YIELDS:
        idle = _wait(job, idle)
        waiting = read_counter(job.counters, _UNCLAIMED) > 0
        if waiting and add_to_counter(job.counters, _UNCLAIMED, -1) > 0:
            _run_chunk(job, _chunks(job) - 1 - add_to_counter(job.counters, _TAKEN_BY_HELPERS, 1))
            idle = 0


@compiled
def sample_actions(legal: np.ndarray, key: int, draw: int, actions: np.ndarray) -> None:
    for row in range(len(legal)):
        actions[row] = random_card(legal[row], subkey(subkey(key, draw), row))

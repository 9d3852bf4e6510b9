"""The rules of the dice game, as compiled functions on a `TABLE` record and an array of seats."""

import numpy as np

from chicago_env.dice.rules import FACES, DiceRules
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.rng import below, subkey

NOBODY = -1
PHASES = ("opening", "round", "roll_off", "over")
OPENING, ROUND, ROLL_OFF, OVER = range(4)

_RULE_FIELDS = ("dice", "rolls", "countdown", "miss_penalty", "games")
# `round` counts from 0 through all the games of a match, and `attempt` from 0 within a turn.
_STATE_FIELDS = ("key", "phase", "turn", "starter", "winner", "round", "attempt")
TABLE = np.dtype([(name, "i8") for name in (*_RULE_FIELDS, *_STATE_FIELDS)])
# A seat is a `contender` while it is still in the opening or the roll-off, where its `bid` counts.
SEAT = np.dtype([(name, "i8") for name in ("score", "contender", "bid", "throws", "last_roll")])


def new_table(rules: DiceRules, players: int) -> tuple[np.ndarray, np.ndarray]:
    """An array of one table with these rules, and its seats. They still need `set_up`."""
    tables = np.zeros(1, TABLE)
    for name in _RULE_FIELDS:
        tables[name] = getattr(rules, name)
    return tables, np.zeros(players, SEAT)


@inlined
def rounds_in_game(table: Struct) -> int:
    return (FACES - 1) * table.dice + 1


@inlined
def target_of(table: Struct) -> int:
    step = table.round % rounds_in_game(table)
    return FACES * table.dice - step if table.countdown else table.dice + step


@compiled
def set_up(table: Struct, seats: np.ndarray, key: int) -> None:
    table.key, table.phase, table.winner = key, OPENING, NOBODY
    table.turn = table.starter = table.round = table.attempt = 0
    for index in range(len(seats)):
        seat = seats[index]
        seat.score = seat.bid = seat.throws = seat.last_roll = 0
        seat.contender = 1


@inlined
def face(table: Struct, seats: np.ndarray, die: int) -> int:
    """One die of the next roll. Each seat has its own stream, so a key fixes every seat's luck."""
    throw = seats[table.turn].throws * table.dice + die
    return 1 + below(subkey(subkey(table.key, table.turn), throw), FACES)


@compiled
def apply(table: Struct, seats: np.ndarray, total: int) -> int:
    """The seat to move rolls this total. Returns the points that it won or lost."""
    seat = seats[table.turn]
    seat.throws, seat.last_roll = seat.throws + 1, total
    if table.phase != ROUND:
        seat.bid = total
        _next_contender(table, seats)
        return 0
    hit = total == target_of(table)
    table.attempt += 1
    if not hit and table.attempt < table.rolls:
        return 0
    points = total if hit else -table.miss_penalty
    seat.score += points
    table.attempt = 0
    if not _pass_left(table, len(seats)):
        table.round += 1
        if table.round == table.games * rounds_in_game(table):
            _end_rounds(table, seats)
    return points


@inlined
def _pass_left(table: Struct, players: int) -> bool:
    """False once the dice have come back to the starter."""
    table.turn = 0 if table.turn + 1 == players else table.turn + 1
    return table.turn != table.starter


@compiled
def _next_contender(table: Struct, seats: np.ndarray) -> None:
    while _pass_left(table, len(seats)):
        if seats[table.turn].contender:
            return
    _keep_highest(table, seats)


@compiled
def _end_rounds(table: Struct, seats: np.ndarray) -> None:
    table.phase = ROLL_OFF
    for index in range(len(seats)):
        seats[index].contender, seats[index].bid = 1, seats[index].score
    _keep_highest(table, seats)


@compiled
def _keep_highest(table: Struct, seats: np.ndarray) -> None:
    """Drop all but the highest bidders. Several roll again; one alone starts, or wins."""
    highest = -(2**62)
    for index in range(len(seats)):
        if seats[index].contender:
            highest = max(highest, seats[index].bid)
    left = 0
    for index in range(len(seats)):
        seat = seats[index]
        seat.contender &= seat.bid == highest
        seat.bid = 0
        left += seat.contender
    while not seats[table.turn].contender:
        _pass_left(table, len(seats))
    if left > 1:
        return
    seats[table.turn].contender = 0
    if table.phase == OPENING:
        table.phase, table.starter = ROUND, table.turn
    else:
        table.phase, table.winner, table.turn = OVER, table.turn, NOBODY


@compiled
def roll(tables: np.ndarray, seats: np.ndarray, faces: np.ndarray, stacked: bool) -> int:
    """Roll for the seat to move, filling in `faces` unless they are stacked. Returns the points."""
    total = 0
    for die in range(len(faces)):
        if not stacked:
            faces[die] = face(tables[0], seats, die)
        total += faces[die]
    return apply(tables[0], seats, total)


@compiled
def status(tables: np.ndarray) -> tuple[int, int, int]:
    """The seat to roll, the phase and the target."""
    return tables[0].turn, tables[0].phase, target_of(tables[0])


@compiled
def play_out(
    table: Struct,
    seats: np.ndarray,
    keys: np.ndarray,
    scores: np.ndarray,
    winners: np.ndarray,
    starters: np.ndarray,
    hits: np.ndarray,
) -> None:
    """Play a whole match for each key. `hits` is indexed by target."""
    for row in range(len(keys)):
        set_up(table, seats, keys[row])
        while table.phase != OVER:
            total = 0
            for die in range(table.dice):
                total += face(table, seats, die)
            hits[total] += apply(table, seats, total) > 0
        for index in range(len(seats)):
            scores[row, index] = seats[index].score
        winners[row], starters[row] = table.winner, table.starter

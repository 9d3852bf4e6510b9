"""The dice table as an array for a network. The docs' table is generated from these lists."""

import numpy as np

from chicago_env.dice.core import OPENING, OVER, ROUND, rounds_in_game, target_of
from chicago_env.dice.rules import FACES
from chicago_env.jit import compiled

TABLE_FEATURES = {
    "opening": "1 while rolling for the start",
    "round": "1 during the rounds",
    "roll_off": "1 while tied leaders roll off",
    "target": "target / the highest target, or 0 outside the rounds",
    "progress": "the round's number in the match / all its rounds",
    "attempt": "which roll of the turn is next / `rolls`",
}
# Each of these then has a number for every seat, starting with the observer and going left.
SEAT_FEATURES = {
    "score": "score / the most that a match can win or lose",
    "turn": "1 for the seat to roll",
    "starter": "1 for the seat that starts each round",
    "contender": "1 if it is still in the opening or the roll-off",
    "last_roll": "the total of its latest roll / the highest target",
}
_FIRST_SEAT = len(TABLE_FEATURES)


def observation_size(players: int) -> int:
    return _FIRST_SEAT + len(SEAT_FEATURES) * players


@compiled
def _write(tables: np.ndarray, seats: np.ndarray, observer: int, out: np.ndarray) -> None:
    table, players = tables[0], len(seats)
    rounds, highest = rounds_in_game(table), FACES * table.dice
    for phase in range(OVER):
        out[phase] = table.phase == phase
    out[3] = target_of(table) / highest if table.phase == ROUND else 0
    out[4] = min((table.round + 1) / (table.games * rounds), 1.0)
    out[5] = (table.attempt + 1) / table.rolls
    most = table.games * rounds * max((table.dice + highest) / 2, table.miss_penalty)
    for place in range(players):
        seat, first = (observer + place) % players, _FIRST_SEAT + place
        out[first] = seats[seat].score / most
        out[first + players] = seat == table.turn
        out[first + 2 * players] = seat == table.starter and table.phase != OPENING
        out[first + 3 * players] = seats[seat].contender
        out[first + 4 * players] = seats[seat].last_roll / highest


def observe(tables: np.ndarray, seats: np.ndarray, observer: int) -> np.ndarray:
    out = np.empty(observation_size(len(seats)), np.float32)
    _write(tables, seats, observer, out)
    return out


def seen_from(state: np.ndarray, seat: int) -> np.ndarray:
    """Another seat's observation, from that of seat 0."""
    by_seat = state[_FIRST_SEAT:].reshape(len(SEAT_FEATURES), -1)
    return np.concatenate([state[:_FIRST_SEAT], np.roll(by_seat, -seat, axis=1).ravel()])

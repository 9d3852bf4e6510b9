"""What a seat knows. Views, observations and bots read this record, and never the game."""

import numpy as np

from chicago_env.cards.core import legal_actions
from chicago_env.cards.sets import DECK
from chicago_env.cards.state import KNOWLEDGE
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import copy_record

Indices = np.ndarray | list[int]


@inlined
def copy_knowledge(game: Struct, seat: int, know: Struct) -> None:
    copy_record(know.public, game.public)
    copy_record(know.own, game.seats[seat])
    know.seat = seat


@inlined
def actions_open(know: Struct) -> int:
    """A bit for each legal action; none when it is another seat's turn."""
    return legal_actions(know.public, know.own.hand) if know.seat == know.public.turn else 0


@inlined
def unseen_cards(know: Struct) -> int:
    """The cards that a rival or the stock may hold."""
    return DECK & ~(know.own.hand | know.own.dead | know.public.played)


@compiled
def _gather(games: np.ndarray, rows: np.ndarray, seats: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(rows)):
        copy_knowledge(games[rows[index]], seats[index], out[index])


def knowledge_of(games: np.ndarray, rows: Indices, seats: Indices) -> np.ndarray:
    """A new array of what `seats[i]` knows of `games[rows[i]]`."""
    out = np.empty(len(rows), KNOWLEDGE)
    _gather(games, np.asarray(rows, np.int64), np.asarray(seats, np.int64), out)
    return out

"""What a seat knows. Views, observations and bots read this record, and never the game."""

import numpy as np

from chicago_env.cards.core import legal_actions, refused_card
from chicago_env.cards.sets import cards_in_slots
from chicago_env.cards.state import ACTIONS, KNOWLEDGE, MAX_DRAWS, Game, Knowledge
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import copy_record

Indices = np.ndarray | list[int]


@inlined
def copy_knowledge(game: Game, seat: int, know: Knowledge) -> None:
    copy_record(know.public, game.public)
    copy_record(know.own, game.seats[seat])
    know.seat = seat


@inlined
def actions_open(know: Knowledge) -> int:
    """A bit for each legal action; none when it is another seat's turn."""
    return legal_actions(know.public, know.own.hand) if know.seat == know.public.turn else 0


@inlined
def unseen_cards(know: Knowledge) -> int:
    """The cards that a rival or the stock may hold."""
    return know.public.rules.deck & ~(know.own.hand | know.own.dead | know.public.played)


@compiled
def hand_after(know: Knowledge, draws: int) -> int:
    """The cards that the seat held after this many of the round's draws."""
    hand, own = know.own.poker_hand, know.own
    for draw in range(MAX_DRAWS - 1, draws - 1, -1):
        hand ^= cards_in_slots(hand, own.filled[draw])
        hand |= own.discards[draw] & ~refused_card(know.public, draw, know.seat)
    return hand


@compiled
def _gather(games: np.ndarray, rows: np.ndarray, seats: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(rows)):
        copy_knowledge(games[rows[index]], seats[index], out[index])


def knowledge_of(games: np.ndarray, rows: Indices, seats: Indices) -> np.ndarray:
    """A new array of what `seats[i]` knows of `games[rows[i]]`."""
    out = np.empty(len(rows), KNOWLEDGE)
    _gather(games, np.asarray(rows, np.int64), np.asarray(seats, np.int64), out)
    return out


@compiled
def legal_masks(knowledge: np.ndarray) -> np.ndarray:
    """The action masks alone, where the observations are not needed."""
    masks = np.empty((len(knowledge), ACTIONS), np.int8)
    for row in range(len(knowledge)):
        legal = actions_open(knowledge[row])
        for action in range(ACTIONS):
            masks[row, action] = (legal >> action) & 1
    return masks

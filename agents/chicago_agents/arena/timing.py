"""How long compiled agents take over a move.

Reading a clock in the loop would cost more than a simple bot's move does. So a few finished games
are replayed, and each agent is timed on its own decisions from them.
"""

import numpy as np

from chicago_agents.arena.arena import Arena
from chicago_agents.arena.replay import replay
from chicago_agents.base.compiled import CompiledAgent

_MOST_MOVES = 2048  # of one game; the rest are taken to be as quick


def time_compiled_moves(arena: Arena, row: int) -> np.ndarray:
    """By seat, the seconds that compiled code takes over the moves of this table's game."""
    knowledge = replay(arena, np.array([row]), min(_MOST_MOVES, arena.log.shape[1]))[0]
    seats = knowledge["seat"]
    parts = arena.tables["parts"][row, seats, knowledge["public"]["phase"]]
    seconds = np.zeros(arena.players)
    for seat in range(arena.players):
        for index in set(arena.tables["parts"][row, seat].tolist()):
            if isinstance(part := arena.parts[index], CompiledAgent):
                own = knowledge.take(np.flatnonzero((seats == seat) & (parts == index)))
                seconds[seat] += part.seconds_over(own)
    timed = np.bincount(seats, minlength=arena.players)
    return seconds * arena.tables["moves"][row, : arena.players] / np.maximum(timed, 1)

"""How long compiled agents take over a move.

Reading a clock in the loop would cost more than a simple bot's move does. So a few finished games
are replayed, and each agent is timed on its own decisions from them.
"""

import numpy as np

from chicago_agents.arena.arena import Arena
from chicago_agents.base.compiled import CompiledAgent
from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.rules import rules_record
from chicago_env.cards.state import GAME, KNOWLEDGE
from chicago_env.jit import Struct, compiled


@compiled
def _replay(game: Struct, actions: np.ndarray, out: np.ndarray) -> None:
    for move in range(len(actions)):
        copy_knowledge(game, game.public.turn + 0, out[move])
        core.step(game, actions[move])


def _decisions(arena: Arena, row: int) -> np.ndarray:
    game, actions = np.zeros(1, GAME)[0], np.array(arena.actions(row), np.int64)
    core.set_up(game, rules_record(arena.rules), arena.players, arena.games["key"][row])
    core.deal(game)
    knowledge = np.empty(len(actions), KNOWLEDGE)
    _replay(game, actions, knowledge)
    return knowledge


def time_compiled_moves(arena: Arena, row: int) -> np.ndarray:
    """By seat, the seconds that compiled code takes over the moves of this table's game."""
    knowledge = _decisions(arena, row)
    seats = knowledge["seat"]
    parts = arena.tables["parts"][row, seats, knowledge["public"]["phase"]]
    seconds = np.zeros(arena.players)
    for seat in range(arena.players):
        for index in set(arena.tables["parts"][row, seat].tolist()):
            if isinstance(part := arena.parts[index], CompiledAgent):
                own = knowledge.take(np.flatnonzero((seats == seat) & (parts == index)))
                seconds[seat] += part.seconds_over(own)
    return seconds

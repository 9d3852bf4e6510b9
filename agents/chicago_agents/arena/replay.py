"""Going through an arena's games again, for what was known at each decision."""

import numpy as np

from chicago_agents.arena.arena import Arena
from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.state import GAME, KNOWLEDGE
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import scratch_record


@compiled
def _replay(
    played: np.ndarray, rows: np.ndarray, counts: np.ndarray, actions: np.ndarray, out: np.ndarray
) -> None:
    game, move = scratch_record(GAME), 0
    for index in range(len(rows)):
        original = played[rows[index]]
        core.set_up(game, original.public.rules, original.public.players, original.key)
        core.deal(game)
        for _ in range(counts[index]):
            copy_knowledge(game, game.public.turn + 0, out[move])
            core.step(game, actions[move])
            move += 1


def replay(
    arena: Arena, rows: np.ndarray, first: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The knowledge and the action of every decision, or of the `first` few, game after game."""
    counts = arena.tables["move_count"][rows]
    counts = counts if first is None else np.minimum(counts, first)
    if counts.max(initial=0) > arena.log.shape[1]:
        raise ValueError(
            f"a game took {counts.max():,} moves, and only {arena.log.shape[1]:,} can be kept; "
            "lower the rule target or max_rounds"
        )
    actions = arena.log[rows][np.arange(arena.log.shape[1]) < counts[:, None]].astype(np.int64)
    knowledge = np.empty(len(actions), KNOWLEDGE)
    _replay(arena.games, rows, counts, actions, knowledge)
    return knowledge, actions

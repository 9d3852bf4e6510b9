"""The one rollout evaluator: make a move, play the round out, and value the scores that it leaves.

Every seat decides from its own knowledge of the game. Nobody plays as if the cards were open,
which would make calls look safer than they are.
"""

from typing import Any, TypeAlias

import numpy as np

from chicago_agents.base.compiled import POLICY
from chicago_agents.base.playing import finish_round
from chicago_agents.estimates.winning import WIN_MODEL, win_chance
from chicago_env.cards import core
from chicago_env.cards.state import Game
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import copy_record

ROLLOUT = np.dtype(
    [
        ("winning", WIN_MODEL),
        ("own", POLICY),  # plays on for the seat that makes the move
        ("rivals", POLICY),
        ("for_points", "i8"),  # judge by this round's lead in points, not the chance of winning
    ],
    align=True,
)
Rollout: TypeAlias = Any


@compiled
def roll_out(game: Game, action: int, rollout: Rollout, key: int, end: Game) -> float:
    """The outcome for the seat to move. `game` stays as it is, and `end` gets the round's end."""
    seat, before, after = game.public.turn + 0, game.public, end.public
    copy_record(end, game)
    core.apply(end, action)
    finish_round(end, seat, rollout.own, rollout.rivals, key)
    if not rollout.for_points:
        return win_chance(rollout.winning, after, seat)
    lead = 0.0
    for other in range(after.players):
        gained = after.scores[other] - before.scores[other]
        lead += gained if other == seat else -gained / (after.players - 1)
    return lead

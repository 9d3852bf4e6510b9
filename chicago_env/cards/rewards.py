"""The rewards of the card game's environments."""

import numpy as np

from chicago_env.cards.state import NOBODY
from chicago_env.jit import Record, inlined

REWARDS = ("win", "points")


@inlined
def win_reward(public: Record, seat: int) -> float:
    if public.winner == NOBODY:
        return 0.0
    return 1.0 if seat == public.winner else -1.0 / (public.players - 1)


@inlined
def collect_rewards(game: Record, by_points: bool, rewards: np.ndarray, row: int) -> bool:
    """Write what each seat has earned since the last call, and say whether any did."""
    public = game.public
    earned = False
    for seat in range(public.players):
        points = public.scores[seat] - game.rewarded[seat]
        game.rewarded[seat] = public.scores[seat]
        rewards[row, seat] = points if by_points else win_reward(public, seat)
        earned |= rewards[row, seat] != 0
    return earned

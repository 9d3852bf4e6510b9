"""The rewards of the card game's environments."""

import numpy as np

from chicago_env.cards.state import NOBODY
from chicago_env.jit import Struct, inlined

REWARDS = ("win", "points")


@inlined
def win_reward(public: Struct, seat: int) -> float:
    if public.winner == NOBODY:
        return 0.0
    return 1.0 if seat == public.winner else -1.0 / (public.players - 1)


@inlined
def take_reward(game: Struct, by_points: bool, seat: int) -> float:
    """What a seat has earned since it was last asked."""
    points = game.public.scores[seat] - game.rewarded[seat]
    game.rewarded[seat] = game.public.scores[seat]
    return points if by_points else win_reward(game.public, seat)


@inlined
def collect_rewards(game: Struct, by_points: bool, rewards: np.ndarray, row: int) -> bool:
    """Write what each seat has earned since the last call, and say whether any did."""
    earned = False
    for seat in range(game.public.players):
        rewards[row, seat] = take_reward(game, by_points, seat)
        earned |= rewards[row, seat] != 0
    return earned

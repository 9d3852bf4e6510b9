"""The rewards of the card game's environments, and what a finished game is worth."""

import numpy as np

from chicago_env.cards.state import ALWAYS, NOBODY, Game, Public
from chicago_env.jit import inlined

REWARDS = ("win", "points", "lead")
WIN, POINTS, LEAD = range(3)


@inlined
def win_reward(public: Public, seat: int) -> float:
    if public.winner == NOBODY:
        return 0.0
    return 1.0 if seat == public.winner else -1.0 / (public.players - 1)


@inlined
def lead_of(public: Public, scores: np.ndarray, seat: int) -> float:
    """Over the best rival; in a game played for points, over the rivals' mean."""
    best, total = ALWAYS, 0
    for rival in range(public.players):
        if rival != seat:
            best, total = max(best, scores[rival]), total + scores[rival]
    return scores[seat] - (total / (public.players - 1) if public.rules.rounds else best)


@inlined
def final_return(public: Public, seat: int) -> float:
    return lead_of(public, public.scores, seat) if public.rules.rounds else win_reward(public, seat)


@inlined
def reward_due(game: Game, reward: int, seat: int) -> float:
    """What a seat has earned since `mark_paid`."""
    public = game.public
    if reward == WIN:
        return win_reward(public, seat)
    if reward == POINTS:
        return public.scores[seat] - game.rewarded[seat]
    return lead_of(public, public.scores, seat) - lead_of(public, game.rewarded, seat)


@inlined
def mark_paid(game: Game) -> None:
    for seat in range(game.public.players):
        game.rewarded[seat] = game.public.scores[seat]


@inlined
def collect_rewards(game: Game, reward: int, rewards: np.ndarray, row: int) -> bool:
    """Write what each seat has earned since the last call, and say whether any did."""
    earned = False
    for seat in range(game.public.players):
        rewards[row, seat] = reward_due(game, reward, seat)
        earned |= rewards[row, seat] != 0
    mark_paid(game)
    return earned

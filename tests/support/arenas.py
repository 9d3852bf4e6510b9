"""Playing games in an arena, under any rules."""

import random

import numpy as np

from chicago_agents.arena.arena import Arena
from chicago_agents.registry.resolve import resolve
from chicago_env import Rules
from chicago_env.rng import subkeys


def random_rules(seed):
    chance = random.Random(seed)
    flags = ("caller_leads", "chicago_adds_last_trick", "chicago_scores_hand", "win_at_round_end")

    def pick(*choices):
        return choices[int(chance.random() * len(choices))]  # only `random()` is fixed for ever

    return Rules(
        target=pick(1, 20, 35, 52),
        draws=pick(1, 2, 3),
        no_draw_from=pick(None, 0, 15, 46),
        hand_points=tuple(pick(0, 1, 3, 8, 30) for _ in range(9)),
        last_trick_points=pick(0, 2, 5),
        deuce_bonus=pick(0, 5),
        chicago_points=pick(0, 15, 40),
        chicago_minimum=pick(None, 0, 15),
        max_rounds=pick(3, 12),
        **{flag: pick(True, False) for flag in flags},
    )


def play(lineup, games, rules=None, seed=0, **options):
    """A finished arena, with `lineup[seat]` in each seat of each game."""
    agents = [resolve(agent) for agent in lineup]
    arena = Arena(agents, games, len(lineup), rules or Rules(), **options)
    rows = np.arange(games)
    seats = np.tile(np.arange(len(lineup)), (games, 1))
    arena.start(rows, seats, subkeys(seed, rows), subkeys(seed + 1, rows))
    arena.advance()
    return arena


def moves(arena):
    return [arena.actions(row) for row in range(len(arena.games))]

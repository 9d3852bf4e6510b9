"""Trying each move in sampled games and playing the round out.

In a play-out every seat decides from its own knowledge of the sampled game. Nobody plays as if
the cards were open, which would make calls look safer than they are.
"""

import numpy as np

from chicago_agents.base.compiled import POLICY
from chicago_agents.base.rollout import finish_round
from chicago_agents.estimates.winning import WIN_MODEL, win_chance
from chicago_env.cards import core
from chicago_env.cards.state import ACTIONS, GAME
from chicago_env.chance import subkey
from chicago_env.hidden.sampler import CHAIN, next_game, start_chain
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import copy_record, lowest_bit, scratch_record

MAX_SAMPLES = 1_000_000

LOOKAHEAD = np.dtype(
    [
        ("winning", WIN_MODEL),
        ("own", POLICY),  # plays this seat in the play-outs
        ("rivals", POLICY),
        ("habits", "i8"),  # the address of the `HABITS`, or 0 for uniform samples
        ("samples", "i8"),
        ("for_points", "i8"),  # judge by this round's lead in points, not the chance of winning
    ],
    align=True,
)

# Moves meet the same samples, so their differences are far surer than their totals.
TALLY = np.dtype(
    [
        ("count", "f8"),
        ("sums", "f8", ACTIONS),
        ("products", "f8", (ACTIONS, ACTIONS)),
        ("latest", "f8", ACTIONS),
        # A belief about each move's value from before the search, worth `prior_count` samples.
        ("prior", "f8", ACTIONS),
        ("prior_count", "f8"),
        ("remaining", "i8"),  # a bit for each move that was not dropped
        ("dropped_behind", "f8", ACTIONS),  # how far a move trailed when it was dropped; 0 if not
    ],
    align=True,
)

# Samples between checks, and the standard errors by which a move must trail to be dropped.
BLOCK, _CONFIDENCE = 16, 2.5
_SAMPLES_OF_A_CHAIN = 128
_TRIES = 10


@inlined
def estimate(tally: Struct, action: int) -> float:
    total = tally.sums[action] + tally.prior_count * tally.prior[action]
    return total / (tally.count + tally.prior_count)


@compiled
def count_sample(tally: Struct, actions: int) -> None:
    """Add the values in `latest`."""
    tally.count += 1
    rest = actions
    while rest:
        action, others = lowest_bit(rest), actions
        rest &= rest - 1
        tally.sums[action] += tally.latest[action]
        while others:
            tally.products[action, lowest_bit(others)] += (
                tally.latest[action] * tally.latest[lowest_bit(others)]
            )
            others &= others - 1


@compiled
def leader(tally: Struct, actions: int) -> int:
    best = lowest_bit(actions)
    while actions:
        best = (
            lowest_bit(actions)
            if estimate(tally, lowest_bit(actions)) > estimate(tally, best)
            else best
        )
        actions &= actions - 1
    return best


@compiled
def contenders(tally: Struct, actions: int) -> int:
    """The moves that are not yet clearly worse than the best."""
    best, rest, count = leader(tally, actions), actions, tally.count
    while rest:
        action = lowest_bit(rest)
        rest &= rest - 1
        squares = (
            tally.products[best, best]
            + tally.products[action, action]
            - 2 * tally.products[best, action]
        )
        spread = squares - (tally.sums[best] - tally.sums[action]) ** 2 / count
        # The second term stands for a rare outcome that the samples so far have missed.
        variance = max(spread, 0.0) / count + 2 * max(squares, 0.0) / count**2
        error = np.sqrt(variance / (count + tally.prior_count))
        if estimate(tally, best) - estimate(tally, action) > _CONFIDENCE * error + 1e-12:
            actions ^= 1 << action
            tally.dropped_behind[action] = estimate(tally, action) - estimate(tally, best)
    return actions


@inlined
def _outcome(search: Struct, before: Struct, after: Struct, seat: int) -> float:
    if not search.for_points:
        return win_chance(search.winning, after, seat)
    lead = 0.0
    for other in range(after.players):
        gained = after.scores[other] - before.scores[other]
        lead += gained if other == seat else -gained / (after.players - 1)
    return lead


@compiled
def look_ahead(
    know: Struct, search: Struct, actions: int, key: int, drop: bool, tally: Struct
) -> int:
    """Add up the moves whose bits are set in a cleared `TALLY`, and return those still in.

    With `drop`, it stops trying moves that are clearly worse. Should no game be found that fits
    the view, nothing is added.
    """
    chain, world, trial = scratch_record(CHAIN), scratch_record(GAME), scratch_record(GAME)
    for sample in range(search.samples):
        sample_key = subkey(key, sample)
        if sample % _SAMPLES_OF_A_CHAIN == 0 and not start_chain(
            know, search.habits, False, sample_key, _TRIES, chain
        ):
            break
        next_game(know, chain, world)
        rest = actions
        while rest:
            action = lowest_bit(rest)
            rest &= rest - 1
            copy_record(trial, world)
            core.apply(trial, action)
            finish_round(trial, know.seat, search.own, search.rivals, subkey(sample_key, -2))
            tally.latest[action] = _outcome(search, know.public, trial.public, know.seat)
        count_sample(tally, actions)
        if drop and (sample + 1) % BLOCK == 0:
            actions = contenders(tally, actions)
            if actions & (actions - 1) == 0:
                break
    return actions

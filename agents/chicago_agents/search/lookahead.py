"""Rolling out each move in sampled games, and dropping those that clearly trail."""

from typing import Any, TypeAlias

import numpy as np

from chicago_agents.base.compiled import POLICY
from chicago_agents.beliefs.filtering import REQUEST
from chicago_agents.search.rollout import ROLLOUT, roll_out
from chicago_env.cards.state import ACTIONS, GAME, Knowledge
from chicago_env.hidden.sampler import CHAIN, next_game, start_chain
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import address_of, call_policy, lowest_bit, scratch_record
from chicago_env.rng import subkey

MAX_SAMPLES = 1_000_000

LOOKAHEAD = np.dtype(
    [
        ("rollout", ROLLOUT),
        ("sampler", POLICY),  # from `sampler_under`, for beliefs under the rivals' policy
        # Without that: the address of the legacy `OPPONENT_MODEL`, or 0 for uniform samples.
        ("opponent_model", "i8"),
        ("as_released", "i8"),  # as in `CHAIN`
        ("samples", "i8"),
    ],
    align=True,
)
Lookahead: TypeAlias = Any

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
Tally: TypeAlias = Any

# Samples between checks, and the standard errors by which a move must trail to be dropped.
BLOCK, _CONFIDENCE = 16, 2.5
_SAMPLES_OF_A_CHAIN, _SAMPLES_OF_A_RUN = 128, 1024
_TRIES = 10


@inlined
def estimate(tally: Tally, action: int) -> float:
    total = tally.sums[action] + tally.prior_count * tally.prior[action]
    return total / (tally.count + tally.prior_count)


@compiled
def count_sample(tally: Tally, actions: int) -> None:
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
def leader(tally: Tally, actions: int) -> int:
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
def contenders(tally: Tally, actions: int) -> int:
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


@compiled
def look_ahead(
    know: Knowledge, search: Lookahead, actions: int, key: int, drop: bool, tally: Tally
) -> int:
    """Add up the moves whose bits are set in a cleared `TALLY`, and return those still in.

    With `drop`, it stops trying moves that are clearly worse. Should no game be found that fits
    the view, nothing is added.
    """
    chain, trial, request = scratch_record(CHAIN), scratch_record(GAME), scratch_record(REQUEST)
    sampler = search.sampler
    worlds = np.empty(min(search.samples, _SAMPLES_OF_A_RUN) if sampler.function else 1, GAME)
    request.games, request.count = address_of(worlds[0]), len(worlds)
    for sample in range(search.samples):
        request.key = sample_key = subkey(key, sample)
        world = worlds[sample % len(worlds)]
        if not sampler.function:
            if sample % _SAMPLES_OF_A_CHAIN == 0 and not start_chain(
                know,
                search.opponent_model,
                False,
                search.as_released != 0,
                sample_key,
                _TRIES,
                chain,
            ):
                break
            next_game(know, chain, world)
        elif sample % len(worlds) == 0 and not call_policy(
            sampler.function, know, sampler.settings, address_of(request)
        ):
            break
        rest = actions
        while rest:
            action = lowest_bit(rest)
            rest &= rest - 1
            rollout_key = subkey(sample_key, -2)
            tally.latest[action] = roll_out(world, action, search.rollout, rollout_key, trial)
        count_sample(tally, actions)
        if drop and (sample + 1) % BLOCK == 0:
            actions = contenders(tally, actions)
            if actions & (actions - 1) == 0:
                break
    return actions

"""From a network's scores to a move, and to the probabilities of that very choice."""

from typing import Any, TypeAlias

import numpy as np

from chicago_agents.base.compiled import ANSWER, POLICY
from chicago_env.cards.state import ACTIONS, Knowledge
from chicago_env.jit import addressable, compiled, inlined
from chicago_env.jit.intrinsics import address_of, call_policy, record_at, scratch_record
from chicago_env.rng import gumbel, subkey

# Logits or values by action, and a bit for each action that may be chosen.
SCORES = np.dtype([("by_action", "f4", ACTIONS), ("candidates", "i8")], align=True)
Scores: TypeAlias = Any
SOFTMAX = np.dtype(
    [
        ("scorer", POLICY),  # its function fills the `SCORES` whose address it is given
        ("temperature", "f8"),
        ("rounds_noise", "i8"),  # to single precision; each kind of model keeps its seeded moves
    ],
    align=True,
)
Softmax: TypeAlias = Any


@inlined
def best_action(by_action: np.ndarray, actions: int) -> int:
    """The best of the actions whose bits are set. The first wins a tie."""
    best = -1
    for action in range(ACTIONS):
        if (actions >> action) & 1 and (best < 0 or by_action[action] > by_action[best]):
            best = action
    return best


@compiled
def sample_action(softmax: Softmax, scores: Scores, key: int) -> int:
    """By the Gumbel-max trick."""
    chosen, highest = best_action(scores.by_action, scores.candidates), -np.inf
    for action in range(ACTIONS if softmax.temperature else 0):
        if (scores.candidates >> action) & 1:
            noisy = scores.by_action[action] + softmax.temperature * gumbel(subkey(key, action))
            noisy = float(np.float32(noisy)) if softmax.rounds_noise else noisy
            if noisy > highest:
                chosen, highest = action, noisy
    return chosen


@addressable
def softmax_policy(know: Knowledge, settings: int, key: int) -> int:
    softmax, scores = record_at(settings, SOFTMAX), scratch_record(SCORES)
    call_policy(softmax.scorer.function, know, softmax.scorer.settings, address_of(scores))
    return sample_action(softmax, scores, key)


@addressable
def softmax_probabilities(know: Knowledge, settings: int, answer: int) -> int:
    softmax, scores = record_at(settings, SOFTMAX), scratch_record(SCORES)
    call_policy(softmax.scorer.function, know, softmax.scorer.settings, address_of(scores))
    best, total = best_action(scores.by_action, scores.candidates), 1.0
    out = record_at(answer, ANSWER).by_action
    for action in range(ACTIONS if softmax.temperature else 0):
        if (scores.candidates >> action) & 1 and action != best:
            behind = float(scores.by_action[action]) - scores.by_action[best]
            out[action] = np.exp(behind / softmax.temperature)
            total += out[action]
    out[best] = 1
    for action in range(ACTIONS):
        out[action] /= total
    return best

"""A logistic model of what five cards achieve in the tricks, fitted to played rounds."""

import numpy as np

from chicago_env.cards.sets import higher_in_suit, suit_of
from chicago_env.cards.state import HAND_SIZE
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import count_bits, lowest_bit

# Each card has two terms: its rank at its place in its suit, and at its place in the hand.
_TERMS = 2 * HAND_SIZE
_WEIGHTS = 13 * (HAND_SIZE * HAND_SIZE + HAND_SIZE)
_EPOCHS = 3


@compiled
def _write_terms(hands: np.ndarray, terms: np.ndarray) -> None:
    for row in range(len(hands)):
        hand = rest = hands[row]
        for slot in range(HAND_SIZE):
            card = lowest_bit(rest)
            rest &= rest - 1
            length, higher = (
                count_bits(hand & suit_of(card)),
                count_bits(hand & higher_in_suit(card)),
            )
            terms[row, slot] = 13 * (HAND_SIZE * length + higher) + (card >> 2)
            terms[row, HAND_SIZE + slot] = 13 * slot + (card >> 2)


def terms_of(hands: np.ndarray) -> np.ndarray:
    terms = np.empty((len(hands), _TERMS), np.int16)  # slow to compile, so it is made here
    _write_terms(hands, terms)
    return terms


@compiled
def _descend(
    terms: np.ndarray, outcomes: np.ndarray, weights: np.ndarray, seen: np.ndarray
) -> None:
    """AdaGrad, whose steps stay large for the rare long suits."""
    for epoch in range(_EPOCHS):
        for row in range(len(terms)):
            logit = 0.0
            for term in range(_TERMS):
                logit += weights[terms[row, term]]
            error = outcomes[row] - 1 / (1 + np.exp(-logit))
            for term in range(_TERMS):
                at = terms[row, term]
                seen[at] += error * error
                weights[at] += 0.4 / 3**epoch * error / np.sqrt(seen[at])


def fitted_chances(played: np.ndarray, outcomes: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """The chance of success for the hands `asked`. Both sets of hands come as `terms_of`."""
    weights = np.zeros(_WEIGHTS)
    _descend(played, np.ascontiguousarray(outcomes), weights, np.ones(_WEIGHTS))
    return 1 / (1 + np.exp(-weights[asked].sum(axis=1)))

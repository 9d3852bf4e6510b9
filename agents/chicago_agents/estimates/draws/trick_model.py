"""A logistic model of what five cards achieve in the tricks, fitted to played rounds."""

import numpy as np

from chicago_env.cards.sets import higher_in_suit, suit_of
from chicago_env.cards.state import HAND_SIZE
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import count_bits, lowest_bit

# Each card has two one-hot features: its rank by its place in its suit, and by that in the hand.
_FEATURES = 2 * HAND_SIZE
_WEIGHTS = 13 * (HAND_SIZE * HAND_SIZE + HAND_SIZE)
_EPOCHS = 3


@compiled
def _write_features(hands: np.ndarray, features: np.ndarray) -> None:
    for row in range(len(hands)):
        hand = rest = hands[row]
        for slot in range(HAND_SIZE):
            card = lowest_bit(rest)
            rest &= rest - 1
            length, higher = (
                count_bits(hand & suit_of(card)),
                count_bits(hand & higher_in_suit(card)),
            )
            features[row, slot] = 13 * (HAND_SIZE * length + higher) + (card >> 2)
            features[row, HAND_SIZE + slot] = 13 * slot + (card >> 2)


def features_of(hands: np.ndarray) -> np.ndarray:
    """For each hand, the indices of its features that are 1."""
    features = np.empty((len(hands), _FEATURES), np.int16)  # Numba is slow to compile `np.empty`
    _write_features(hands, features)
    return features


@compiled
def _descend(
    features: np.ndarray, outcomes: np.ndarray, weights: np.ndarray, seen: np.ndarray
) -> None:
    """AdaGrad, whose steps stay large for the rare long suits."""
    for epoch in range(_EPOCHS):
        for row in range(len(features)):
            logit = 0.0
            for feature in range(_FEATURES):
                logit += weights[features[row, feature]]
            error = outcomes[row] - 1 / (1 + np.exp(-logit))
            for feature in range(_FEATURES):
                at = features[row, feature]
                seen[at] += error * error
                weights[at] += 0.4 / 3**epoch * error / np.sqrt(seen[at])


def fitted_weights(features: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    weights = np.zeros(_WEIGHTS)
    _descend(features, np.ascontiguousarray(outcomes), weights, np.ones(_WEIGHTS))
    return weights


def probabilities(weights: np.ndarray, features: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-weights[features].sum(axis=1)))

"""What a draw from the real stock brings on average, so that its luck can be taken out of a target.

The draw tables' own means will not do. They are over all 47 other cards, so subtracting them would
also take out what the discarded cards and the rivals' hands tell about the draw.
"""

import numpy as np

from chicago_agents.estimates.draws.lookup import Odds
from chicago_agents.features.moves import FROM_TABLES, MOVE_FEATURES, write_hand_features
from chicago_env.cards.sets import random_card
from chicago_env.cards.state import HAND_SIZE, KNOWLEDGE, Knowledge
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import copy_record, count_bits, scratch_record
from chicago_env.rng import subkey

_FEATURES = np.dtype([("values", "f4", MOVE_FEATURES)], align=True)


@compiled
def write_means_over_stock(
    know: Knowledge, odds: Odds, kept: int, stock: int, pile: int, key: int, out: np.ndarray
) -> None:
    """An unbiased estimate of the tables' features, once the `kept` cards are filled up to a hand.

    It deals the whole stock out into such draws, so each card counts once.
    """
    if count_bits(kept | stock) < HAND_SIZE:
        kept, stock = kept | stock, pile
    count = HAND_SIZE - count_bits(kept)
    draws = count_bits(stock) // count if count else 1
    after, features = scratch_record(KNOWLEDGE), scratch_record(_FEATURES).values
    copy_record(after, know)
    for feature in range(FROM_TABLES):
        out[feature] = 0
    for _ in range(draws):
        after.own.hand = kept
        for _ in range(count):
            card = 1 << random_card(stock, subkey(key, count_bits(stock)))
            after.own.hand, stock = after.own.hand | card, stock ^ card
        write_hand_features(after, odds, features)
        for feature in range(FROM_TABLES):
            out[feature] += features[feature] / draws

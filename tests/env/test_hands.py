import random

import numba
import numpy as np
import pytest
import treys

from chicago_env import hand_category, hand_strength
from chicago_env.cards.hands import CATEGORIES, strength
from chicago_env.cards.notation import CARDS, names_of

KNOWN_COUNTS = {
    "high_card": 1_302_540,
    "pair": 1_098_240,
    "two_pair": 123_552,
    "three_of_a_kind": 54_912,
    "straight": 10_200,
    "flush": 5_108,
    "full_house": 3_744,
    "four_of_a_kind": 624,
    "straight_flush": 36,
    "royal_flush": 4,
}


@numba.njit
def _rank_every_hand(hands, values):
    hand = 31
    for index in range(len(hands)):
        hands[index], values[index] = hand, strength(hand)
        carried = hand + (hand & -hand)  # the next number with five bits set
        hand = carried | ((carried ^ hand) >> 2) // (hand & -hand)


@pytest.fixture(scope="module")
def every_hand():
    hands, values = np.empty((2, 2_598_960), np.int64)
    _rank_every_hand(hands, values)
    assert hands[-1] == 31 << 47
    return hands, values


def test_each_category_has_its_known_count(every_hand):
    counts = np.bincount(every_hand[1] >> 26).tolist()
    assert dict(zip(CATEGORIES, counts, strict=True)) == KNOWN_COUNTS


def test_there_are_7462_values_in_the_order_that_treys_gives(every_hand):
    hands, values = every_hand
    distinct, first = np.unique(values, return_index=True)
    assert len(distinct) == 7462
    evaluator = treys.Evaluator()
    for index in [*first, *random.Random(0).sample(range(len(hands)), 10_000)]:
        cards = names_of(hands[index])
        theirs = evaluator.evaluate([treys.Card.new(card) for card in cards], [])
        assert 7462 - np.searchsorted(distinct, hand_strength(cards)) == theirs, cards


@pytest.mark.parametrize(
    "cards",
    [
        "Td Th As 2c 3c",
        "10D,10h, aS ,2c;3C",
        "T♦ T♥️ A♠ 2♣ 3♧",
        "\ufeff3c 2c As Th Td\r\n",
        ["10d", "th", "AS", "2c", "3c"],
        np.array(["Td", "Th", "As", "2c", "3c"]),
    ],
)
def test_cards_are_read_as_people_type_them(cards):
    assert hand_category(cards) == "pair"
    assert hand_strength(cards) == hand_strength("Td Th As 2c 3c")


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        (CARDS[:4], "five cards, not 4"),
        (CARDS[:6], "five cards, not 6"),
        ("As as 2c 3c 4c", "As is repeated"),
        ("1s 2c 3c 4c 5c", "unknown card '1s'"),
        ([1, 2, 3, 4, 5], "must be text"),
        (None, "must be text"),
    ],
)
def test_bad_hands_are_refused(cards, message):
    with pytest.raises(ValueError, match=message):
        hand_strength(cards)

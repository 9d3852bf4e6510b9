import random
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest

from chicago_agents import draw_odds
from chicago_env import hand_category
from chicago_env.cards.notation import CARDS


def test_known_values():
    assert draw_odds("As Ks 7s 2s 9d")["discard 9d"]["flush"] == Fraction(9, 47)
    assert draw_odds("5c 6d 7h 8s Kd")["discard Kd"]["straight"] == Fraction(8, 47)
    assert draw_odds("5c 6d 7h 9s Kd")["discard Kd"]["straight"] == Fraction(4, 47)
    assert draw_odds("As Ks Qs Js 2d")["discard 2d"]["royal_flush"] == Fraction(1, 47)
    assert draw_odds("7c 7h 2s 9d Kc")["discard 2s 9d Kc"]["four_of_a_kind"] == Fraction(45, 16215)


def test_cards_that_are_gone_do_not_come():
    assert draw_odds("As Ks 7s 2s 9d", gone="3s 4s 5h")["discard 9d"]["flush"] == Fraction(7, 44)


@pytest.mark.parametrize("seed", range(8))
def test_all_discards_agree_with_brute_force(seed):
    # Two suits or a few ranks make flushes and sets common enough to be checked.
    few = [c for c in CARDS if c[1] in "hs"] if seed % 2 else [c for c in CARDS if c[0] in "A2345"]
    cards = random.Random(seed).sample(few, 17)
    hand, pool = cards[:5], cards[5:]
    odds = draw_odds(hand, gone=set(CARDS) - set(cards))
    assert len(odds) == 32
    for move, chances in odds.items():
        kept = [card for card in hand if card not in move.split()]
        counts = Counter(hand_category([*kept, *new]) for new in combinations(pool, 5 - len(kept)))
        expected = {name: Fraction(count, counts.total()) for name, count in counts.items()}
        assert {name: chance for name, chance in chances.items() if chance} == expected


@pytest.mark.parametrize(
    ("hand", "gone", "message"),
    [
        ("As Ks", "", "five cards"),
        ("As Ks 7s 2s 9d", "9d", "9d is both"),
        (CARDS[:5], CARDS[5:49], "only 3 cards"),
    ],
)
def test_bad_questions(hand, gone, message):
    with pytest.raises(ValueError, match=message):
        draw_odds(hand, gone)

"""Each trick on the bits of a word, beside a plain statement of what it computes."""

import itertools
import random

import pytest

from chicago_env.cards import observation
from chicago_env.cards import seat_words as words

# Low to high, so that the wheel, whose ace is rank -1, comes first.
STRAIGHTS = {top: {rank % 13 for rank in range(top - 4, top + 1)} for top in range(3, 13)}


def word(values, width=8):
    return sum(int(value) << width * place for place, value in enumerate(values))


def some_seats():
    rng = random.Random(0)
    return [[rng.choice([0, 1, 52, rng.randrange(53)]) for _ in range(4)] for _ in range(200)]


def test_the_words_with_a_byte_for_each_seat():
    for seats, others in itertools.pairwise(some_seats()):
        packed = word(seats)
        assert words.ranks_of_cards(packed) == word(c and (c - 1) // 4 + 1 for c in seats)
        latest = [new or old for old, new in zip(seats, others, strict=True)]
        assert words.overlaid(packed, word(others)) == word(latest)
        for least in (0, 1, seats[0], seats[0] + 1):
            assert words.reaching(packed, least) == word(value >= least for value in seats)
        for seat in range(4):
            assert words.without_seat(packed, seat) == word([*seats[:seat], 0, *seats[seat + 1 :]])
            assert words.ones_for_first(seat + 1) == word([1] * (seat + 1))
            for players in range(seat + 1, 5):
                expected = word(seats[seat:players] + seats[:seat])
                assert words.turned(packed, seat, players) == expected


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_the_straights_that_a_hand_is_near(size):
    for ranks in map(set, itertools.combinations(range(13), size)):
        held = word((rank in ranks for rank in range(13)), 4)
        sums = (len(ranks & set(range(rank - 4, rank + 1))) for rank in range(13))
        assert observation._sums_of_five(held) % 2**52 == word(sums, 4)
        near = [top for top, straight in STRAIGHTS.items() if len(straight & ranks) >= 4]
        tops = observation._near_straights(sum(1 << 4 * rank + rank % 4 for rank in ranks))
        assert tops == word((rank in near for rank in range(13)), 4)
        through = (sum(rank in STRAIGHTS[top] for top in near) for rank in range(13))
        assert observation._straights_through(tops) == word(through, 4)

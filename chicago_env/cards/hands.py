"""The ranking of poker hands."""

from collections.abc import Iterable

from chicago_env.cards.notation import mask_of, parse_cards
from chicago_env.cards.sets import CLUBS, pack_ranks, rank_counts, suit_of
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import count_bits, lowest_bit

CATEGORIES = (
    "high_card",
    "pair",
    "two_pair",
    "three_of_a_kind",
    "straight",
    "flush",
    "full_house",
    "four_of_a_kind",
    "straight_flush",
    "royal_flush",
)
HIGH_CARD, PAIR, TWO_PAIR, THREE_OF_A_KIND, STRAIGHT = range(5)
FLUSH, FULL_HOUSE, FOUR_OF_A_KIND, STRAIGHT_FLUSH, ROYAL_FLUSH = range(5, 10)

_WHEEL = 0b1_0000_0000_1111
_BROADWAY = 0b1_1111_0000_0000


@compiled
def strength(hand: int) -> int:
    """The category, then 13 bits for the ranks that make it, then 13 bits for the kickers."""
    counts = rank_counts(hand)
    singles = pack_ranks(counts & ~(counts >> 1) & CLUBS)
    pairs = pack_ranks(~counts & (counts >> 1) & CLUBS)
    if counts & (4 * CLUBS):
        return FOUR_OF_A_KIND << 26 | pack_ranks((counts >> 2) & CLUBS) << 13 | singles
    triple = counts & (counts >> 1) & CLUBS
    if triple:
        category = FULL_HOUSE if pairs else THREE_OF_A_KIND
        return category << 26 | pack_ranks(triple) << 13 | pairs | singles

    # Both need five cards of five ranks. A branch on that could not be predicted.
    five = count_bits(singles) == 5
    flush = five & (hand & ~suit_of(lowest_bit(hand)) == 0)
    if five & ((singles == _WHEEL) | (singles == 31 * (singles & -singles))):
        category = STRAIGHT
        if flush:
            category = ROYAL_FLUSH if singles == _BROADWAY else STRAIGHT_FLUSH
        return category << 26 | (0 if singles == _WHEEL else singles)
    return (FLUSH if flush else count_bits(pairs)) << 26 | pairs << 13 | singles


@inlined
def category_of(hand_strength: int) -> int:
    return hand_strength >> 26


@inlined
def matched_cards(cards: int) -> int:
    """The cards that share their rank with another."""
    counts = rank_counts(cards)
    return cards & 15 * ((counts >> 1 | counts >> 2) & CLUBS)


@inlined
def combination(hand: int, category: int) -> int:
    """The cards that make the hand's category, which leaves out its kickers."""
    return hand if category >= STRAIGHT and category != FOUR_OF_A_KIND else matched_cards(hand)


def category_name(cards: Iterable[str]) -> str:
    """For a hand of any size."""
    return CATEGORIES[category_of(strength(mask_of(parse_cards(cards))))]


def parse_hand(cards: str | Iterable[str]) -> int:
    numbers = parse_cards(cards)
    if len(numbers) != 5:
        raise ValueError(f"a hand has five cards, not {len(numbers)}")
    return mask_of(numbers)


def hand_strength(cards: str | Iterable[str]) -> int:
    """Return an integer for five cards that is greater for the better hand, and equal for a tie.

    Hands rank as in poker, down to the last kicker, and no suit outranks another.

    ```python
    from chicago_env import hand_strength

    assert hand_strength("8s 8d Kh Js 3c") > hand_strength("8c 8h Kd Jd 2h")
    ```
    """
    return strength(parse_hand(cards))


def hand_category(cards: str | Iterable[str]) -> str:
    """Return the name of the poker hand that five cards make.

    From the lowest up, the names are `high_card`, `pair`, `two_pair`, `three_of_a_kind`,
    `straight`, `flush`, `full_house`, `four_of_a_kind`, `straight_flush` and `royal_flush`.

    ```python
    from chicago_env import hand_category

    assert hand_category("As 2d 3c 4c 5h") == "straight"
    ```
    """
    return CATEGORIES[category_of(hand_strength(cards))]

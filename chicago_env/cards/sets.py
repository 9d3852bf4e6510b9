"""Compiled operations on sets of cards, held as 52-bit masks with four bits to a rank."""

import numpy as np

from chicago_env.cards.state import HAND_SIZE
from chicago_env.jit import inlined
from chicago_env.jit.intrinsics import (
    FAST_BIT_MOVES,
    count_bits,
    deposit_bits,
    extract_bits,
    lowest_bit,
)
from chicago_env.rng import below

DECK = 2**52 - 1
CLUBS = 0x1111111111111
JACK, QUEEN, KING, ACE = 9, 10, 11, 12

_ALL_SLOTS = 2**HAND_SIZE - 1
_EVERY_BYTE = 0x01010101010101
_BITS_OF_BYTE = np.array(
    [sorted(range(8), key=lambda bit: not byte >> bit & 1) for byte in range(256)], np.int8
).ravel()


@inlined
def suit_of(card: int) -> int:
    """All thirteen cards of this card's suit."""
    return CLUBS << (card & 3)


@inlined
def rank_of(card: int) -> int:
    """All four cards of this card's rank."""
    return 15 << (card & ~3)


@inlined
def higher_in_suit(card: int) -> int:
    return (CLUBS << (card + 4)) & DECK


@inlined
def rank_counts(cards: int) -> int:
    """Each rank's four bits replaced by how many of them are set."""
    halves = cards - ((cards >> 1) & (5 * CLUBS))
    return (halves & (3 * CLUBS)) + ((halves >> 2) & (3 * CLUBS))


@inlined
def pack_ranks(clubs: int) -> int:
    """A set of clubs as 13 adjacent bits, the deuce lowest."""
    if FAST_BIT_MOVES:
        return extract_bits(clubs, CLUBS)
    clubs = (clubs | clubs >> 3) & 0x03030303030303
    clubs = (clubs | clubs >> 6) & 0x0F000F000F000F
    clubs = (clubs | clubs >> 12) & 0x0000FF000000FF
    return (clubs | clubs >> 24) & 0x1FFF


@inlined
def ranks_held(cards: int) -> int:
    """The club of each rank that is present."""
    return (cards | cards >> 1 | cards >> 2 | cards >> 3) & CLUBS


@inlined
def ranks_in(cards: int) -> int:
    """The ranks present, as 13 adjacent bits."""
    return pack_ranks(ranks_held(cards))


@inlined
def nth_card(cards: int, index: int) -> int:
    """The card with `index` lower ones in the set. It has no branches: dealing depends on it."""
    if FAST_BIT_MOVES:
        return lowest_bit(deposit_bits(1 << index, cards))
    counts = rank_counts(cards)
    running = ((counts + (counts >> 4)) & (15 * _EVERY_BYTE)) * _EVERY_BYTE
    passed = ((index | 128) * _EVERY_BYTE - running) & (128 * _EVERY_BYTE)
    shift = 8 * count_bits(passed)
    index -= ((running << 8) >> shift) & 255
    return shift + _BITS_OF_BYTE[8 * ((cards >> shift) & 255) + (index & 7)]


@inlined
def random_card(cards: int, key: int) -> int:
    return nth_card(cards, below(key, count_bits(cards)))


@inlined
def cards_in_slots(hand: int, slots: int) -> int:
    """The cards of a hand that the bits of `slots` pick, its lowest card being slot 0."""
    if FAST_BIT_MOVES:
        return deposit_bits(slots & _ALL_SLOTS, hand)
    chosen = 0
    for slot in range(HAND_SIZE):
        lowest = hand & -hand
        chosen |= lowest & -((slots >> slot) & 1)
        hand ^= lowest
    return chosen


@inlined
def slots_of_cards(hand: int, cards: int) -> int:
    """The inverse of `cards_in_slots`."""
    if FAST_BIT_MOVES:
        return extract_bits(cards, hand) & _ALL_SLOTS
    slots = 0
    for slot in range(HAND_SIZE):
        lowest = hand & -hand
        slots |= ((lowest & cards) != 0) << slot
        hand ^= lowest
    return slots

"""Cards as text. A card's number is 4 * rank + suit, and a set of cards is a 52-bit mask."""

import functools
import re
from collections.abc import Iterable

RANKS = "23456789TJQKA"
SUITS = "cdhs"
SUIT_NAMES = ("club", "diamond", "heart", "spade")
SUIT_SYMBOLS = "♣♦♥♠"
CARDS = tuple(rank + suit for rank in RANKS for suit in SUITS)
CARD_NUMBERS = {card: number for number, card in enumerate(CARDS)}

# Phones follow a suit symbol with a variation selector, and editors start files with a BOM.
_PLAIN = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤,;", SUITS * 2 + "  ", "\ufe0e\ufe0f\ufeff")
_CARD = re.compile(r"[2-9tjqka][cdhs]")


def words_of(text: str) -> list[str]:
    """Typed text as words, with commas dropped and suit symbols turned to letters."""
    return text.translate(_PLAIN).split()


def parse_cards(cards: str | Iterable[str]) -> list[int]:
    """Card numbers, in the order given, from one string or several. Repeats are refused."""
    if not isinstance(cards, Iterable):
        raise ValueError(f"cards must be text such as 'As Td', or a list of such, not {cards!r}")
    numbers: list[int] = []
    for text in [cards] if isinstance(cards, str) else cards:
        if not isinstance(text, str):
            raise ValueError(f"a card must be text such as 'As', not {text!r}")
        for word in words_of(text):
            for number in _parse_word(word):
                if number in numbers:
                    raise ValueError(f"{CARDS[number]} is repeated; the deck has each card once")
                numbers.append(number)
    return numbers


def _parse_word(word: str) -> list[int]:
    plain = word.lower().replace("10", "t")
    found = _CARD.findall(plain)
    if "".join(found) != plain:
        raise ValueError(
            f"unknown card {word!r}; write the rank (2-9, T, J, Q, K, A), "
            "then the suit (c, d, h, s), as in 'Td'"
        )
    return [CARD_NUMBERS[card.capitalize()] for card in found]


def mask_of(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in numbers)


@functools.lru_cache(maxsize=8192)  # views of one round name the same few sets again and again
def names_of(mask: int) -> tuple[str, ...]:
    """The cards of a mask, from low to high."""
    names = []
    mask = int(mask)
    while mask:
        lowest = mask & -mask
        names.append(CARDS[lowest.bit_length() - 1])
        mask ^= lowest
    return tuple(names)

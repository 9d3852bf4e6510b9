"""The record of an outline, and the random choices that fill it in."""

from typing import Any, TypeAlias

import numpy as np

from chicago_env.cards.sets import DECK, random_card
from chicago_env.cards.state import HAND_SIZE, KNOWLEDGE, MAX_DRAWS, MAX_PLAYERS
from chicago_env.jit import compiled, inlined
from chicago_env.rng import below, subkey
from chicago_lab.analysis.facts import Question

# How far a guess may go. LIKELY leaves the scorers to the cards. ORDINARY is any round without an
# event that the asker would surely have told of. UNTOLD_SHOW lets a rival break up an announced
# hand, and ANY adds exact ties and a strong hand that the asker has since broken up.
LIKELY, ORDINARY, UNTOLD_SHOW, ANY = range(4)

OUTLINE = np.dtype(
    [
        ("know", KNOWLEDGE),
        ("key", "i8"),
        ("reach", "i8"),  # from LIKELY to ANY
        ("fewest", "i8"),  # with `most`, the range of the numbers drawn that are guessed
        ("most", "i8"),
        ("gains", "i8", MAX_PLAYERS),  # this round's points so far
        # The asker's hand after the deal and after each draw, and the cards that went, in order.
        ("hands", "i8", 1 + MAX_DRAWS),
        ("gone", "i8", MAX_DRAWS * HAND_SIZE),
    ],
    align=True,
)
Outline: TypeAlias = Any


@inlined
def next_key(outline: Outline) -> int:
    outline.key = subkey(outline.key, 0)
    return outline.key


@inlined
def roll(outline: Outline, sides: int) -> int:
    return below(next_key(outline), sides)


@inlined
def coin(outline: Outline) -> bool:
    return roll(outline, 2) == 1


@inlined
def any_count(outline: Outline) -> int:
    return outline.fewest + roll(outline, 1 + outline.most - outline.fewest)


@compiled
def unnamed_card(question: Question, preferred: int, outline: Outline) -> int:
    """A card that neither the asker nor the outline has yet put anywhere."""
    know, named = outline.know, question.hand | question.seen
    for index in range(question.discard_count):
        named |= 1 << question.discards[index]
    for draw in range(MAX_DRAWS):
        named |= know.own.discards[draw]
    free = DECK & ~named if DECK & ~named else DECK
    return random_card(free & preferred if free & preferred else free, next_key(outline))

"""Moves as text: naming an action, reading a typed move, and saying why one is refused."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeAlias

from chicago_env.cards.notation import CARDS, SUIT_NAMES, SUITS, parse_cards, words_of
from chicago_env.cards.state import ACTIONS, KEEP, PASS, PLAY

# A `View`, whose own module builds on this one.
AnyView: TypeAlias = Any

# By phase, the moves of its two actions.
ANSWERS = {"call": ("pass", "chicago"), "open": ("take", "refuse"), "choice": ("score", "reset")}
_EXPECTED = {
    "discard": "it is time to draw: 'keep', or 'discard' and the cards",
    "call": "it is time to call: 'chicago' or 'pass'",
    "trick": "it is time to play a card",
    "open": "the rule open_card offers a card face up: 'take' or 'refuse'",
    "choice": "the rule four_of_a_kind offers a choice: 'score' or 'reset'",
}


def move_name(hand: Sequence[str], action: int, phase: str = "call") -> str:
    """The move that an action stands for with this sorted hand, whose slots it must fit."""
    if action >= PASS:
        return ANSWERS.get(phase, ANSWERS["call"])[action - PASS]
    if action >= PLAY:
        return f"play {hand[action - PLAY]}"
    cards = [card for slot, card in enumerate(hand) if action >> slot & 1]
    return " ".join(["discard", *cards]) if cards else "keep"


def named_moves(hand: Sequence[str], legal: int, phase: str) -> dict[str, int]:
    """The name of each action that has its bit set in `legal`."""
    if legal >> KEEP & 1:  # every discard is legal: build their names card by card
        names = ["discard"]
        for card in hand:
            names += [f"{name} {card}" for name in names]
        return dict(zip(["keep", *names[1:]], range(PLAY), strict=False))
    actions = (action for action in range(PLAY, ACTIONS) if legal >> action & 1)
    return {move_name(hand, action, phase): action for action in actions}


def unboxed(move: Any) -> Any:
    """The number inside an array or a tensor of one item; anything else as it is."""
    return move.item() if hasattr(move, "item") and math.prod(move.shape) == 1 else move


def legal_action(view: AnyView, move: Any) -> int:
    """The action number of a legal move, given as text or a number; else `ValueError` says why."""
    move = unboxed(move)
    if isinstance(move, bool) or not isinstance(move, str | Integral):
        raise ValueError(f"illegal move {move!r}: give an action number or a move such as 'keep'")
    try:
        if not view.moves:
            raise ValueError("the game is over" if view.finished else "it is not this seat's turn")
        if isinstance(move, str):
            action = view.moves[move] if move in view.moves else _parse(view, move)
        else:
            action = int(move)
        if action not in view.moves.values():
            raise ValueError(_objection(view, action))
    except ValueError as reason:
        raise ValueError(f"illegal {_described(view, move)}: {reason}") from None
    return action


def _parse(view: AnyView, text: str) -> int:
    verb, *rest = words_of(text.lower()) or [""]
    if verb in view.moves and not rest:
        return view.moves[verb]
    if verb not in ("discard", "play"):
        raise ValueError(_EXPECTED[view.phase])
    if view.phase != ("discard" if verb == "discard" else "trick"):
        raise ValueError(_EXPECTED[view.phase])
    cards = [CARDS[number] for number in parse_cards(rest)]
    for card in cards:
        if card not in view.hand:
            raise ValueError(f"you do not hold {card}; your hand is {' '.join(view.hand)}")
    if verb == "discard":
        if not cards:
            raise ValueError("name the cards to discard, or say 'keep'")
        return sum(1 << view.hand.index(card) for card in cards)
    if len(cards) != 1:
        raise ValueError("play exactly one card")
    return PLAY + view.hand.index(cards[0])


def _fits(view: AnyView, action: int) -> bool:
    """Whether the slots that an action names all hold cards."""
    if PLAY <= action < PASS:
        return action - PLAY < len(view.hand)
    return PASS <= action < ACTIONS or 0 <= action < 1 << len(view.hand)


def _described(view: AnyView, move: str | Integral) -> str:
    if isinstance(move, str):
        return f"move {move!r}"
    action = int(move)
    name = f" ({move_name(view.hand, action, view.phase)})" if _fits(view, action) else ""
    return f"action {action}{name}"


def _objection(view: AnyView, action: int) -> str:
    if not 0 <= action < ACTIONS:
        return f"actions run from 0 to {ACTIONS - 1}"
    if view.phase == "discard" and action < PLAY:
        return f"the hand has only {len(view.hand)} slots"
    if view.phase != "trick" or not PLAY <= action < PASS:
        return _EXPECTED[view.phase]
    if not _fits(view, action):
        return f"slot {action - PLAY} of the hand is empty"
    led = view.trick[0][1][1]
    return f"you hold a {SUIT_NAMES[SUITS.index(led)]} and must follow suit"

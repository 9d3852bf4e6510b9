"""What the page asks of the person: every legal move, with the words for its button."""

from typing import Any

from chicago_env.cards.notation import CARD_NUMBERS, SUIT_NAMES, SUITS
from chicago_env.cards.view import View
from chicago_env.cards.wording import all_of, holding, two_way_question
from chicago_env.events import counted
from chicago_lab.web.steps import pieces

DEAL = "deal"

# The label and the key of each move that names no card. Enter makes the move that has no key.
_BUTTONS = {
    "pass": ("Pass", None),
    "chicago": ("Call Chicago", "c"),
    "take": ("Take it", "t"),
    "refuse": ("Refuse it", "r"),
    "score": ("Score it", "s"),
    "reset": ("Reset them", "r"),
    DEAL: ("Next round", None),
}


def question(view: View) -> dict[str, Any] | None:
    """`None` unless the game waits for this seat."""
    if view.finished or view.turn not in (None, view.seat):
        return None
    return {
        "phase": view.phase,
        "prompt": pieces(_prompt(view)),
        "holding": None if view.phase == "choice" else holding(view),
        "moves": [_offer(move, view) for move in view.moves or [DEAL]],
    }


def _offer(move: str, view: View) -> dict[str, Any]:
    cards = [word for word in move.split() if word in CARD_NUMBERS]
    if move in _BUTTONS:
        label, key = _BUTTONS[move]
    elif view.phase == "trick":
        label, key = f"Play {cards[0]}", None
    elif cards:
        label, key = f"Discard {counted(len(cards), 'card')}", None
    else:
        label, key = f"Keep {all_of(len(view.hand))}", None
    return {"move": move, "cards": cards, "label": pieces(label), "key": key}


def _prompt(view: View) -> str:
    rules = view.rules
    match view.phase:
        case "discard" if view.draw < rules.draws:
            return "Pick any cards to discard. After this draw, the best poker hand scores."
        case "discard":
            return "Pick any cards to discard. This is the last draw before the tricks."
        case "call" | "open" | "choice":
            return two_way_question(view)
        case "trick":
            return f"{_duty(view)} {_aim(view)}"
    return "The round is over."


def _duty(view: View) -> str:
    if not view.trick:
        return "Your lead: play any card."
    suit = view.trick[0][1][1]
    name = SUIT_NAMES[SUITS.index(suit)]
    if all(move.endswith(suit) for move in view.moves):
        return f"Follow suit with a {name}."
    return f"You have no {name}s, so play any card."


def _aim(view: View) -> str:
    if view.caller == view.seat:
        return "You must take every trick."
    if view.caller is not None:
        return "One trick breaks the Chicago."
    return (
        "This is the trick that scores." if len(view.hand) == 1 else "Only the last trick scores."
    )

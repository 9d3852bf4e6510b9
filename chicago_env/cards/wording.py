"""A position and its moves in plain words, for `View.text`, the terminal and the pages alike."""

from chicago_env.cards.hands import CATEGORIES, category_name
from chicago_env.cards.moves import AnyView
from chicago_env.cards.rules import Rules
from chicago_env.events import category_phrase, counted

NUMBERS = ("no", "one", "two", "three", "four", "five")


def all_of(count: int) -> str:
    """`both` or `all five`."""
    return "both" if count == 2 else f"all {NUMBERS[count]}"


def move_phrase(move: str, rules: Rules) -> str:
    """A move as it follows "would", with its cards left in notation."""
    return {
        "keep": f"keep {all_of(rules.hand_size)}",
        "chicago": "call Chicago",
        "take": "take the card",
        "refuse": "refuse the card",
        "score": "score the hand",
        "reset": "reset the rivals' scores",
    }.get(move, move)


def holding(view: AnyView) -> str | None:
    """`a pair` or `nothing`, while the seat has a whole hand."""
    whole = len(view.hand) == view.rules.hand_size and view.phase != "over"
    return category_phrase(category_name(view.hand)) if whole else None


def two_way_question(view: AnyView) -> str:
    """What is asked in the phases `call`, `open` and `choice`, with cards left in notation."""
    rules = view.rules
    if view.phase == "open":
        return f"Take {view.opened[-1][2]} as your new card, or refuse it for one face down?"
    if view.phase == "choice":
        points = rules.hand_points[CATEGORIES.index("four_of_a_kind") - 1]
        return f"Four of a kind! Score {points}, or reset every rival's score to 0?"
    tricks, stake = all_of(rules.hand_size), rules.chicago_points
    return f"Call Chicago? Take {tricks} tricks to win {stake}, or else lose {stake}."


def goal(rules: Rules) -> str:
    if rules.rounds is None:
        return f"Playing to {rules.target}"
    return f"Playing {counted(rules.rounds, 'round')} for points"


def going_on(view: AnyView) -> str:
    """Where the round stands, as in `draw 2 of 3`."""
    return {
        "discard": f"draw {view.draw} of {view.rules.draws}",
        "call": "any call of Chicago?",
        "trick": f"trick {len(view.plays) // len(view.scores) + 1} of {view.rules.hand_size}",
        "open": f"draw {view.draw} of {view.rules.draws}, take the open card?",
        "choice": "four of a kind, score or reset?",
        "over": "the game stops with no winner" if view.finished else "the round is over",
    }[view.phase]

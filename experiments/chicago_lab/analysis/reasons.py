"""Why the best move is best, where another would look more natural."""

from collections.abc import Mapping

import numpy as np

from chicago_env.cards.hands import CATEGORIES, category_name, combination
from chicago_env.cards.notation import mask_of, parse_cards
from chicago_env.cards.sets import slots_of_cards
from chicago_env.cards.view import View

_LEAST_GAP = 0.05
# By field of an outcome: its words, and whether the seat that asks wants it.
_EVENTS = {
    "wins": ("you win the game in this round", True),
    "loses": ("a rival wins the game in this round", False),
    "barred": ("you are barred from drawing in the next round", False),
    "call_failed": ("the call fails", None),
    "last_trick": ("you score the last trick", True),
    "final_hand": ("you score the final hand", True),
}


def keeping_discards(view: View) -> list[int]:
    """Those that leave the hand's combination whole."""
    hand = mask_of(parse_cards(view.hand))
    made = slots_of_cards(hand, combination(hand, CATEGORIES.index(category_name(view.hand))))
    return [action for action in view.moves.values() if not action & made]


def _natural(view: View, outcomes: Mapping[str, np.ndarray]) -> tuple[list[str], str]:
    """The moves that a beginner would look at, and what any other seems to do."""
    moves = list(view.moves)
    if view.phase == "call":
        if outcomes["chicago"]["call_made"].mean() < 0.5:
            return ["pass"], "The call will probably fail, which ends the round at once"
        return ["chicago"], "The call would more likely be made than not"
    if view.phase == "discard":
        natural = [moves[action] for action in keeping_discards(view)]
        return natural, f"It breaks up your {category_name(view.hand).replace('_', ' ')}"
    if view.phase == "trick" and view.trick:
        led = view.trick[0][1][1]
        top = max(parse_cards(card for _, card in view.trick if card[1] == led))
        natural = [move for move in moves if move[-1] == led and parse_cards(move[-2:])[0] > top]
        return natural or moves, "It lets a trick go that you could take"
    return moves, ""


def reason(view: View, ranked: list[str], outcomes: Mapping[str, np.ndarray]) -> str | None:
    """`outcomes` has each move's play-outs."""
    natural, surprise = _natural(view, outcomes)
    if (best := ranked[0]) in natural:
        return None
    other = next(move for move in ranked if move in natural)
    found = []
    for event, (words, wanted) in _EVENTS.items():
        with_it, without = (outcomes[move][event].mean() for move in (best, other))
        shares = zip((with_it, without), (best, other), strict=True)
        error = sum(share * (1 - share) / len(outcomes[move]) for share, move in shares) ** 0.5
        wanted = view.caller not in (None, view.seat) if wanted is None else wanted
        if (with_it - without) * (1 if wanted else -1) >= max(_LEAST_GAP, 3 * error):
            found.append(f"{words} {with_it:.0%} of the time, against {without:.0%}")
    if not found:
        return f"{surprise}. No one outcome explains its lead over '{other}'."
    return f"{surprise}. But compared with '{other}', {'; and '.join(found[:2])}."

"""Why one move is better than another, from what is measured to differ after them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from chicago_agents.estimates.draws.exact import draw_odds
from chicago_env.cards.hands import CATEGORIES, category_name, combination, hand_strength
from chicago_env.cards.notation import (
    CARD_NUMBERS,
    SUIT_NAMES,
    SUITS,
    mask_of,
    names_of,
    parse_cards,
)
from chicago_env.cards.rules import has_full_size
from chicago_env.cards.sets import slots_of_cards, suit_of
from chicago_env.cards.view import View
from chicago_env.cards.wording import all_of, move_phrase
from chicago_env.events import category_phrase, sentence

# A difference is told if it is this large, and so many standard errors.
_LEAST_GAP, _ERRORS = 0.05, 3
_LEAST_GAP_IN_ODDS, _LEAST_GAP_IN_BELIEFS = 0.02, 0.2
_MOST_EVENTS = 2
# By field of an outcome: its words, and whether the seat that asks wants it.
_EVENTS = {
    "wins": ("you win the game in this round", True),
    "loses": ("a rival wins the game in this round", False),
    "barred": ("you are barred from drawing in the next round", False),
    "own_call_made": ("you call Chicago and take every trick", True),
    "rivals_call_made": ("a rival calls Chicago and takes every trick", False),
    "last_trick": ("you score the last trick", True),
    "first_hand": ("your hand scores after the first draw", True),
    "second_hand": ("your hand scores after the second draw", True),
    "final_hand": ("you score the final hand", True),
}

Outcomes = Mapping[str, np.ndarray]  # each move's play-outs
Difference = tuple[str, str, str]  # what is measured, and its figure after each move


def keeping_discards(view: View) -> list[int]:
    """Those that leave the hand's combination whole."""
    hand = mask_of(parse_cards(view.hand))
    made = slots_of_cards(hand, combination(hand, CATEGORIES.index(category_name(view.hand))))
    return [action for action in view.moves.values() if not action & made]


def natural_moves(view: View) -> list[str]:
    """Those that a beginner would look at: they keep a made hand, or take the trick."""
    moves = list(view.moves)
    if view.phase == "discard":
        return [moves[action] for action in keeping_discards(view)]
    if view.phase == "trick" and view.trick:
        led = view.trick[0][1][1]
        top = max(parse_cards(card for _, card in view.trick if card[1] == led))
        return [m for m in moves if m[-1] == led and CARD_NUMBERS[m[-2:]] > top] or moves
    return moves


def surprise(view: View, best: str, outcomes: Outcomes) -> str | None:
    """What looks wrong about the best move, if anything does."""
    if view.phase == "call":
        likely = outcomes["chicago"]["own_call_made"].mean() >= 0.5
        if likely == (best == "chicago"):
            return None
        if likely:
            return "The call would more likely be made than not."
        return "The call will probably fail, which ends the round at once."
    if best in natural_moves(view):
        return None
    if view.phase == "discard":
        return f"It breaks up your {category_name(view.hand).replace('_', ' ')}."
    return "It lets a trick go that you could take."


def reasons(
    view: View, better: str, worse: str, games: np.ndarray, outcomes: Outcomes, gone: Sequence[str]
) -> list[str]:
    """One sentence or more. `games` fit the view, and the cards that are `gone` cannot be drawn."""
    one, other = (f"if you {move_phrase(move, view.rules)}" for move in (better, worse))
    gains = [*_odds(view, better, worse, gone), *_events(view, outcomes[better], outcomes[worse])]
    gains = gains or [*_points(view, outcomes[better], outcomes[worse])]
    told = [f"{what} {more} {one}, against {less} {other}" for what, more, less in gains[:1]]
    told += [f"{what} {more}, against {less}" for what, more, less in gains[1 : _MOST_EVENTS + 1]]
    if view.phase == "call":
        made, tricks = outcomes["chicago"]["own_call_made"].mean(), all_of(view.rules.hand_size)
        told.insert(0, f"a call takes {tricks} tricks {_often(made)}")
    told = told or ["no one outcome of this round explains the difference"]
    return [sentence(phrase) for phrase in (*told, *_beliefs(view, better, worse, games))]


def _percent(share: float) -> str:
    """Never rounded to a certainty."""
    rounded = f"{share:.0%}"
    if 1e-9 < share < 1 - 1e-9:
        return {"0%": "under 1%", "100%": "over 99%"}.get(rounded, rounded)
    return rounded


def _often(share: float) -> str:
    return f"{_percent(share)} of the time"


def _odds(view: View, better: str, worse: str, gone: Sequence[str]) -> Iterator[Difference]:
    """The hand whose exact odds differ most."""
    if view.phase != "discard" or not has_full_size(view.rules):
        return
    odds = draw_odds(view.hand, sorted({*gone} - {*view.hand}))
    more, less = (
        np.cumsum([float(odds[move][name]) for name in CATEGORIES[::-1]])[::-1]
        for move in (better, worse)
    )
    # Weighed by the points, so that a flush counts for more than a pair.
    gaps = np.where(more - less >= _LEAST_GAP_IN_ODDS, more - less, 0) * (
        0,
        *view.rules.hand_points,
    )
    if gaps[best := int(gaps.argmax())] > 0:
        hand = category_phrase(CATEGORIES[best]) + " or better" * (best + 1 < len(CATEGORIES))
        yield f"this draw leaves you with {hand}", _often(more[best]), _percent(less[best])


def seen_elsewhere(view: View) -> tuple[str, ...]:
    shown = (card for _, cards in view.shown for card in cards)
    return (*shown, *(card for _, _, card, _ in view.opened))


def _is_clear(more: np.ndarray, less: np.ndarray, least: float) -> bool:
    error = (more.var() / len(more) + less.var() / len(less)) ** 0.5
    return more.mean() - less.mean() >= max(least, _ERRORS * error)


def _events(view: View, better: np.ndarray, worse: np.ndarray) -> Iterator[Difference]:
    for event, (words, wanted) in _EVENTS.items():
        if event == "own_call_made" and view.phase == "call":  # which is told apart
            continue
        with_it, without = better[event], worse[event]
        if _is_clear(*((with_it, without) if wanted else (without, with_it)), _LEAST_GAP):
            yield words, _often(with_it.mean()), _percent(without.mean())


def _points(view: View, better: np.ndarray, worse: np.ndarray) -> Iterator[Difference]:
    def gain(outcomes: np.ndarray) -> np.ndarray:
        gained = outcomes["scores"][:, : len(view.scores)] - view.scores
        return gained[:, view.seat] - np.delete(gained, view.seat, axis=1).mean(axis=1)

    if _is_clear(more := gain(better), less := gain(worse), 0.1):
        words = "on average the rest of the round changes your lead by"
        yield words, f"{more.mean():+z.1f} points", f"{less.mean():+z.1f}"


def _beliefs(view: View, better: str, worse: str, games: np.ndarray) -> Iterator[str]:
    """What the rivals probably hold, where that bears on the choice."""
    hands = np.delete(games["seats"]["hand"][:, : len(view.scores)], view.seat, axis=1)
    held = np.bitwise_or.reduce(hands, axis=1)

    def topped(card: str) -> float:
        number = CARD_NUMBERS[card]
        return float(np.mean(held & suit_of(number) & -(2 << number) != 0))

    def higher(card: str) -> str:
        return f"a higher {SUIT_NAMES[SUITS.index(card[1])]} than {card}"

    if view.phase == "call":
        weakest = max({card[1]: card for card in view.hand}.values(), key=topped)
        if topped(weakest) >= _LEAST_GAP_IN_BELIEFS:
            yield f"by their play so far, a rival holds {higher(weakest)} {_often(topped(weakest))}"
    elif view.phase == "trick":
        safer, weaker = sorted((better[-2:], worse[-2:]), key=topped)
        if topped(weaker) - topped(safer) >= _LEAST_GAP_IN_BELIEFS:
            yield (
                f"by their play so far, a rival holds {higher(weaker)} {_often(topped(weaker))}, "
                f"and {higher(safer)} {_percent(topped(safer))}"
            )
    elif has_full_size(view.rules) and {better, worse} & {*natural_moves(view)} == {worse}:
        some = hands[:: max(len(hands) // 200, 1)].tolist()
        best = [max(hand_strength(names_of(hand)) for hand in row) for row in some]
        if (beaten := float(np.mean(np.array(best) > hand_strength(view.hand)))) >= 0.5:
            yield f"by their play so far, a rival already has a better hand {_often(beaten)}"

"""A seat's information state: all that it has seen and done, as text and as a tensor.

Both are made from one list of facts for each round. The rules fix the order of a round's events,
so facts that are labelled by draw, trick and seat lose none of it.
"""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from chicago_env.cards.hands import CATEGORIES
from chicago_env.cards.knowledge import hand_after
from chicago_env.cards.notation import names_of
from chicago_env.cards.rules import Rules, deck_of
from chicago_env.cards.state import PHASES, SOURCES
from chicago_env.cards.view import View, knowledge_in
from chicago_env.jit import compiled

MAX_TENSOR_SIZE = 10**7

# Its name, where it stands by draw, trick or seat, and its values.
Fact = tuple[str, tuple[int, ...], Sequence[object]]


@compiled
def _hand_after(knowledge: np.ndarray, draws: int) -> int:
    return hand_after(knowledge[0], draws)


def _facts(view: View) -> Iterator[Fact]:
    """A view does not show which cards came at which draw, but the record behind it has that."""
    knowledge, seat = knowledge_in(view), view.seat
    own, public = knowledge[0]["own"], knowledge[0]["public"]
    draws = len(view.drawn[seat])
    hands = [_hand_after(knowledge, draw) for draw in range(draws + 1)]
    yield "seat", (), [seat]
    yield "dealer", (), [view.dealer]
    yield "dealt", (), names_of(hands[0])
    for draw in range(draws):
        yield "discarded", (draw,), names_of(own["discards"][draw] & hands[draw])
        yield "got", (draw,), names_of(hands[draw + 1] & ~hands[draw])
    for other, counts in enumerate(view.drawn):
        yield from (("drew", (draw, other), [count]) for draw, count in enumerate(counts))
    for other, draw, card, taken in view.opened:
        yield "open", (draw - 1, other), [card]
        yield "taken", (draw - 1, other), [] if taken is None else [taken]
    for scoring, (claims, scorer) in enumerate(zip(view.announced, view.scorers, strict=True)):
        yield from (("announced", (scoring, s), [claim]) for s, claim in enumerate(claims) if claim)
        yield "scorer", (scoring,), [] if scorer is None else [scorer]
        yield "shown", (scoring,), names_of(public["shown"][scoring])
    yield "reset", (), [source for source, _ in view.resets]
    yield "caller", (), [] if view.caller is None else [view.caller]
    for number, (other, card) in enumerate(view.plays):
        yield "played", (number // len(view.scores), other), [card]
    yield "hand", (), view.hand
    yield "phase", (), [view.phase]
    yield "turn", (), [] if view.turn is None else [view.turn]


def as_text(facts: Iterable[Fact]) -> str:
    return "; ".join(
        f"{name}{''.join(f'[{index}]' for index in place)} {' '.join(map(str, values))}"
        for name, place, values in facts
        if values
    )


class Round(NamedTuple):
    scores: tuple[int, ...]
    facts: tuple[Fact, ...]
    text: str

    def with_more(self, facts: Sequence[Fact]) -> "Round":
        return Round(self.scores, (*self.facts, *facts), f"{self.text}; {as_text(facts)}")


def round_of(view: View) -> Round:
    return _round_of(knowledge_in(view).tobytes(), view.rules)


# Many histories share an information state, and tree searches ask for each again and again.
@functools.lru_cache(maxsize=2**15)
def _round_of(knowledge: bytes, rules: Rules) -> Round:
    view = View(knowledge, rules)
    facts = tuple(fact for fact in _facts(view) if fact[2])
    heading: list[Fact] = [("round", (), [view.round]), ("scores", (), view.scores)]
    return Round(view.scores, facts, as_text([*heading, *facts]))


class Layout:
    """A round's part of the tensor: the scores over the target, then a 0 or 1 for each fact."""

    def __init__(self, rules: Rules, players: int) -> None:
        cards, seats, counts = names_of(deck_of(rules)), range(players), range(rules.hand_size + 1)
        draws, scorings, opens = rules.draws, rules.draws - 1, rules.draws * rules.open_card
        # By fact: how many places it has, and the values that it can take.
        kinds: dict[str, tuple[tuple[int, ...], Sequence[object]]] = {
            **dict.fromkeys(("seat", "dealer", "caller", "turn"), ((), seats)),
            **dict.fromkeys(("hand", "dealt", "discarding"), ((), cards)),
            **dict.fromkeys(("discarded", "got"), ((draws,), cards)),
            "phase": ((), PHASES[:-1]),
            "drawing": ((), counts),
            "drew": ((draws, players), counts),
            "open": ((opens, players), cards),
            "taken": ((opens, players), (False, True)),
            "announced": ((scorings, players), CATEGORIES[1:]),
            "scorer": ((scorings,), seats),
            "shown": ((scorings,), cards),
            "reset": ((), SOURCES if rules.four_of_a_kind != "points" else ()),
            "played": ((rules.hand_size, players), cards),
        }
        cells = [
            (name, place, value)
            for name, (shape, values) in kinds.items()
            for place in np.ndindex(shape)
            for value in values
        ]
        self._index = {cell: players + number for number, cell in enumerate(cells)}
        self.shape = min(rules.rounds or math.inf, rules.max_rounds), players + len(cells)
        self.size, self._target = int(math.prod(self.shape)), rules.target

    def tensor(self, rounds: Sequence[Round]) -> np.ndarray:
        """The latest round comes first."""
        if self.size > MAX_TENSOR_SIZE:
            raise ValueError(
                f"with room for {self.shape[0]:,} rounds the tensor would hold {self.size:,} "
                f"numbers, and the limit is {MAX_TENSOR_SIZE:,}; lower rounds or max_rounds"
            )
        tensor = np.zeros(self.size, np.float32)
        for row, (scores, facts, _) in zip(
            tensor.reshape(-1, self.shape[1]), reversed(rounds), strict=False
        ):
            row[: len(scores)] = np.divide(scores, self._target)
            row[[self._index[name, at, v] for name, at, values in facts for v in values]] = 1
        return tensor


layout_for = functools.lru_cache(maxsize=16)(Layout)

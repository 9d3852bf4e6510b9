"""A view as English and as JSON, for players that are not Python code."""

import functools
import json
import operator
from collections.abc import Iterator, Sequence
from typing import Any

from chicago_env.cards.hands import category_name
from chicago_env.cards.moves import AnyView
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import SOURCES
from chicago_env.cards.wording import goal, going_on, holding, two_way_question
from chicago_env.events import Cards, Event, counted, in_a_list

_FIELDS = (
    *("seat", "dealer", "round", "scores", "phase", "turn", "finished", "truncated", "winner"),
    *("draw", "hand", "locked", "discarded", "received", "drawn", "reshuffles", "opened"),
    *("announced", "scorers", "awards", "resets", "wiped", "shown", "caller", "plays", "trick"),
)
_values_of = operator.attrgetter(*_FIELDS)
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@functools.lru_cache(maxsize=64)
def _rules_json(rules: Rules) -> str:
    return _encode(vars(rules))


def json_of(view: AnyView) -> str:
    fields = dict(zip(_FIELDS, _values_of(view), strict=True), moves=list(view.moves))
    return f'{_encode(fields)[:-1]},"rules":{_rules_json(view.rules)}}}'


def text_of(view: AnyView, discards: Sequence[Cards], shown: Sequence[Cards]) -> str:
    """`discards` are the seat's own by draw, and `shown` the broken-up hands by scoring."""
    story = _Story(view, discards, shown)
    names = story.names
    scores = in_a_list([f"{name} {score}" for name, score in zip(names, view.scores, strict=True)])
    lines = [
        f"You are Seat {view.seat} of {len(names)}, counted from 0. {goal(view.rules)}.",
        *(" ".join(sentences) for sentences in story.paragraphs() if sentences),
        f"Scores now: {scores}.",
    ]
    if view.hand:
        category = holding(view)
        lines.append(f"Your hand: {' '.join(view.hand)}{f' ({category})' * bool(category)}.")
    if view.finished:
        tie = view.winner is None and not view.truncated
        lines.append(story.told("end", view.winner, source="tie" if tie else None))
    elif not view.moves:
        waiting = "" if view.turn is None else f" {names[view.turn]} is to move."
        lines.append(f"Now: {going_on(view).removesuffix('?')}.{waiting}")
    else:
        asks = view.phase not in ("discard", "trick")
        lines.append(two_way_question(view) if asks else f"Your move: {going_on(view)}.")
        lines.append(f"Legal moves: {', '.join(view.moves)}")
    return "\n".join(lines)


class _Story:
    """The round so far as one seat saw it, in the sentences of a game's log."""

    def __init__(self, view: AnyView, discards: Sequence[Cards], shown: Sequence[Cards]) -> None:
        self._view, self._discards, self._shown, players = view, discards, shown, len(view.scores)
        self.names = ["You" if seat == view.seat else f"Seat {seat}" for seat in range(players)]
        self._in_order = [(view.dealer + 1 + step) % players for step in range(players)]
        self._awards = {source: (seat, points) for source, seat, points in view.awards}

    def told(self, kind: str, seat: int | None, **details: Any) -> str:
        view, name = self._view, "" if seat is None else self.names[seat]
        size = view.rules.hand_size
        return str(Event(kind, view.round, view.scores, seat, name, hand_size=size, **details))

    def paragraphs(self) -> Iterator[list[str]]:
        view, players = self._view, len(self.names)
        barred = [self.names[seat] for seat in self._in_order if view.locked[seat]]
        yield [
            self.told("round", view.dealer),
            self.told("deal", view.seat, cards=view.received[0]),
            *[f"Barred from drawing this round: {in_a_list(barred)}."] * bool(barred),
        ]
        for draw in range(view.draw):
            if drawn := [text for seat in self._in_order for text in self._draw(seat, draw)]:
                yield [f"Draw {draw + 1}:", *drawn]
            yield list(self._scoring(draw)) if draw < len(view.announced) else []
        if view.reshuffles:
            yield [self.told("reshuffle", None)] * view.reshuffles
        if view.caller is not None:
            yield [self.told("call", view.caller, move="chicago")]
        elif view.plays or view.phase == "trick":
            yield ["Nobody calls Chicago."]
        for first in range(0, len(view.plays), players):
            trick = view.plays[first : first + players]
            played = (self.told("play", seat, cards=(card,)) for seat, card in trick)
            yield [f"Trick {first // players + 1}:", *played]
        yield list(self._ending())

    def _draw(self, seat: int, draw: int) -> Iterator[str]:
        view = self._view
        if draw >= len(view.drawn[seat]) or view.locked[seat]:
            return
        if draw and view.scorers[draw - 1] == seat and (shown := self._shown[draw - 1]):
            yield self.told("show", seat, cards=shown, category=category_name(shown))
        own, count = seat == view.seat, view.drawn[seat][draw]
        discarded, cards = (self._discards[draw], view.received[draw + 1]) if own else ((), ())
        offer = next((one for one in view.opened if one[:2] == (seat, draw + 1)), None)
        if offer is None:
            yield self.told("draw", seat, discarded=discarded, cards=cards, count=count)
            return
        _, _, card, taken = offer
        discarded = tuple(other for other in discarded if other != card)
        yield self.told("open", seat, discarded=discarded, cards=(card,))
        if taken is not None:
            yield self.told("answer", seat, move="take" if taken else "refuse", cards=(card,))
        if taken is False:
            yield self.told("draw", seat, cards=cards, count=1)

    def _scoring(self, number: int) -> Iterator[str]:
        claims, scorer = self._view.announced[number], self._view.scorers[number]
        yield from (self.told("announce", seat, category=claims[seat]) for seat in self._in_order)
        if scorer is None:
            yield self.told("points", None)
        else:
            yield from self._paid(SOURCES[number], claims[scorer])

    def _ending(self) -> Iterator[str]:
        view = self._view
        for source in ("last_trick", "chicago"):
            if source in self._awards:
                seat, points = self._awards[source]
                kind = "failed_chicago" if points < 0 else source
                yield self.told("points", seat, source=kind, points=points)
        if "final_hand" in self._awards:
            cards = [card for seat, card in view.plays if seat == self._awards["final_hand"][0]]
            yield from self._paid("final_hand", category_name(cards))
        for name, lost in zip(self.names, view.wiped, strict=True):
            yield from [f"{name} lost {counted(lost, 'point')} to a reset."] * bool(lost)

    def _paid(self, source: str, category: str) -> Iterator[str]:
        seat, points = self._awards.get(source, (None, 0))
        resets = (source, seat) in self._view.resets
        if seat is not None and (points or not resets):
            yield self.told("points", seat, source=source, points=points, category=category)
        if resets:
            yield self.told("reset", seat, category=category)

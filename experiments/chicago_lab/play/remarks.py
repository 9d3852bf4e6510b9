"""Sentences that say why something happened, where the events only say that it did."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from chicago_env.events import counted, in_a_list
from chicago_env.records import Event, Record
from chicago_env.records.record import Moment
from chicago_env.rendering.labels import short_labels
from chicago_lab.play.saved import PERSON

_MOST_NAMES = 4
_NAME_WIDTH = 24


@dataclasses.dataclass(frozen=True)
class Remark(Event):
    """It rests only on what every seat has seen."""

    text: str = ""

    def sentence(self, write_card: Callable[[str], str] = str) -> str:
        return self.text


class Commentator:
    """Tells a record's moments with remarks among the events, and with names that fit a line."""

    def __init__(self, record: Record, gap: str = "…") -> None:
        self._record = record
        self.labels = short_labels(record.labels, _NAME_WIDTH, gap)

    def events_of(self, moment: Moment) -> list[Event]:
        told: list[Event] = []
        view = moment.views[0]
        for event in self._record.events_of(moment):
            name = "" if event.seat is None else self.labels[event.seat]
            told.append(dataclasses.replace(event, name=name))
            if self._record.game == "dice":
                text = _on_dice(event, moment, self.labels)
            elif event.kind == "reset":
                text = _on_reset(event, told[-2].scores, self.labels)
            else:
                text = _on_points(event, told, view) if event.kind == "points" else ""
            if text:
                told.append(Remark("remark", event.round, event.scores, text=text))
        waits_for_a_deal = view.turn is None and not view.finished
        if waits_for_a_deal and max(view.scores) >= view.rules.target:
            text = "The leaders are tied, so the game goes on."
            told.append(Remark("remark", view.round, view.scores, text=text))
        return told


def _on_points(event: Event, earlier: Sequence[Event], view: Any) -> str:
    if event.source == "failed_chicago":
        return "That ends the round: neither the last trick nor a final hand scores."
    if event.source == "last_trick" and event.points > view.rules.last_trick_points:
        return "That includes the bonus for winning it with a 2."
    if event.source in ("last_trick", "chicago"):
        return ""
    hands = [e.category for e in earlier if e.kind in ("announce", "hand")]
    if event.seat is not None:
        return "The higher cards decide." if hands.count(event.category) > 1 else ""
    if set(hands) <= {None, "high_card"}:
        return "It takes a pair or better."
    return "The best hands tie exactly."


def _on_reset(event: Event, before: Sequence[int], labels: Sequence[str]) -> str:
    losses = [
        f"{name} lose{'s' * (name != PERSON)} {old - new}"
        for name, old, new in zip(labels, before, event.scores, strict=True)
        if old != new
    ]
    return f"{in_a_list(losses)}." if losses else "Nobody had points to lose."


def _on_dice(event: Event, moment: Moment, labels: Sequence[str]) -> str:
    before, now = moment.asked, moment.views[0]
    if event.kind == "roll_off":
        points = counted(now.scores[now.turn], "point")
        return f"{_named(now.contenders, labels)} have {points} each."
    if event.kind == "end" and before.phase == "roll_off":
        return "The highest roll broke the tie."
    if event.kind == "roll" and before.phase == now.phase and now.phase != "round":
        places = [(seat - (now.starter or 0)) % len(labels) for seat in (before.seat, now.turn)]
        if places[1] <= places[0]:  # the dice have gone round, and nothing is settled
            total = sum(now.last_rolls[now.turn])
            return f"{_named(now.contenders, labels)} tie with {total}, and roll again."
    return ""


def _named(seats: Sequence[int], labels: Sequence[str]) -> str:
    if len(seats) > _MOST_NAMES:
        return f"{len(seats):,} players"
    return in_a_list([labels[seat] for seat in seats])

"""A game as the data that the table's scripts draw, in a replay and at a served table."""

import dataclasses
import re
from collections.abc import Sequence
from typing import Any

from chicago_env.cards.notation import CARDS
from chicago_env.cards.rules import Rules
from chicago_env.cards.wording import goal, move_phrase
from chicago_env.records import Event, Record
from chicago_env.rendering.deck import DIE_PIPS
from chicago_lab.play.bots import Opinion

Step = dict[str, Any]

_CARD = re.compile(rf"\b({'|'.join(CARDS)})\b")
# Events that belong in the same step as the one before: always, or after these others.
_FOLLOWERS = ("deal", "locked", "points", "start", "reset", "remark")
_PAIRS = {
    ("show", "reshuffle"),
    ("show", "draw"),
    ("show", "open"),
    ("reshuffle", "draw"),
    ("reshuffle", "open"),
    ("answer", "reshuffle"),
    ("answer", "draw"),
    ("announce", "announce"),
    ("hand", "hand"),
}


def table_data(record: Record, labels: Sequence[str]) -> dict[str, Any]:
    """What stays the same all through a game. It names no card."""
    rules = record.rules
    data: dict[str, Any] = {"game": record.game, "names": labels, "fullNames": record.labels}
    if record.game == "dice":
        return data | {"targets": rules.targets, "pips": DIE_PIPS}
    data |= {"goal": goal(rules).lower(), "target": None if rules.rounds else rules.target}
    return data | {"draws": rules.draws, "tricks": rules.hand_size}


def steps_of(events: Sequence[Event]) -> list[Step]:
    """The events of one moment, in the groups in which they are shown."""
    steps: list[Step] = []
    previous = ""
    for event in events:
        if not steps or (event.kind not in _FOLLOWERS and (previous, event.kind) not in _PAIRS):
            steps.append({"events": []})
        data = _event_data(event)
        if (hidden := event.seen_by(-1)) != event:
            data["hidden"] = _event_data(hidden)
        steps[-1]["events"].append(data)
        previous = event.kind
    return steps


def _event_data(event: Event) -> dict[str, Any]:
    data = {field.name: getattr(event, field.name) for field in dataclasses.fields(event)}
    data = {key: value for key, value in data.items() if value or (key, value) == ("seat", 0)}
    data.pop("name", None)
    if not (event.points or event.kind in ("round", "opening", "reset")):
        del data["scores"]
    # The sentence as words and cards by turns. No name holds a control character.
    return data | {"text": event.sentence(lambda card: f"\0{card}\0").split("\0")}


def pieces(text: str) -> list[str]:
    """The lab's own text as words and cards by turns."""
    return _CARD.split(text)


def estimates(opinion: Opinion, rules: Rules, count: int, *also: str) -> list[dict[str, Any]]:
    """The `count` best moves with their figures, and with them the agent's own and `also`."""
    return [
        {"move": move, "text": pieces(move_phrase(move, rules)), "value": opinion.figure(value)}
        for move, value in opinion.listed(count, *also)
    ]

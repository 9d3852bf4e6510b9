"""A record as the steps that the page shows, with a reviewer's marks on them."""

import dataclasses
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_env.cards.notation import CARD_NUMBERS
from chicago_env.records import Event, Record
from chicago_env.records.record import Moment
from chicago_lab.play.bots import Bot
from chicago_lab.progress import show_progress

Step = dict[str, Any]

# Events that belong in the same step as the one before: always, or after these others.
_FOLLOWERS = ("deal", "locked", "points", "start")
_PAIRS = {
    ("show", "reshuffle"),
    ("show", "draw"),
    ("reshuffle", "draw"),
    ("announce", "announce"),
    ("hand", "hand"),
}
_OPTIONS_SHOWN = 3
_COSTLIEST_SHOWN = 3


def game_steps(
    record: Record, reviewer: Agent | None, seat: int | None, progress: bool
) -> list[Step]:
    verdicts = (
        _review(record, reviewer, seat, progress) if reviewer and record.game == "cards" else {}
    )
    steps: list[Step] = []
    previous = ""
    for index, moment in enumerate(record.moments()):
        for event in record.events_of(moment):
            if event.kind not in _FOLLOWERS and (previous, event.kind) not in _PAIRS:
                steps.append({"events": []})
            steps[-1]["events"].append(_event_data(event, first=not previous))
            previous = event.kind
            if event.move and verdicts.get(index):
                steps[-1]["review"] = verdicts[index]
    return steps


def review_summary(steps: list[Step], reviewer: str) -> str:
    """The number of marks, and the costliest of them."""
    verdicts = [step["review"] for step in steps if "review" in step]
    marks = [verdict for verdict in verdicts if "agrees" not in verdict]
    lines = [f"{reviewer} would have made {len(marks)} of {len(verdicts)} choices otherwise."]
    costly = sorted((mark for mark in marks if mark["cost"]), key=lambda mark: -mark["cost"])
    for mark in costly[:_COSTLIEST_SHOWN]:
        lines += [
            f"  Seat {mark['seat']} with {' '.join(mark['hand'])}: {''.join(mark['instead'])}, "
            f"not {''.join(mark['played'])} (cost {mark['costText']})"
        ]
    return "\n".join(lines)


def _review(record: Record, reviewer: Agent, seat: int | None, progress: bool) -> dict[int, Any]:
    """By moment, the verdicts on the moves of `seat`, or else of every seat."""
    seats = range(record.players) if seat is None else [seat]
    bots = {each: Bot(reviewer, each, 0) for each in seats}
    moments, verdicts = list(record.moments()), {}
    with show_progress("moves", 0, len(moments), progress) as report:
        for index, moment in enumerate(moments):
            if moment.asked is not None and moment.asked.seat in bots:
                verdicts[index] = _verdict(bots[moment.asked.seat], moment)
            for bot in bots.values():
                bot.watch(moment)
            report(index + 1)
    return verdicts


def _event_data(event: Event, first: bool) -> dict[str, Any]:
    data = {f.name: getattr(event, f.name) for f in dataclasses.fields(event)}
    data = {key: value for key, value in data.items() if value or (key, value) == ("seat", 0)}
    data.pop("name", None)
    if not (first or event.points):
        del data["scores"]
    data["text"] = _pieces(event)
    if (hidden := event.seen_by(-1)) != event:
        data["hidden"] = _pieces(hidden)
    return data


def _pieces(event: Event) -> list[str]:
    """The sentence as words and cards by turns. No name holds a control character."""
    return event.sentence(lambda card: f"\0{card}\0").split("\0")


def _move_pieces(move: str) -> list[str]:
    move = {"chicago": "call Chicago", "keep": "keep all five"}.get(move, move)
    return " ".join(f"\0{w}\0" if w in CARD_NUMBERS else w for w in move.split()).split("\0")


def _verdict(bot: Bot, moment: Moment) -> dict[str, Any] | None:
    view, move = moment.asked, str(moment.move)
    # A plug-in is asked for forced moves too, as it would be in a game.
    opinion = bot.opinion(view, move)
    if len(view.moves) == 1:
        return None
    if opinion.move == move:
        return {"seat": view.seat, "agrees": True}
    cost = opinion.cost_of(move)
    if cost is not None and opinion.figure(cost) == opinion.figure(0):
        cost = 0
    return {
        "seat": view.seat,
        "hand": view.hand,
        "played": _move_pieces(move),
        "instead": _move_pieces(opinion.move),
        "cost": cost,
        "costText": opinion.worded(cost) if cost else None if cost is None else "none",
        "unit": opinion.unit,
        "options": [
            {"move": _move_pieces(option), "value": opinion.figure(value), "played": option == move}
            for option, value in opinion.listed(_OPTIONS_SHOWN, move)
        ],
    }

"""Where another agent would have moved otherwise, and at what cost."""

from collections.abc import Sequence
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_env.cards.wording import move_phrase
from chicago_env.records import Record
from chicago_env.records.record import Moment
from chicago_lab.analysis.explaining import explain
from chicago_lab.play.bots import Bot, check_game
from chicago_lab.progress import show_progress
from chicago_lab.web.steps import estimates, pieces

Verdict = dict[str, Any]

_OPTIONS_SHOWN = 3
_COSTLIEST_SHOWN = 3


def verdicts_on(
    record: Record, reviewer: Agent, seat: int | None, progress: bool
) -> dict[int, Verdict]:
    """By moment, the verdicts on the choices of `seat`, or else of every seat."""
    if record.game != "cards":
        return {}
    check_game(reviewer, record.rules, record.players)
    seats = range(record.players) if seat is None else [seat]
    bots = {each: Bot(reviewer, each, 0) for each in seats}
    moments, verdicts = list(record.moments()), {}
    with show_progress("moves", 0, len(moments), progress) as report:
        for index, moment in enumerate(moments):
            bot = moment.asked and bots.get(moment.asked.seat)
            if bot and (verdict := _verdict(bot, moment)):
                verdicts[index] = verdict
            for bot in bots.values():
                bot.watch(moment)
            report(index + 1)
    return verdicts


def review_summary(verdicts: Sequence[Verdict], reviewer: str) -> str:
    """The number of marks, and the costliest of them."""
    marks = [verdict for verdict in verdicts if "agrees" not in verdict]
    lines = [f"{reviewer} would have made {len(marks)} of {len(verdicts)} choices otherwise."]
    costly = sorted((mark for mark in marks if mark["cost"]), key=lambda mark: -mark["cost"])
    for mark in costly[:_COSTLIEST_SHOWN]:
        lines += [
            f"  Seat {mark['seat']} with {' '.join(mark['hand'])}: {''.join(mark['instead'])}, "
            f"not {''.join(mark['played'])} (cost {mark['costText']})",
            *(f"    {''.join(reason)}" for reason in mark["why"]),
        ]
    return "\n".join(lines)


def _verdict(bot: Bot, moment: Moment) -> Verdict | None:
    view, move = moment.asked, str(moment.move)
    # A plug-in is asked for forced moves too, as it would be in a game.
    opinion = bot.opinion(view, move)
    if len(view.moves) == 1:
        return None
    if opinion.move == move:
        return {"seat": view.seat, "agrees": True}
    cost = opinion.cost_of(move)
    return {
        "seat": view.seat,
        "hand": view.hand,
        "move": move,
        "played": pieces(move_phrase(move, view.rules)),
        "instead": pieces(move_phrase(opinion.move, view.rules)),
        "cost": cost,
        "costText": opinion.worded(cost) if cost else None if cost is None else "none",
        "why": [pieces(text) for text in explain(view, opinion.move, move)] if cost else [],
        "unit": opinion.unit,
        "options": estimates(opinion, view.rules, _OPTIONS_SHOWN, move),
    }

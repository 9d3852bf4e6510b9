"""`chicago advise`."""

import contextlib
import re
from typing import Annotated

import typer

from chicago_lab.cli.output import print_json
from chicago_lab.cli.rule_options import HouseRules, Preset, chosen_rules


def command(
    cards: Annotated[list[str], typer.Argument(help="Your five cards, as in As Kd 7c 7h 2s.")],
    draw: Annotated[int | None, typer.Option(help="Which draw this is.  [default: 1]")] = None,
    call: Annotated[bool, typer.Option("--call", help="Ask: should I call Chicago?")] = False,
    players: Annotated[int | None, typer.Option(help="2 to 4.  [default: 2]")] = None,
    seat: Annotated[int, typer.Option(help="Your seat, from 0.")] = 0,
    dealer: Annotated[
        int | None, typer.Option(help="The dealer's seat.  [default: the last, so seat 0 leads]")
    ] = None,
    scores: Annotated[str | None, typer.Option(help="By seat, as in 20,35.")] = None,
    discarded: Annotated[
        list[str] | None,
        typer.Option(metavar="CARDS", help='Your discards so far this round, as in "3c 9d".'),
    ] = None,
    rules: Preset = None,
    rule: HouseRules = None,
    top: Annotated[int, typer.Option(min=1, help="How many of the 32 discards to show.")] = 8,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Rank the discards for a hand, or say whether to call."""
    from chicago_lab.analysis.advice import advice_text, advise

    advice = advise(
        cards,
        draw=draw,
        call=call,
        players=players,
        seat=seat,
        dealer=dealer,
        scores=None if scores is None else _numbers(scores),
        discarded=discarded,
        rules=chosen_rules(rules, rule),
    )
    if json:
        print_json(advice)
    else:
        print(advice_text(advice, top))


def _numbers(text: str) -> list[int]:
    with contextlib.suppress(ValueError):
        scores = [int(word) for word in re.split(r"[\s,;]+", text.strip(" []()"))]
        if len(scores) > 1:
            return scores
    raise ValueError(f"give the scores by seat, as in 20,35, not {text!r}")

"""`chicago advise`.

```console
chicago advise As Kd 7c 7h 2s
chicago advise 2c 3d 5h 7s 8d --call --scores 46,20 --json
chicago advise Ah 8h 2c 3c 4d --dealer 0 --scores 20,47 --drawn 1=3,1,0 --caller 1 --played Kh
```

`--drawn`, `--announced` and `--shown` can be repeated for several seats. `--json` gives all moves,
whatever `--top` is. `chicago_lab.advise` explains each option's default, the answer, and which
positions are answered.
"""

import contextlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from chicago_lab.cli.output import print_json
from chicago_lab.cli.rule_options import HouseRules, Preset, chosen_rules


def command(
    cards: Annotated[
        list[str] | None, typer.Argument(help="The cards that you hold, as in As Kd 7c 7h 2s.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="In their place, a record or a saved game.")
    ] = None,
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
    drawn: Annotated[
        list[str] | None,
        typer.Option(metavar="SEAT=N,N", help="How many cards it took at each draw."),
    ] = None,
    announced: Annotated[
        list[str] | None,
        typer.Option(metavar="SEAT=HAND,HAND", help="By scoring, as in 1=pass,two_pair."),
    ] = None,
    shown: Annotated[
        list[str] | None, typer.Option(metavar="SEAT=CARDS", help="The hand that it broke up.")
    ] = None,
    caller: Annotated[int | None, typer.Option(metavar="SEAT", help="Who called Chicago.")] = None,
    played: Annotated[
        str | None,
        typer.Option(
            metavar="CARDS", help="Ask for a card, after all these in order, or after 'none'."
        ),
    ] = None,
    rules: Preset = None,
    rule: HouseRules = None,
    top: Annotated[int, typer.Option(min=1, help="How many of the 32 discards to show.")] = 8,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Rank the moves of a position: a draw, a call or a card."""
    from chicago_lab.analysis.advice import advise
    from chicago_lab.analysis.advice_text import advice_text

    advice = advise(
        cards or None,
        record=record,
        draw=draw,
        call=call,
        players=players,
        seat=seat,
        dealer=dealer,
        scores=None if scores is None else _numbers(scores),
        discarded=discarded or None,
        drawn=_by_seat("drawn", drawn, "1=3,0", lambda text: list(map(int, _items(text)))),
        announced=_by_seat("announced", announced, "1=pass,pair", _items),
        shown=_by_seat("shown", shown, '1="9c 9d 2h 5s Kc"', str),
        caller=caller,
        played="" if played and played.strip().lower() == "none" else played,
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


def _items(text: str) -> list[str]:
    return [item.strip() for item in re.split("[,;]", text)]


def _by_seat(name: str, given: list[str] | None, example: str, read: Callable[[str], Any]) -> Any:
    found: dict[int, Any] = {}
    for text in given or ():
        seat, _, value = text.partition("=")
        try:
            number, value = int(seat), read(value)
        except ValueError:
            raise ValueError(f"write --{name} as in {example}, not {text!r}") from None
        if found.setdefault(number, value) != value:
            raise ValueError(f"--{name} names seat {number} twice; for more, use --record")
    return found or None

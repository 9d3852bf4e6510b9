"""`chicago serve`.

The rules that you give are offered first, beside the presets. Only one server at a time can use a
folder of games. Hints work [as in the terminal](#what-you-can-type).

### Keys of the browser game

| to | keys | mouse or touch |
|---|---|---|
| pick discards, or play a card | 1 to 5, or ← → and Space | the card |
| discard, keep, pass, or deal the next round | Enter | the gold button |
| call Chicago | C | the button |
| take or refuse an open card | T, R | the buttons |
| score four of a kind, or reset the rivals | S, R | the buttons |
| get a hint | H | Hint |
| pick the hinted discards, if you had picked your own | H | Pick as hinted |
| hurry the cards | Esc | the table, or the Pace menu |
| read the rules | ? | How to play |
"""

from pathlib import Path
from typing import Annotated

import typer

from chicago_lab.cli.rule_options import HouseRules, Preset, chosen_rules


def command(
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="AGENT", help="Rivals to offer, ahead of the built-ins."),
    ] = None,
    port: Annotated[
        int | None, typer.Option(help="0 takes any free one.  [default: 5252, if it is free]")
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
    host: Annotated[
        str | None,
        typer.Option(
            help="Let others play, by a link with a secret: an address of this machine, or "
            "0.0.0.0 for all of them.  [default: 127.0.0.1, with no secret]"
        ),
    ] = None,
    public_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="The address at which a proxy shows this server, as in "
            "https://example.org/proxy/5252/.",
        ),
    ] = None,
    rules: Preset = None,
    rule: HouseRules = None,
    hint: Annotated[
        str, typer.Option(metavar="AGENT", help="Who gives hints and reviews.")
    ] = "champion",
    games: Annotated[Path, typer.Option(metavar="DIR", help="Where the games are kept.")] = Path(
        "chicago-games"
    ),
) -> None:
    """Play the card game in a browser, against any agents."""
    from chicago_lab.web.serve.menu import Menu
    from chicago_lab.web.serve.server import serve

    menu = Menu(agents or [], hint, chosen_rules(rules, rule, agents))
    serve(menu, games.expanduser().absolute(), host, port, public_url, browse=not no_open)

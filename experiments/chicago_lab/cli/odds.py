"""`chicago odds`.

The table gives each target's chance and average points for one turn, as fractions and decimals.
Below it are the mean score of a match and the chance of hitting no target at all. In Python it is
`chicago_lab.odds`.
"""

from typing import Annotated

import typer

from chicago_lab.cli.counts import count
from chicago_lab.cli.output import print_json
from chicago_lab.cli.rule_options import chosen_rules


def command(
    dice: Annotated[int | None, typer.Option(help="Dice in a roll.  [default: 2]")] = None,
    rolls: Annotated[int | None, typer.Option(help="Rolls in a turn.  [default: 1]")] = None,
    countdown: Annotated[
        bool | None, typer.Option("--countdown", help="Play the targets from high to low.")
    ] = None,
    miss_penalty: Annotated[
        int | None, typer.Option(help="Points lost for a turn without a hit.  [default: 0]")
    ] = None,
    games: Annotated[int | None, typer.Option(help="Games in a match.  [default: 1]")] = None,
    rule: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=VALUE", help="Any of the above, as in dice=3. Repeatable."),
    ] = None,
    simulate: Annotated[
        int | None,
        typer.Option(metavar="N", parser=count, help="Show N two-player games beside the odds."),
    ] = None,
    seed: Annotated[int, typer.Option(help="The simulation's seed.")] = 0,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print the exact odds of the dice game."""
    from chicago_lab.analysis.dice_odds import odds, odds_text

    named = {
        "dice": dice,
        "rolls": rolls,
        "countdown": countdown,
        "miss_penalty": miss_penalty,
        "games": games,
    }
    rules = chosen_rules(None, rule) or {}
    for name, value in named.items():
        if value is not None and rules.setdefault(name, value) != value:
            raise ValueError(f"{name} is given twice, as {value} and as {rules[name]}")
    figures = odds(rules, simulate=simulate, seed=seed)
    if json:
        print_json(figures)
    else:
        print(odds_text(figures))

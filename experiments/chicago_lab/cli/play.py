"""`chicago play`."""

from pathlib import Path
from typing import Annotated

import typer

from chicago_lab.cli.rule_options import HouseRules, Preset, chosen_rules


def command(
    rivals: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="AGENT",
            help="Your rivals: one for each other seat, or one for all.  [default: heuristic]",
        ),
    ] = None,
    game: Annotated[str | None, typer.Option(help="cards or dice.  [default: cards]")] = None,
    players: Annotated[
        int | None, typer.Option(help="Seats, with yours.  [default: you and the rivals]")
    ] = None,
    rules: Preset = None,
    rule: HouseRules = None,
    seat: Annotated[int | None, typer.Option(help="Your seat.  [default: 0]")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the deals.  [default: random]")] = None,
    hint: Annotated[str, typer.Option(metavar="AGENT", help="Who gives hints.")] = "champion",
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to keep the game.  [default: chicago-game.json]"),
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on with a saved game.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let --save replace an existing file.")
    ] = False,
    colour: Annotated[
        bool | None,
        typer.Option(
            "--color/--no-color",
            "--colour/--no-colour",
            help="[default: in a terminal, unless NO_COLOR is set]",
            show_default=False,
        ),
    ] = None,
    pause: Annotated[
        float, typer.Option(help="Seconds before a rival moves; 0 also deals without asking.")
    ] = 0.4,
) -> None:
    """Play either game in the terminal, against any agents."""
    from chicago_lab.terminal.session import play_game

    play_game(
        rivals or [],
        game=game,
        players=players,
        rules=chosen_rules(rules, rule, rivals if (game or "cards").lower() == "cards" else None),
        seat=seat,
        seed=seed,
        hint=hint,
        save=save,
        resume=resume,
        overwrite=overwrite,
        colour=colour,
        pause=pause,
    )

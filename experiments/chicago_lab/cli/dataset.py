"""`chicago dataset`.

`chicago_lab.dataset` lists the file's columns and metadata.
"""

from pathlib import Path
from typing import Annotated

import typer

from chicago_lab.cli.counts import count
from chicago_lab.cli.output import print_json, stdout_to_stderr
from chicago_lab.cli.rule_options import HouseRules, Preset, chosen_rules


def command(
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT", help="One for every seat, or several in turn.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.parquet", help="The file to write.")],
    games: Annotated[int, typer.Option(metavar="N", parser=count, help="Games in all.")] = 1000,
    players: Annotated[int, typer.Option(metavar="N", help="Seats at a table.")] = 2,
    rules: Preset = None,
    rule: HouseRules = None,
    seed: Annotated[
        int, typer.Option(metavar="S", help="Fixes the deals and the agents' luck.")
    ] = 0,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add the agent's probability of each action.")
    ] = False,
    values: Annotated[
        bool, typer.Option("--values", help="Add its estimate of each action; much slower.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Write games to a Parquet file, with a row for each decision."""
    from chicago_lab.datasets.writing import dataset

    with stdout_to_stderr():
        written = dataset(
            agents,
            out,
            games=games,
            players=players,
            rules=chosen_rules(rules, rule, agents),
            seed=seed,
            probabilities=probabilities,
            values=values,
            overwrite=overwrite,
            progress=True,
        )
    if json:
        print_json(written)
    else:
        print(f"Wrote {written['rows']:,} decisions of {written['games']:,} games to {out}")

"""`chicago report`."""

from pathlib import Path
from typing import Annotated

import typer

from chicago_lab.cli.counts import count
from chicago_lab.cli.output import stdout_to_stderr


def command(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR", help="Tournaments, runs, sweeps, or folders that hold them."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The study's folder; by default under studies/."),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            parser=count,
            help="Fresh games in which each run's policy is watched; 0 for none.  [default: 1000]",
        ),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The variant or agent to compare moves with.  [default: champion]"
        ),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the study that is in --out.")
    ] = False,
    workers: Annotated[int, typer.Option(metavar="N", help="Processes that watch them.")] = 1,
) -> None:
    """Compare finished runs in a study, or rebuild one report."""
    from chicago_lab.reports.build import report
    from chicago_lab.storage.results import read_results
    from chicago_lab.terminal.runs import print_run

    with stdout_to_stderr():
        page = report(
            *folders, out=out, games=games, against=against, overwrite=overwrite, workers=workers
        )
        if page.parent != folders[0].expanduser():
            print_run(read_results(page.parent))
    print(page)

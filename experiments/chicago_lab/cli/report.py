"""`chicago report`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder of a tournament or a run.")
    ],
) -> None:
    """Build a folder's report.html and plots again from its results."""
    from chicago_lab.reports.build import report

    print(report(folder))

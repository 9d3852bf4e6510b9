"""`chicago reproduce`.

`chicago_lab.reproduce` explains what is compared.
"""

from pathlib import Path
from typing import Annotated

import typer

from chicago_lab.cli import run_options as options
from chicago_lab.cli.output import print_json, stdout_to_stderr


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A finished run or tournament.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the new run here.")] = None,
    workers: options.Workers = 1,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Run a folder's config again, and compare weights and results.

    Exits with 0 if they are identical, 3 if they agree within their intervals, and 1 if not.
    """
    from chicago_lab.runs.reproduce import EXIT_CODES, reproduce
    from chicago_lab.terminal.runs import print_reproduction

    with stdout_to_stderr():
        outcome = reproduce(folder, out, workers=workers, ray=ray, progress=True)
    (print_json if as_json else print_reproduction)(outcome)
    raise typer.Exit(EXIT_CODES[outcome["verdict"]])

"""The options that the commands which run configs have in common."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from chicago_lab.cli.output import is_ctrl_c, print_json, stdout_to_stderr

ConfigName = Annotated[
    str,
    typer.Argument(
        metavar="CONFIG", help="A YAML file, a run folder, or a name that 'chicago configs' lists."
    ),
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The result folder; by default under runs/.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a config key, as in train.steps=1e5."),
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with a run that was stopped.")]
AcceptChanges = Annotated[
    bool,
    typer.Option(
        "--accept-changes", help="Resume although the lab or an agent now plays otherwise."
    ),
]
Workers = Annotated[
    int, typer.Option(metavar="N", help="Processes for training, runs and tournaments.")
]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Ray cluster.")]
Json = Annotated[bool, typer.Option("--json", help="Print the results as one JSON object.")]


@contextlib.contextmanager
def resumable(again: str, *markers: Path) -> Iterator[None]:
    """Keep standard output clean. After Ctrl-C or a full disk, say how to go on.

    `again` is the command for that, which works once the job has written one of the `markers`.
    """
    from chicago_env.files import NO_ROOM

    try:
        with stdout_to_stderr():
            yield
    except (KeyboardInterrupt, SystemError, OSError) as error:
        disk_is_full = isinstance(error, OSError) and error.errno in NO_ROOM
        if (is_ctrl_c(error) or disk_is_full) and any(map(Path.exists, markers)):
            print(f"\nStopped. To go on: {again} --resume", file=sys.stderr)
        if not is_ctrl_c(error):
            raise
        raise typer.Exit(130) from None


def show(results: dict[str, Any], folder: Path, as_json: bool) -> None:
    from chicago_lab.storage import layout
    from chicago_lab.storage.folders import read_json
    from chicago_lab.terminal.runs import print_run

    if as_json:
        print_json(results)
    else:
        times = folder / layout.TIMES
        print_run(results, read_json(times, layout.VERSION) if times.is_file() else None)
    say_saved(folder, as_json)


def say_saved(folder: Path, as_json: bool) -> None:
    print(f"Saved in {folder}; see {folder / 'report.html'}", file=sys.stderr if as_json else None)

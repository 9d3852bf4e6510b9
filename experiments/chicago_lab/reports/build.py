"""Putting a folder's report together."""

import os
from pathlib import Path

from chicago_env.files import write_atomically
from chicago_lab.reports import tournament, training
from chicago_lab.reports.page import render

REPORT = "report.html"


def report(folder: str | os.PathLike) -> Path:
    """Write `report.html` and the plots for the folder of a tournament or a run."""
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise ValueError(f"there is no folder {folder}; give the one that --out named")
    played, trained = tournament.sections(folder), training.sections(folder)
    if not played and not trained:
        raise ValueError(
            f"{folder} holds no results.json; if its tournament or run was stopped, "
            "finish it with --resume"
        )
    title = f"Chicago {'run' if trained else 'tournament'}: {folder.resolve().name}"
    page = render("page.html", title=title, sections=[*played[:1], *trained, *played[1:]])
    write_atomically(folder / REPORT, page.encode(errors="replace"))
    return folder / REPORT

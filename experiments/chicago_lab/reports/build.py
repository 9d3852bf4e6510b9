"""Putting a folder's report together."""

import os
from pathlib import Path
from typing import Any

from chicago_env.files import write_atomically
from chicago_lab.reports import attack, exact, search, sweep, tournament, training
from chicago_lab.reports.page import REPORT, Section, render
from chicago_lab.storage import layout
from chicago_lab.storage.results import read_results
from chicago_lab.storage.training import RUN_FILE, TRAINING_FILE


def report(folder: str | os.PathLike) -> Path:
    """Write `report.html` and the plots for the folder of a tournament or a run."""
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise ValueError(f"there is no folder {folder}; give the one that --out named")
    finished, trained = (folder / layout.RESULTS).is_file(), (folder / TRAINING_FILE).is_file()
    if not finished and not trained:
        raise ValueError(
            f"{folder} holds no results.json; if its tournament or run was stopped, "
            "finish it with --resume"
        )
    results = read_results(folder) if finished else {}
    try:
        kind, sections = _sections(folder, results, trained)
    except (OSError, ValueError):
        raise
    except Exception as error:  # a field of any kind may be missing or mistyped
        names = layout.RESULTS + f" or {TRAINING_FILE}" * (trained or "kind" in results)
        raise ValueError(f"{names} in {folder} is damaged: {error!r}") from error
    page = render("page.html", title=f"Chicago {kind}: {_name(folder)}", sections=sections)
    write_atomically(folder / REPORT, page.encode(errors="replace"))
    return folder / REPORT


def _sections(folder: Path, results: dict[str, Any], trained: bool) -> tuple[str, list[Section]]:
    if results.get("kind") in ("solve", "exploit"):
        return results["kind"], exact.sections(folder, results)
    if results.get("kind") == "attack":
        return "attack", attack.sections(folder, results)
    if results.get("kind") == "sweep":
        _report_runs(folder, [run for row in results["standings"] for run in row["runs"]])
        return "sweep", [*_searched(folder), *sweep.sections(folder, results)]
    played = tournament.sections(folder, results) if results else []
    if results.get("kind") == "tune":
        _report_runs(folder, results["trials"])
        return "search", search.sections(folder, results, played)
    if trained:
        about, *learning = training.run_sections(folder)
        return "run", [*_searched(folder), about, *played[:1], *learning, *played[1:]]
    return "tournament", played


def _searched(folder: Path) -> list[Section]:
    """Of the search that `chicago exploit` made beside its training, if it did."""
    inner = folder / layout.ATTACK
    if not (inner / layout.RESULTS).is_file():
        return []
    return attack.sections(inner, read_results(inner), f"{layout.ATTACK}/")


def _report_runs(top: Path, runs: list[dict[str, Any]]) -> None:
    """Those that lack a report, as all of the first release's do."""
    for folder in (top / run["folder"] for run in runs):
        inside = top.resolve() in folder.resolve().parents
        if inside and (folder / layout.RESULTS).is_file() and not (folder / REPORT).exists():
            report(folder)


def _name(folder: Path) -> str:
    """One run of many is named from the sweep's or the search's folder down."""
    folder = folder.resolve()
    is_one_of_many = (folder.parent.parent / RUN_FILE).is_file() and (folder / RUN_FILE).is_file()
    return "/".join(folder.parts[-3:]) if is_one_of_many else folder.name

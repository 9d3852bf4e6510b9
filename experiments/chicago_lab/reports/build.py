"""Putting a folder's report together."""

import os
import re
from pathlib import Path
from typing import Any

from chicago_env.checks import whole_number
from chicago_env.files import remove, write_atomically
from chicago_lab.configs.schema import TRAINED
from chicago_lab.reports import attack, behaviour, exact, search, study, tournament, training
from chicago_lab.reports.page import REPORT, Section, render
from chicago_lab.storage import layout
from chicago_lab.storage.folders import claim_folder, default_folder, write_json
from chicago_lab.storage.results import STUDIES, read_results
from chicago_lab.storage.training import RUN_FILE, TRAINING_FILE
from chicago_lab.studies.behaviour import Watcher
from chicago_lab.studies.results import study_results
from chicago_lab.studies.runs import find_runs, holds_runs, is_job
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.findings import first_entrant

_MOST_GAMES = 100_000


def report(
    folder: str | os.PathLike,
    *more: str | os.PathLike,
    out: str | os.PathLike | None = None,
    games: int | None = None,
    against: str | None = None,
    overwrite: bool = False,
    workers: int = 1,
) -> Path:
    """Write `report.html` with its plots and tables, and return its path.

    The folder of one tournament, run or sweep gets its own report again. Several folders, a folder
    of runs, or any with `out`, become one study in a new folder, and are only read.

    - `folder`, `more`: finished runs or sweeps, or folders that hold them.
    - `out`: the study's folder; by default, a new one under `studies/`.
    - `games`: the fresh games in which each run's policy is watched, or 0 for none. The default is
      1,000, and fewer for a slow policy.
    - `against`: the variant or agent with whose moves the others' are compared; by default,
      `champion`. The report of a single run makes this comparison only if you name one.
    - `overwrite`: replace the study that is in `out`.

    ### A study's files

    A sweep's folder has the same ones.

    - `table.csv`: a row for each variant and rival, with a column for each factor.
    - `table.tex`: the same table for `\\input`, which needs only `booktabs`. Labels in other
      scripts than Latin need XeLaTeX or LuaLaTeX.
    - `effects.csv`: each level of each factor against its first level, with the interval.
    - `runs.csv`: a row for each run and rival.
    - `plots/`: each figure as a PDF, with its data as CSV.
    - `results.json`: `standings` has each variant's estimate and `ci95`, its `rivals`, `runs` and
      `levels`. `differences` pairs the variants that met the same rivals on the same deals, or
      beyond eight variants each with the first. `factors` and `effects` are as in the table, and
      `cautions` says what was left out or cannot be compared.

    Variants that can be paired share a `group`. Each of the `differences` has a `difference` and
    its `ci95`, and also `ci95_deals`, for these very policies, and `ci95_seeds`, for these very
    deals. Under the rule `rounds`, the same keys with `points_` before them give the mean return.

    Only the first 49 variants are watched.
    """
    folders = [Path(one).expanduser() for one in (folder, *more)]
    for one in folders:
        if not one.is_dir():
            raise ValueError(f"there is no folder {one}; give the one that --out named")
    games = games if games is None else whole_number("games", games, 0, _MOST_GAMES)
    workers = Execution(workers=workers).workers  # which checks it
    if out is None and not more and (is_job(folders[0]) or not holds_runs(folders[0])):
        return _write(folders[0], games, against, workers)
    target = default_folder("study", parent="studies") if out is None else Path(out).expanduser()
    for place in (target.resolve(), *target.resolve().parents):
        if is_job(place) and not (place == target.resolve() and _is_study(place)):
            raise ValueError(
                f"{place} holds results, which a study never changes; choose another --out"
            )
    if _is_study(target) and not overwrite:
        raise ValueError(
            f"{target} already holds a study; choose another folder, or add --overwrite "
            "(in Python, overwrite=True)"
        )
    results = study_results(find_runs(folders), target)
    Watcher(study.folders_of(target, results), against=against)  # a wrong name leaves no folder
    with claim_folder(target, layout.RESULTS, resume=True):
        _remove_figures(target)
        write_json(target / layout.RESULTS, results)
        return _write(target, games, against, workers)


def _remove_figures(folder: Path) -> None:
    """Those that its page links to, and none of the user's own."""
    if (folder / REPORT).is_file():
        links = r'href="(plots/[\w-]+\.(?:pdf|csv)|effects\.csv)"'
        for name in re.findall(links, (folder / REPORT).read_text("utf-8")):
            remove(folder / name)


def _is_study(folder: Path) -> bool:
    return (folder / layout.RESULTS).is_file() and read_results(folder).get("kind") == "study"


def _write(folder: Path, games: int | None, against: str | None, workers: int) -> Path:
    finished, trained = (folder / layout.RESULTS).is_file(), (folder / TRAINING_FILE).is_file()
    if not finished and not trained:
        raise ValueError(
            f"{folder} holds no results.json; if its tournament or run was stopped, "
            "finish it with --resume"
        )
    results = read_results(folder) if finished else {}
    try:
        kind, sections = _sections(folder, results, trained, games, against, workers)
    except (OSError, ValueError):
        raise
    except Exception as error:  # a field of any kind may be missing or mistyped
        names = layout.RESULTS + f" or {TRAINING_FILE}" * (trained or "kind" in results)
        raise ValueError(f"{names} in {folder} is damaged: {error!r}") from error
    page = render("page.html", title=f"Chicago {kind}: {_name(folder)}", sections=sections)
    write_atomically(folder / REPORT, page.encode(errors="replace"))
    return folder / REPORT


def _sections(
    folder: Path,
    results: dict[str, Any],
    trained: bool,
    games: int | None,
    against: str | None,
    workers: int,
) -> tuple[str, list[Section]]:
    def watched(name: str, run: Path) -> list[Section]:
        """Estimates and other agents take long to compile, so one run checks them only if asked."""
        if games == 0 or not (run / layout.RESULTS).is_file():
            return []
        found = Watcher({name: [run]}, games, against, in_depth=bool(against)).behaviour(name)
        return behaviour.sections(folder, {name: found}, in_depth=bool(against))

    if results.get("kind") in ("solve", "exploit"):
        return results["kind"], exact.sections(folder, results)
    if results.get("kind") == "attack":
        return "attack", attack.sections(folder, results)
    if results.get("kind") in STUDIES:
        _report_runs(folder, [run for row in results["standings"] for run in row["runs"]])
        variants = study.folders_of(folder, results)
        watcher = None if games == 0 else Watcher(variants, games, against, workers=workers)
        return results["kind"], [*_searched(folder), *study.sections(folder, results, watcher)]
    played = tournament.sections(folder, results) if results else []
    if results.get("kind") == "tune":
        _report_runs(folder, results["trials"])
        best = watched(f"trial {results['best']['trial']}", folder / results["best"]["folder"])
        return "search", search.sections(folder, results, played, best)
    if trained:
        about, *learning = training.run_sections(folder)
        learning += watched(TRAINED, folder)
        return "run", [*_searched(folder), about, *played[:1], *learning, *played[1:]]
    asked = (games or against) and results["game"] == "cards"
    return "tournament", played + (
        watched(first_entrant(results)["agent"], folder) if asked else []
    )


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

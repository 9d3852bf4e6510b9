"""A tournament's sections of a report, made from its stored results alone."""

from pathlib import Path
from typing import Any

from markupsafe import Markup

from chicago_env.records import Record
from chicago_lab.reports import tournament_plots as plots
from chicago_lab.reports.page import Section, render
from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json
from chicago_lab.tournaments import summary
from chicago_lab.web.replay import write_replay

_MOST_LINEUPS = 70
_MOST_FAULTS = 4


def sections(folder: Path) -> list[Section]:
    """The standings come first. There are none if the folder holds no tournament's results."""
    path, times = folder / layout.RESULTS, folder / layout.TIMES
    results = read_json(path, layout.VERSION) if path.is_file() else {}
    if not results or "kind" in results:  # a sweep's or a search's
        return []
    timing = read_json(times, layout.VERSION) if times.is_file() else {}
    try:
        found = _of_results(folder, results, timing)
    except OSError:
        raise
    except Exception as error:  # a field of any kind may be missing or mistyped
        raise ValueError(f"{path} is damaged: {error!r}") from error
    if games := _sample_games(folder):
        found.insert(-1, Section("Sample games", render("games.html", games=games)))
    return found


def _of_results(folder: Path, results: dict[str, Any], times: dict[str, Any]) -> list[Section]:
    def part(template: str, **context: Any) -> Markup:
        return render(f"{template}.html", results=results, **context)

    standings = part(
        "standings",
        headline=summary.headline(results),
        verdict=summary.verdict(results),
        mishaps=summary.mishaps(results),
        plot=plots.win_rates(folder, results),
    )
    found = [
        Section("Standings", standings),
        Section("Head to head", part("matrix")),
        Section("Ratings", part("ratings", plot=plots.ratings(folder, results))),
    ]
    if len(results["lineups"]) > 1 and results["players"] > 2:
        found.append(Section("Line-ups", part("lineups", most=_MOST_LINEUPS)))
    why = part(
        "why",
        points=summary.point_rows(results),
        habits=summary.habit_rows(results, times),
        plot=plots.points(folder, results) if results["game"] == "cards" else "",
    )
    return [*found, Section("Why", why), Section("Method", part("method"))]


def _sample_games(folder: Path) -> list[dict[str, Any]]:
    """Write a replay page beside each sample's record, and beside those of the first forfeits."""
    paths = sorted((folder / layout.SAMPLES).glob("game-*.json"))
    paths += sorted((folder / layout.FAULTS).glob("game-*.json"))[:_MOST_FAULTS]
    games = []
    for path in paths:
        record = Record.load(path)
        page = write_replay(record, path.with_suffix(".html"), overwrite=True)
        games.append(
            {
                "link": f"{page.parent.name}/{page.name}",
                "number": path.stem.removeprefix("game-").lstrip("0"),
                "seats": list(zip(record.names, record.scores, strict=True)),
                "forfeited": path.parent.name == layout.FAULTS,
            }
        )
    return games

"""A tournament's sections of a report, made from its stored results alone."""

from pathlib import Path
from typing import Any

from markupsafe import Markup

from chicago_env.records import Record
from chicago_lab.reports import tournament_plots as plots
from chicago_lab.reports import tournament_tables as tables
from chicago_lab.reports.page import Section, paragraphs, render, table_html
from chicago_lab.reports.tables import Table
from chicago_lab.statistics.measures import percent
from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json
from chicago_lab.tournaments import summary
from chicago_lab.tournaments.findings import has_challenger, top_two
from chicago_lab.tournaments.verdicts import verdict
from chicago_lab.web.replay import write_replay

Row = dict[str, Any]

_MOST_FAULTS = 4
_MATRIX_COLUMNS = 12


def sections(folder: Path, results: Row) -> list[Section]:
    """The standings come first."""
    standings = [
        paragraphs([summary.headline(results)]),
        paragraphs([verdict(results)], "verdict"),
        paragraphs(summary.mishaps(results), "warning"),
        table_html(tables.standings(results), "standings", titled=has_challenger(results)),
        plots.standings(folder, results),
    ]
    found = [Section("Standings", standings)]
    if adjusted := tables.without_luck(results):
        losses = filter(None, [tables.losses(results)])
        blocks = [table_html(adjusted), *(table_html(one, titled=True) for one in losses)]
        found.append(Section(adjusted.title, blocks))
    if matrix := tables.matrix(results):
        blocks = [table_html(block, "matrix") for block in matrix.blocks(_MATRIX_COLUMNS)]
        found.append(Section(matrix.title, blocks))
    if tables.has_ratings(results):
        ratings = table_html(tables.ratings(results), "ratings")
        found.append(Section("Ratings", [ratings, plots.ratings(folder, results)]))
    if len(results["lineups"]) > 1 and results["players"] > 2 and not has_challenger(results):
        found.append(Section("Line-ups", [table_html(tables.lineups(results))]))
    found.append(_why(folder, results))
    if games := _sample_games(folder, results):
        found.append(Section("Sample games", [render("games.html", games=games)]))
    method = render("method.html", results=results, variance=_variance_removed(results))
    return [*found, Section("Method", [method])]


def _why(folder: Path, results: Row) -> Section:
    points = table_html(tables.points(results), titled=True)
    if results["game"] != "cards":
        return Section("Scores", [points])
    path = folder / layout.TIMES
    times = read_json(path, layout.VERSION) if path.is_file() else {}
    play = table_html(tables.play(results, times), titled=True)
    return Section("Why", [points, plots.points(folder, results), play])


def _variance_removed(results: Row) -> Markup:
    rows = [
        {"agent": row["agent"], "variance removed": percent(row["variance_removed"], 0)}
        for row in results["standings"]
        if row["variance_removed"] is not None
    ]
    note = "How much less an agent's win rate varies than it would with a new deal for each game."
    return table_html(Table.of("", rows, note=note))


def _sample_games(folder: Path, results: Row) -> list[Row]:
    """Write a replay page beside each sample's record, and beside those of the first forfeits."""
    faults = sorted((folder / layout.FAULTS).glob("game-*.json"))[:_MOST_FAULTS]
    paths = {path.name: path for path in (*(folder / layout.SAMPLES).glob("game-*.json"), *faults)}
    best = {row["agent"] for row in top_two(results)}
    games = []
    for _, path in sorted(paths.items()):
        record = Record.load(path)
        page = write_replay(record, path.with_suffix(".html"), overwrite=True)
        # A bot may also fail as it is told how the last round ended.
        if path in faults or not record.finished or "Forfeited: " in record.note:
            marks = ["forfeited"]
        else:
            marks = ["tied" if results.get("tied") else "truncated"] * (record.winner is None)
        if len(results["standings"]) > 2 and best <= set(record.names):
            marks.insert(
                0, "with the strongest rival" if has_challenger(results) else "the top two"
            )
        games.append(
            {
                "link": f"{page.parent.name}/{page.name}",
                "number": path.stem.removeprefix("game-").lstrip("0"),
                "seats": list(zip(record.names, record.scores, strict=True)),
                "marks": marks,
            }
        )
    return games

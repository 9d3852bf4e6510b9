"""The report of a study or a sweep: its sections, and its tables as CSV and LaTeX."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markupsafe import Markup

from chicago_env.files import write_atomically
from chicago_lab.reports import behaviour, study_files, training
from chicago_lab.reports import study_tables as tables
from chicago_lab.reports import study_text as text
from chicago_lab.reports.latex import latex
from chicago_lab.reports.page import Section, paragraphs, render, report_links, table_html
from chicago_lab.reports.panels import SERIES_A_PLOT, panel_plot
from chicago_lab.reports.plots import interval_plot, measure_axis, numbered, save_plot
from chicago_lab.reports.tables import Table
from chicago_lab.statistics.measures import WIN_RATE, measure_of
from chicago_lab.storage.spreadsheet import csv_table
from chicago_lab.studies.behaviour import Behaviour, Watcher
from chicago_lab.studies.contrasts import call_effects
from chicago_lab.tournaments.findings import equal_result
from chicago_lab.tournaments.summary import count

Row = dict[str, Any]

_COLUMNS = 5
_ROWS_A_PLOT = 40
_MOST_WATCHED = 49


def folders_of(folder: Path, results: Row) -> dict[str, list[Path]]:
    """Of each variant's runs."""
    rows = tables.in_order(results)
    return {
        row["agent"]: [
            Path(os.path.normpath(folder.resolve() / run["folder"])) for run in row["runs"]
        ]
        for row in rows
    }


def sections(folder: Path, results: Row, watcher: Watcher | None) -> list[Section]:
    runs = folders_of(folder, results)
    gone = [name for name, own in runs.items() if not all(map(Path.is_dir, own))]
    cards = (row["agent"] for row in tables.in_order(results) if row.get("game") != "dice")
    playable = [name for name in cards if name not in gone]
    watched = watcher.behaviours(playable[:_MOST_WATCHED]) if watcher and playable else {}
    callers = watched if any("call" in one.decisions for one in watched.values()) else {}
    extras = {
        column: {name: row for name, one in callers.items() if (row := one.overall(figure))}
        for column, figure in ((tables.CALL_RATE, "calls"), (tables.CALL_SUCCESS, "call-success"))
    }
    on_calls = call_effects(results, {name: one.call_rates for name, one in callers.items()})
    parts = _tables_and_plots(folder, results, extras, on_calls)
    if gone:
        missing = f"The runs of {count(len(gone), 'variant')} are not where they were"
        parts.insert(0, paragraphs([f"{missing}, so only their results are shown."], "warning"))
    if watcher and len(playable) > _MOST_WATCHED:
        left = f"Only the first {_MOST_WATCHED} of {len(playable):,} variants were watched."
        parts.append(paragraphs([f"{left} A study of fewer folders shows the others."], "note"))
    return [
        Section("Variants", parts),
        *_behaviour(folder, results, watched),
        *training.sections(folder, runs),
        *_runs(folder, results),
    ]


def _behaviour(folder: Path, results: Row, watched: Mapping[str, Behaviour]) -> list[Section]:
    factors = {row["agent"]: study_files.factor_columns(row) for row in results["standings"]}
    return behaviour.sections(folder, watched, factors)


def _tables_and_plots(
    folder: Path, results: Row, extras: tables.Extras, on_calls: list[Row]
) -> list[Markup]:
    parts, for_a_paper = [], []
    plots, factor_plots = numbered("variants"), numbered("factors")
    for rows in tables.kinds(results):
        table, mishaps = tables.variants(results, rows, extras), text.mishaps(rows)
        others = [
            t
            for t in (tables.factor_key(results, rows), tables.effects(results, rows, on_calls))
            if t
        ]
        for_a_paper += [dataclasses.replace(table, note=" ".join([table.note, *mishaps])), *others]
        parts += [*_in_blocks(table), paragraphs(mishaps, "warning")]
        parts += [block for other in others for block in _in_blocks(other)]
        parts += _factor_plot(folder, factor_plots, results, rows, extras)
        for start in range(0, len(rows), _ROWS_A_PLOT):
            parts.append(_plot(folder, next(plots), results, rows[start:][:_ROWS_A_PLOT]))
        parts.append(table_html(tables.leads(results, rows), titled=True))
    files = {
        "table.csv": csv_table(study_files.variant_records(results, extras)),
        "table.tex": latex([table for table in for_a_paper if table.rows]),
    }
    for name, records in (
        ("effects.csv", study_files.effect_records(results, on_calls)),
        ("runs.csv", study_files.run_records(results)),
    ):
        files |= {name: csv_table(records)} if records else {}
    for name, content in files.items():
        write_atomically(folder / name, content.encode(errors="replace"))
    links = Markup(" · ").join(Markup('<a href="{0}">{0}</a>').format(name) for name in files)
    return [
        paragraphs(text.cautions(results), "warning"),
        Markup("<p>{}</p>").format(links),
        *parts,
    ]


def _in_blocks(table: Table) -> list[Markup]:
    blocks = table.blocks(_COLUMNS) if table.rows else []
    return [table_html(block, "variants", titled=block is blocks[0]) for block in blocks]


def _plot(folder: Path, name: str, results: Row, rows: list[Row]) -> Markup:
    measure = measure_of(rows[0])
    data = [
        {"variant": row["agent"], "rate": measure.value(row)}
        | dict(zip(("low", "high"), measure.bounds(row), strict=True))
        for row in rows
    ]
    lines = [equal_result(row, row["players"]) for row in rows if "players" in row]
    figure, axes = interval_plot(data, lines)
    for place, row in enumerate(rows):
        values = [measure.value(run) for run in row["runs"]]
        axes.plot(values, [place] * len(values), "|", color="#555555")
    measure_axis(axes.xaxis, measure)
    caption = f"{text.title(results, rows)}. Bars are the 95% intervals for all rivals together."
    caption += " Each tick is one run." * any(len(row["runs"]) > 1 for row in rows)
    caption += " Equal agents would lie on the dashed line." * bool(lines)
    return save_plot(folder, name, figure, data, caption)


def _factor_plot(
    folder: Path, names: Any, results: Row, rows: list[Row], extras: tables.Extras
) -> list[Markup]:
    """Across the factor with most levels, with a line for each setting of the others."""
    everywhere = [
        f for f in results.get("factors", []) if all(r["levels"][f["name"]] for r in rows)
    ]
    if len(rows) < 2 or not everywhere:
        return []
    across, measure, data = max(everywhere, key=lambda f: len(f["levels"])), measure_of(rows[0]), []
    for row in rows:
        rest = (f"{n}={v}" for n, v in row["levels"].items() if v and n != across["name"])
        case = row["levels"][across["name"]]
        point = {"variant": ", ".join(rest) or "each variant", "case": case}
        own = dict(
            zip(("rate", "low", "high"), (measure.value(row), *measure.bounds(row)), strict=True)
        )
        figures = {column: found.get(row["agent"]) for column, found in extras.items()}
        for panel, one in ({measure.title: own} | figures).items():
            if one:
                shown = {
                    "place": across["levels"].index(case),
                    "is_share": one is not own or measure is WIN_RATE,
                }
                numbers = {key: one[key] for key in ("rate", "low", "high")}
                data.append((row, point | {"panel": panel} | shown | numbers))
    if len({point["variant"] for _, point in data}) > SERIES_A_PLOT:
        return []
    figure = panel_plot([point for _, point in data], across=across["name"])
    records = [
        {"variant": row["agent"]}
        | study_files.factor_columns(row)
        | {key: point[key] for key in ("panel", "rate", "low", "high")}
        for row, point in data
    ]
    caption = f"The table's figures across {across['name']}, with their 95% intervals."
    return [save_plot(folder, next(names), figure, records, caption)]


def _runs(folder: Path, results: Row) -> list[Section]:
    variants = []
    for row in tables.in_order(results):
        seeds = {run["folder"]: f"seed {run['seed']}" for run in row["runs"]}
        if links := report_links(folder, seeds):
            variants.append((row["agent"], [(seeds[name], link) for name, link in links.items()]))
    return [Section("Runs", [render("runs.html", variants=variants)])] if variants else []

"""A sweep's sections of a report, and its table as CSV and LaTeX."""

import dataclasses
from pathlib import Path
from typing import Any

from markupsafe import Markup

from chicago_env.files import write_atomically
from chicago_lab.reports import sweep_tables as tables
from chicago_lab.reports import training
from chicago_lab.reports.latex import latex
from chicago_lab.reports.page import Section, paragraphs, render, report_links, table_html
from chicago_lab.reports.plots import interval_plot, measure_axis, numbered, save_plot
from chicago_lab.statistics.measures import measure_of
from chicago_lab.storage.spreadsheet import csv_table

Row = dict[str, Any]

_COLUMNS = 5
_ROWS_A_PLOT = 40
_FILES = Markup('<p>For a paper: <a href="table.csv">CSV</a> · <a href="table.tex">LaTeX</a></p>')


def sections(folder: Path, results: Row) -> list[Section]:
    _write_for_a_paper(folder, results)
    parts, plots = [paragraphs(tables.cautions(results), "warning"), _FILES], numbered("variants")
    for group in tables.groups(results):
        blocks = tables.variants(results, group).blocks(_COLUMNS)
        parts += [table_html(block, "variants", titled=block is blocks[0]) for block in blocks]
        parts.append(paragraphs(tables.mishaps(group), "warning"))
        for start in range(0, len(group), _ROWS_A_PLOT):
            parts.append(_plot(folder, next(plots), results, group[start:][:_ROWS_A_PLOT]))
        parts.append(table_html(tables.leads(results, group), titled=True))
    runs = {
        row["agent"]: [folder / run["folder"] for run in row["runs"]]
        for row in results["standings"]
    }
    return [Section("Variants", parts), *training.sections(folder, runs), *_runs(folder, results)]


def _write_for_a_paper(folder: Path, results: Row) -> None:
    captioned = []
    for group in tables.groups(results):
        table = tables.variants(results, group)
        note = " ".join([table.note, *tables.mishaps(group)])
        captioned.append(dataclasses.replace(table, note=note))
    for name, text in (("csv", csv_table(tables.records(results))), ("tex", latex(captioned))):
        write_atomically(folder / f"table.{name}", text.encode(errors="replace"))


def _plot(folder: Path, name: str, results: Row, group: list[Row]) -> Markup:
    measure = measure_of(group[0])
    data = [
        {"variant": row["agent"], "rate": measure.value(row)}
        | dict(zip(("low", "high"), measure.bounds(row), strict=True))
        for row in group
    ]
    players = group[0].get("players")
    figure, axes = interval_plot(data, players and measure.even(players))
    for place, row in enumerate(group):
        values = [measure.value(run) for run in row["runs"]]
        axes.plot(values, [place] * len(values), "|", color="#555555")
    measure_axis(axes.xaxis, measure)
    caption = (
        f"{tables.title(results, group)}. Bars are 95% intervals across "
        f"{results['intervals_span']}, for all rivals together."
    )
    caption += " Each tick is one seed." * (len(results["seeds"]) > 1)
    caption += " The dashed line marks a fair share." * bool(players)
    return save_plot(folder, name, figure, data, caption)


def _runs(folder: Path, results: Row) -> list[Section]:
    variants = []
    for row in results["standings"]:
        seeds = {run["folder"]: f"seed {run['seed']}" for run in row["runs"]}
        if links := report_links(folder, seeds):
            variants.append((row["agent"], [(seeds[name], link) for name, link in links.items()]))
    return [Section("Runs", [render("runs.html", variants=variants)])] if variants else []

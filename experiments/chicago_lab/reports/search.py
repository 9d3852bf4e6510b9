"""A search's sections of a report."""

import itertools
from pathlib import Path
from typing import Any

from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from chicago_lab.reports import search_tables as tables
from chicago_lab.reports import training
from chicago_lab.reports.page import Section, paragraphs, report_links, table_html
from chicago_lab.reports.plots import margins, measure_axis, new_plot, save_plot
from chicago_lab.statistics.measures import measure_of

Row = dict[str, Any]


def sections(
    folder: Path, results: Row, played: list[Section], watched: list[Section]
) -> list[Section]:
    """`played` are those of the best trial's games on fresh deals, and `watched` of its moves."""
    links, best = (
        report_links(folder, (trial["folder"] for trial in results["trials"])),
        results["best"],
    )
    trials = [
        paragraphs([tables.verdict(results)], "verdict"),
        paragraphs(tables.mishaps(results), "warning"),
        _plot(folder, results),
        table_html(tables.trials(results, links), "trials"),
    ]
    name = f"trial {best['trial']}"
    fresh = Section(f"{name.capitalize()} on fresh deals", played[0].parts)
    learning = training.sections(folder, {name: [folder / best["folder"]]})
    return [Section("Trials", trials), fresh, *learning, *watched, *played[1:]]


def _plot(folder: Path, results: Row) -> Markup:
    measure = measure_of(results["best"])
    rows = [
        {"trial": trial["trial"], "rate": measure.value(trial)}
        | dict(zip(("low", "high"), measure.bounds(trial), strict=True))
        | trial["settings"]
        for trial in results["trials"]
    ]
    figure, axes = new_plot()
    numbers, values = ([row[key] for row in rows] for key in ("trial", "rate"))
    axes.errorbar(numbers, values, margins(rows), fmt="o")
    axes.step(numbers, list(itertools.accumulate(values, max)), where="post")
    axes.set_xlabel("trial")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    measure_axis(axes.yaxis, measure)
    caption = (
        f"{tables.conditions(results)} Bars are 95% intervals over the deals, "
        "and the line is the highest so far."
    )
    return save_plot(folder, "trials", figure, rows, caption)

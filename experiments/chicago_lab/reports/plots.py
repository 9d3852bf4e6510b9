"""Plots in the report's style. Each is embedded in the page, and saved as a PDF with its data."""

import base64
import io
import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator, PercentFormatter

from chicago_env.files import write_atomically
from chicago_lab.reports.lettering import Lettering, as_label, labels_for
from chicago_lab.reports.page import render
from chicago_lab.statistics.measures import WIN_RATE, Measure
from chicago_lab.storage.spreadsheet import csv_table

# Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555", "#f0e442")

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e3e3",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "chicago",  # equal plots give equal files
}


def new_plot(height: float = 3.0, width: float = 5.0, **subplots: Any) -> tuple[Figure, Any]:
    """A figure and its axes. At this width, in inches, its text can still be read on a phone."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        return figure, figure.subplots(**subplots)


def measure_axis(axis: Any, measure: Measure, prefix: str = "") -> None:
    if measure is WIN_RATE:
        axis.set_major_formatter(PercentFormatter(1))
    axis.set_label_text(prefix + measure.title + " in points" * (measure is not WIN_RATE))
    axis.grid(True)


def difference_axis(axis: Any, measure: Measure, prefix: str) -> None:
    if measure is WIN_RATE:
        axis.set_major_formatter(PercentFormatter(1, symbol=None))
    axis.set_label_text(f"{prefix}{measure.title}, in {measure.difference_unit}")
    axis.grid(True)


def margins(rows: Sequence[Mapping[str, Any]]) -> list[list[float]]:
    """For error bars, from each row's `rate`, `low` and `high`."""
    return [[abs(row[side] - row["rate"]) for row in rows] for side in ("low", "high")]


def row_plot(names: Sequence[str], extra_height: float = 0) -> tuple[Figure, Any]:
    """Axes with a row for each name, from the top down."""
    figure, axes = new_plot(height=0.8 + 0.3 * len(names) + extra_height)
    beside = {"xytext": (-6, 0), "textcoords": "offset points", "ha": "right", "va": "center"}
    for place, label in enumerate(labels_for(names)):
        as_label(
            axes.annotate("", (0, place), xycoords=axes.get_yaxis_transform(), **beside), label
        )
    axes.set(yticks=[], ylim=(len(names) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return figure, axes


def interval_plot(rows: Sequence[Mapping[str, Any]], lines: Sequence[float]) -> tuple[Figure, Any]:
    """Each row holds a name, a value, and the two ends of its interval, in that order.

    A dashed line crosses each row at its value in `lines`, if there are any.
    """
    names, *figures = zip(*(row.values() for row in rows), strict=True)
    values, lows, highs = np.array(figures)
    figure, axes = row_plot(names)
    edges = np.arange(len(lines))[:, None] + [-0.5, 0.5]
    axes.plot(np.repeat(lines, 2), edges.ravel(), color="#777777", linestyle="--", linewidth=1)
    errors = np.maximum([values - lows, highs - values], 0)
    axes.errorbar(values, range(len(rows)), xerr=errors, fmt="o", markersize=5, capsize=4)
    return figure, axes


def numbered(name: str) -> Iterator[str]:
    """Names for several plots of one kind."""
    return (f"{name}-{number}" if number > 1 else name for number in itertools.count(1))


def _drawn(figure: Figure, kind: str, style: dict[str, Any], **metadata: None) -> bytes:
    file = io.BytesIO()
    with matplotlib.rc_context(_STYLE | style):
        figure.savefig(file, format=kind, metadata=metadata)
    return file.getvalue()


def save_plot(
    folder: Path, name: str, figure: Figure, rows: Sequence[Mapping[str, Any]], caption: str
) -> Markup:
    """Write `plots/NAME.pdf` and `.csv`, and give the figure's HTML."""
    plots = folder / "plots"
    plots.mkdir(exist_ok=True)
    lettering = Lettering(figure)
    with lettering.for_a_browser() as style:
        image = base64.b64encode(_drawn(figure, "svg", style, Date=None)).decode()
    pdf = _drawn(figure, "pdf", lettering.for_print(), CreationDate=None)
    write_atomically(plots / f"{name}.pdf", pdf, durable=False)
    write_atomically(plots / f"{name}.csv", csv_table(rows), durable=False)
    return render("figure.html", name=name, image=image, caption=caption + lettering.remark)

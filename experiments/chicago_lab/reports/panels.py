"""Plots that set several variants side by side, with a mark and an interval for each."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from chicago_lab.reports.lettering import as_label, labels_for
from chicago_lab.reports.plots import COLOURS, margins, new_plot

Row = dict[str, Any]

SERIES_A_PLOT = 7

_MARKERS = "os^Dv<>"
_BELOW = {"textcoords": "offset points", "ha": "center", "va": "top"}
_LEGEND_COLUMNS = 60
_LETTERS_ACROSS = 76  # of small text, over a whole figure


def _style(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number], "marker": _MARKERS[number], "markersize": 4, "linewidth": 1}


def _with_legend(rows: Sequence[Row], height: float, **grid: Any) -> tuple[Figure, Any, list[str]]:
    variants = list(dict.fromkeys(row["variant"] for row in rows))
    figure, axes = new_plot(height + 0.2 * len(variants), squeeze=False, **grid)
    marks = [Line2D([], [], **_style(number)) for number in range(len(variants))]
    legend = figure.legend(marks, ["-"] * len(marks), loc="outside upper left", frameon=False)
    for text, label in zip(legend.get_texts(), labels_for(variants, _LEGEND_COLUMNS), strict=True):
        as_label(text, label)
    return figure, axes.ravel(), variants


def panel_plot(rows: Sequence[Row], upward: str = "", across: str = "") -> Figure:
    """Each row is a `variant`'s `rate` in one `case` of a `panel`, whose `place` orders the cases.

    With `upward` the panels share one axis of that name. Otherwise each is named for its own, and
    they all vary `across` one thing.
    """
    panels = list(dict.fromkeys(row["panel"] for row in rows))
    columns = 2 if len(panels) == 4 else 1
    lines = max(len(panels) // columns, 1)
    height = 0.5 + (2.1 if columns > 1 or lines == 1 else 1.55) * lines
    figure, grid, variants = _with_legend(
        rows, height, nrows=lines, ncols=columns, sharey=bool(upward)
    )
    for axes, panel in zip(grid, panels, strict=False):
        own = [row for row in rows if row["panel"] == panel]
        cases = dict(sorted({(row["place"], row["case"]) for row in own}))
        for number, variant in enumerate(variants):
            series = sorted((r for r in own if r["variant"] == variant), key=lambda r: r["place"])
            shift = 0.5 * ((number + 0.5) / len(variants) - 0.5)
            places = [list(cases).index(row["place"]) + shift for row in series]
            rates = [row["rate"] for row in series]
            axes.errorbar(places, rates, margins(series), linestyle=":", **_style(number))
        width = max(_LETTERS_ACROSS // (columns * len(cases)), 6)
        axes.set(xticks=range(len(cases)), xticklabels=[], xlim=(-0.5, len(cases) - 0.5))
        for place, label in enumerate(labels_for(list(cases.values()), 3 * width)):
            text = axes.annotate("", (place, 0), (0, -6), axes.get_xaxis_transform(), **_BELOW)
            as_label(text, textwrap.fill(label, width), size=7.5)
        deepest = max(text.get_text().count("\n") for text in axes.texts) + 1
        axes.set_xlabel(panel if upward else across, fontsize=8.5, labelpad=9 * deepest)
        if axes.get_subplotspec().is_first_col():
            axes.set_ylabel(upward or panel, fontsize=9)
        if own[0].get("is_share", True):
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if upward else None))
        axes.tick_params(axis="y", labelsize=8)
        axes.grid(axis="y")
    return figure


def calibration_plot(rows: Sequence[Row], upward: str) -> Figure:
    figure, (axes,), variants = _with_legend(rows, 3.4)
    for number, variant in enumerate(variants):
        series = sorted((r for r in rows if r["variant"] == variant), key=lambda r: r["place"])
        estimates, rates = ([row[key] for row in series] for key in ("estimate", "rate"))
        axes.errorbar(estimates, rates, margins(series), linestyle=":", **_style(number))
    middle = float(np.mean([row["estimate"] for row in rows]))
    axes.axline((middle, middle), slope=1, color="#777777", linestyle="--", linewidth=1)
    axes.set(xlabel=f"its estimate of the {rows[0]['panel']}", ylabel=upward)
    axes.grid(True)
    for axis in (axes.xaxis, axes.yaxis) if "%" in rows[0]["case"] else ():
        axis.set_major_formatter(PercentFormatter(1))
    return figure

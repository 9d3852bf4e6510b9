"""Plots in the report's style. Each is embedded in the page, and saved as a PDF with its data."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from chicago_env.files import write_atomically
from chicago_lab.reports.page import render
from chicago_lab.storage.spreadsheet import csv_table

# Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555", "#f0e442")

_LONGEST_LABEL = 28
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


def plain(text: str) -> str:
    """A user's text as a label: printable, short, and never read as a formula."""
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    if len(text) > _LONGEST_LABEL:
        half = _LONGEST_LABEL // 2
        text = f"{text[: half - 1]}…{text[-half:]}"
    return text.replace("$", r"\$")


def _drawn(figure: Figure, kind: str, **metadata: None) -> bytes:
    file = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format=kind, metadata=metadata)
    return file.getvalue()


def save_plot(
    folder: Path, name: str, figure: Figure, rows: Sequence[Mapping[str, Any]], caption: str
) -> Markup:
    """Write `plots/NAME.pdf` and `.csv`, and give the figure's HTML."""
    plots = folder / "plots"
    plots.mkdir(exist_ok=True)
    write_atomically(plots / f"{name}.pdf", _drawn(figure, "pdf", CreationDate=None), durable=False)
    write_atomically(plots / f"{name}.csv", csv_table(rows), durable=False)
    image = base64.b64encode(_drawn(figure, "svg", Date=None)).decode()
    return render("figure.html", name=name, image=image, caption=caption)

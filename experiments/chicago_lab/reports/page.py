"""The frame of a report, and the templates that fill it."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from chicago_env.rendering.labels import short_labels
from chicago_lab.reports.tables import Table

REPORT = "report.html"


class Section(NamedTuple):
    title: str
    parts: list[Markup]


def breakable(name: str) -> Markup:
    """An agent's name, which a narrow screen may wrap at its brackets, slashes and colons."""
    return Markup("<wbr>").join(re.split(r"(?=\()|(?<=[/\\:=._])(?!\d)", name))


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("chicago_lab.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(breakable=breakable, short_labels=short_labels)
    return templates


def render(template: str, /, **context: Any) -> Markup:
    return Markup(_templates().get_template(template).render(context))


def paragraphs(sentences: Iterable[str], kind: str = "") -> Markup:
    """`kind` is `verdict`, `warning` or `note`."""
    return Markup().join(Markup('<p class="{}">{}</p>\n').format(kind, text) for text in sentences)


def table_html(table: Table | None, kind: str = "", titled: bool = False) -> Markup:
    if table is None or not table.rows:
        return Markup()
    return render("table.html", table=table, kind=kind, titled=titled)


def report_links(top: Path, folders: Iterable[str]) -> dict[str, str]:
    """By folder, for the runs below `top` that have a report."""
    return {name: f"{name}/{REPORT}" for name in folders if (top / name / REPORT).is_file()}

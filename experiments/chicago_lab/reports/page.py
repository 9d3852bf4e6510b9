"""The frame of a report, and the templates that fill it."""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup


class Section(NamedTuple):
    title: str
    html: Markup


def percent(rate: float | None, digits: int = 1) -> str:
    return "–" if rate is None else f"{rate:z.{digits}%}"


def interval(bounds: Sequence[float | None] | None, digits: int = 1) -> str:
    """Two rates as a range of percentages."""
    if bounds is None or bounds[0] is None:
        return "–"
    return f"{100 * bounds[0]:.{digits}f} to {percent(bounds[1], digits)}"


def breakable(name: str) -> Markup:
    """An agent's name, which a narrow screen may wrap at its brackets, slashes and colons."""
    return Markup("<wbr>").join(re.split(r"(?=\()|(?<=[/\\:=])", name))


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("chicago_lab.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        breakable=breakable, percent=percent, interval=interval, thousands="{:,}".format
    )
    return templates


def render(template: str, /, **context: Any) -> Markup:
    return Markup(_templates().get_template(template).render(context))

"""Tables for a paper, set with booktabs."""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from chicago_env.events import printable
from chicago_env.rendering.labels import columns_of
from chicago_lab.reports.tables import CONTINUED, Cell, Table

_MOST_COLUMNS = 4
_MOST_LINES = 26  # which leaves room for a long caption on a page of the class `article`
_LETTERS_A_LINE = 16  # of a name that wraps
_PREAMBLE = (
    "% Needs \\usepackage{booktabs}. Labels in other scripts than Latin need XeLaTeX or LuaLaTeX,\n"
    "% and a font that has them.\n"
)
_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        # At the start of a row, these would be read as options of the line before.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def as_text(text: str) -> str:
    """With nothing left that TeX would obey, or join into a dash or a quotation mark."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", printable(text).translate(_ESCAPES))


def _figure(text: str) -> str:
    return as_text(text).replace("-", "$-$")


def _cell(cell: Cell) -> str:
    if not cell.bounds:
        return _figure(cell.text)
    lines = rf"{_figure(cell.text)}\\\scriptsize {_figure(cell.bounds)}"
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"


def _box(text: str, width: float, side: str, edge: str) -> str:
    """A long label wraps, at its spaces and after its signs."""
    if columns_of(text) <= 70 * width:
        return as_text(text)
    breakable = r"\allowbreak{}".join(
        map(as_text, re.split(r"(?=\()|(?<=[/\\:=_])|(?<=\.)(?!\d)", text))
    )
    return rf"\parbox[{edge}]{{{width}\linewidth}}{{\ragged{side} {breakable}\strut}}"


def _tabular(table: Table) -> list[str]:
    heads = [table.columns[0], *(_box(column, 0.15, "left", "b") for column in table.columns[1:])]
    rows = [
        [_box(name.text, 0.27, "right", "t"), *map(_cell, cells)] for name, *cells in table.cells
    ]
    return [
        rf"\begin{{tabular}}{{l{'r' * (len(heads) - 1)}}}",
        r"\toprule",
        " & ".join(heads) + r" \\",
        r"\midrule",
        "\n\\addlinespace\n".join(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _pages(table: Table) -> Iterator[Table]:
    """A float cannot break, so the rows that overflowed its page would be lost."""
    start = lines = 0
    title = table.title
    for end, (name, *_) in enumerate(table.cells):
        height = max(2, -(-columns_of(name.text) // _LETTERS_A_LINE))
        if lines and lines + height > _MOST_LINES:
            yield dataclasses.replace(table, title=title, rows=table.rows[start:end])
            start, lines, title = end, 0, table.title.removesuffix(CONTINUED) + CONTINUED
        lines += height
    yield dataclasses.replace(table, title=title, rows=table.rows[start:])


def latex(tables: Sequence[Table]) -> str:
    """A float for each table, or for each part of one that is too wide or too long."""
    lines = []
    for table in tables:
        for part in (page for block in table.blocks(_MOST_COLUMNS) for page in _pages(block)):
            caption = as_text(f"{part.title}. {table.note}")
            lines += [
                "",
                r"\begin{table}",
                rf"\caption{{{caption}}}",
                r"\smallskip\centering\small\setlength{\tabcolsep}{4pt}",
                *_tabular(part),
                r"\end{table}",
            ]
    return _PREAMBLE + "\n".join(lines) + "\n"

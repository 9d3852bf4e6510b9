"""Tables for a paper, set with booktabs."""

import re
from collections.abc import Sequence

from chicago_env.records.events import printable
from chicago_lab.reports.tables import Cell, Table

_MOST_COLUMNS = 4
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
    return rf"\shortstack[r]{{{_figure(cell.text)}\\\scriptsize {_figure(cell.bounds)}}}"


def _box(text: str, width: float, side: str) -> str:
    """A long label wraps, at its spaces and after its signs."""
    if len(text) <= 80 * width:
        return as_text(text)
    breakable = r"\allowbreak{}".join(map(as_text, re.split(r"(?<=[/\\:=_(.])", text)))
    return rf"\parbox[b]{{{width}\linewidth}}{{\ragged{side} {breakable}}}"


def _tabular(table: Table) -> list[str]:
    heads = [table.columns[0], *(_box(column, 0.13, "left") for column in table.columns[1:])]
    rows = [[_box(name.text, 0.3, "right"), *map(_cell, cells)] for name, *cells in table.cells]
    return [
        rf"\begin{{tabular}}{{l{'r' * (len(heads) - 1)}}}",
        r"\toprule",
        " & ".join(heads) + r" \\",
        r"\midrule",
        "\n\\addlinespace\n".join(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]


def latex(tables: Sequence[Table]) -> str:
    """A float for each table, or for each part of one that is too wide."""
    lines = []
    for table in tables:
        for block in table.blocks(_MOST_COLUMNS):
            caption = rf"\caption{{{as_text(f'{block.title}. {table.note}')}}}"
            lines += [
                "",
                r"\begin{table}",
                r"\centering",
                caption,
                *_tabular(block),
                r"\end{table}",
            ]
    return _PREAMBLE + "\n".join(lines) + "\n"

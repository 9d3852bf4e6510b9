"""Tables for a paper, set with booktabs."""

import dataclasses
import math
import re
from collections.abc import Iterator, Sequence

from chicago_env.events import printable
from chicago_env.rendering.labels import columns_of
from chicago_lab.reports.tables import CONTINUED, Cell, Table

_MOST_LINES = 26  # which leaves room for a long caption on a page of the class `article`
_LETTERS_A_PAGE = 62  # across it, in the table's type
_FEWEST_LETTERS = 8
# Shares of the line: a column of names at most, one of figures, and the space between two.
_WIDEST_NAME, _FIGURE, _GAP = 0.27, 0.175, 0.025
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
        is_number = re.fullmatch(r"[-+\d.,%]+", cell.text)
        return _figure(cell.text) if is_number else _box(cell.text, _FIGURE - _GAP, "left", "t")
    lines = rf"{_figure(cell.text)}\\\scriptsize {_figure(cell.bounds)}"
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"


def _letters(text: str) -> float:
    """Its width in usual letters."""
    return columns_of(text) + sum(0.4 * c.isupper() + 0.5 * (c in "mwMW") for c in text)


def _box(text: str, width: float, side: str, edge: str) -> str:
    """A long label wraps: at its spaces, after its signs, and within a word that fills a line."""
    letters = int(_LETTERS_A_PAGE * width)
    if _letters(text) <= letters:
        return as_text(text)
    pieces = re.split(r"(?=\()|(?<=[/\\:=_ ])|(?<=\.)(?!\d)", text)
    parts = (part for p in pieces for part in ([p] if _letters(p.strip()) <= letters else p))
    breakable = r"\allowbreak{}".join(map(as_text, parts))
    return rf"\parbox[{edge}]{{{width:.2f}\linewidth}}{{\ragged{side} {breakable}\strut}}"


def _name_widths(table: Table) -> list[float]:
    """As shares of the line. Headings may wrap, and there is room for one figure at least."""
    columns = [[row[at].text for row in table.cells] for at in range(table.names + 1)]
    letters = [max(_FEWEST_LETTERS, *map(_letters, column)) for column in columns]
    widths = [min(count / _LETTERS_A_PAGE + 0.005, _WIDEST_NAME) for count in letters]
    room = 1 - _FIGURE - _GAP * len(widths)
    return [width * min(1, room / sum(widths)) for width in widths]


def _tabular(table: Table, widths: list[float]) -> list[str]:
    names = len(widths)
    heads = [
        _box(text, width, "right", "b") for text, width in zip(table.columns, widths, strict=False)
    ]
    heads += [_box(column, _FIGURE - _GAP, "left", "b") for column in table.columns[names:]]
    rows = [
        [_box(cell.text, width, "right", "t") for cell, width in zip(row, widths, strict=False)]
        + [_cell(cell) for cell in row[names:]]
        for row in table.cells
    ]
    return [
        rf"\begin{{tabular}}{{{'l' * names}{'r' * (len(heads) - names)}}}",
        r"\toprule",
        " & ".join(heads) + r" \\",
        r"\midrule",
        "\n\\addlinespace\n".join(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _pages(table: Table, widths: list[float]) -> Iterator[Table]:
    """A float cannot break, so the rows that overflowed its page would be lost."""
    start = lines = 0
    title = table.title
    for end, row in enumerate(table.cells):
        filled = (
            _letters(c.text) / (_LETTERS_A_PAGE * w) for c, w in zip(row, widths, strict=False)
        )
        height = max(2, *map(math.ceil, filled))
        if lines and lines + height > _MOST_LINES:
            yield dataclasses.replace(table, title=title, rows=table.rows[start:end])
            start, lines, title = end, 0, table.title.removesuffix(CONTINUED) + CONTINUED
        lines += height
    yield dataclasses.replace(table, title=title, rows=table.rows[start:])


def latex(tables: Sequence[Table]) -> str:
    """A float for each table, or for each part of one that is too wide or too long."""
    lines = []
    for table in tables:
        widths = _name_widths(table)
        figures = max(int((1 - sum(widths) - _GAP * len(widths)) / _FIGURE), 1)
        for part in (page for block in table.blocks(figures) for page in _pages(block, widths)):
            caption = as_text(f"{part.title}. {table.note}")
            lines += [
                "",
                r"\begin{table}\emergencystretch=\linewidth",  # for long names in the caption
                rf"\caption{{{caption}}}",
                r"\smallskip\centering\small\setlength{\tabcolsep}{4pt}",
                *_tabular(part, widths),
                r"\end{table}",
            ]
    return _PREAMBLE + "\n".join(lines) + "\n"

"""Results as tables at the terminal."""

import dataclasses
from typing import Any

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from chicago_env.events import printable
from chicago_env.rendering.labels import columns_of, short_labels
from chicago_lab.reports import tournament_tables as tables
from chicago_lab.reports.tables import Cell, Table
from chicago_lab.tournaments import summary
from chicago_lab.tournaments.verdicts import verdict

_WIDTH_IN_A_LOG = 1000
_ROOM_FOR_NAMES = 16
_WIDEST_HEADING = 24


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_LOG  # so that no name is broken over two lines
    return console


def say(*sentences: str) -> None:
    for sentence in sentences:
        _console().print(f"\n{printable(sentence)}")


def _text(cell: Cell) -> str:
    return printable(f"{cell.text} ({cell.bounds})" if cell.bounds else cell.text)


def _fitting(table: Table, width: int) -> list[Table]:
    """In as few blocks as leave every figure whole, and room for the names."""

    def needed(block: Table) -> int:
        columns = zip(block.columns, *([*map(_text, row)] for row in block.cells), strict=True)
        widths = [max(map(columns_of, column)) + 2 for column in columns]
        return sum(widths) - max(0, widths[block.names] - _ROOM_FOR_NAMES)

    for most in range(len(table.columns), 1, -1):
        if max(map(needed, blocks := table.blocks(most))) <= width:
            return blocks
    return table.blocks(1)


def print_table(table: Table | None) -> None:
    if table is None or not table.rows:
        return
    console, headings = _console(), [*map(printable, table.columns)]
    if console.is_terminal:
        headings = short_labels(headings, _WIDEST_HEADING, "..")
    for block in _fitting(dataclasses.replace(table, columns=headings), console.width):
        shown = rich.table.Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for index, column in enumerate(block.columns):
            if index <= block.names:
                shown.add_column(Text(column), overflow="fold")
            else:
                shown.add_column(Text(column), justify="right", no_wrap=True)
        for row in block.cells:
            shown.add_row(*(Text(_text(cell)) for cell in row))
        console.print(f"\n{printable(block.title)}", style="bold")
        console.print(shown)
    if table.note:
        console.print(printable(table.note), style="dim")


def print_results(results: dict[str, Any], times: dict[str, Any] | None = None) -> None:
    _console().print(summary.headline(results))
    print_table(tables.standings(results))
    print_table(tables.without_luck(results))
    print_table(tables.losses(results))
    say(verdict(results), *summary.mishaps(results))
    if len(results["standings"]) > 2 and (matrix := tables.matrix(results)):
        bare = [[cell.text for cell in row] for row in matrix.cells]
        print_table(dataclasses.replace(matrix, rows=bare))
    print_table(tables.points(results))
    print_table(tables.play(results, times))

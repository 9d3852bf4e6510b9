"""Results as tables at the terminal."""

from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from chicago_lab.tournaments import summary

_WIDEST_MATRIX = 10
_WIDTH_IN_A_LOG = 1000


def _print_table(console: Console, title: str, rows: Sequence[dict[str, Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in rows[0]:
        if column == "agent":
            table.add_column(column, overflow="fold", min_width=8)
        else:
            table.add_column(column, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(f"{v:.2f}" if isinstance(v, float) else str(v)) for v in row.values()))
    console.print(f"\n{title}", style="bold")
    console.print(table)


def _rate(row: dict[str, Any]) -> dict[str, str]:
    low, high = row["ci95"]
    return {"win rate": f"{row['win_rate']:.1%}", "95% interval": f"{100 * low:.1f} to {high:.1%}"}


def _challenges(results: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"agent": lineup["agents"][-1], **_rate(lineup["standings"][0])}
        for lineup in results["lineups"]
    ]


def _standings(results: dict[str, Any]) -> list[dict[str, Any]]:
    ratings = {row["agent"]: row for row in results["ratings"]}
    rows = []
    for place, row in enumerate(results["standings"], 1):
        rating = ratings[row["agent"]]
        rows.append(
            {
                "#": place,
                "agent": row["agent"],
                "games": f"{row['games']:,}",
                "wins": f"{row['wins']:,}",
                **_rate(row),
                "Elo": f"{round(rating['elo']):+} +/-{rating['ci95'][1] - rating['elo']:.0f}",
            }
        )
    return rows


def _matrix(results: dict[str, Any]) -> list[dict[str, Any]]:
    agents, matrix = results["head_to_head"]["agents"], results["head_to_head"]["matrix"]
    return [
        {"#": place, "agent": agent}
        | {f"v {n}": f"{cell['share']:.1%}" if cell else "-" for n, cell in enumerate(row, 1)}
        for place, (agent, row) in enumerate(zip(agents, matrix, strict=True), 1)
    ]


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_LOG  # so that no name is broken over two lines
    return console


def print_tables(tables: dict[str, list[dict[str, Any]]]) -> None:
    """Each table that has rows, under its title."""
    for title, rows in tables.items():
        if rows:
            _print_table(_console(), title, rows)


def print_results(results: dict[str, Any], times: dict[str, Any] | None = None) -> None:
    console = _console()
    console.print(summary.headline(results))
    _print_table(console, "Standings (per seat played)", _standings(results))
    for sentence in filter(None, (summary.verdict(results), *summary.mishaps(results))):
        console.print()
        console.print(sentence)
    tables = {
        "Points a game": summary.point_rows(results),
        "Play": summary.habit_rows(results, times),
    }
    if results["format"] == "challenger" and len(results["lineups"]) > 1:
        tables = {"The challenger among copies of": _challenges(results)} | tables
    elif 2 < len(results["standings"]) <= _WIDEST_MATRIX:
        tables = {"Head to head (the row's share)": _matrix(results)} | tables
    print_tables(tables)

"""A table of text, which the terminal, a page and LaTeX each set in their own way."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from chicago_lab.statistics.measures import Measure

CONTINUED = ", continued"


class Cell(NamedTuple):
    text: str
    bounds: str = ""  # the interval of a figure
    link: str = ""
    shade: float = 0.0  # from -1, for a loss, to 1
    anchor: str = ""  # a place on the page that it links to

    @classmethod
    def estimate(cls, measure: Measure, row: Mapping[str, Any]) -> "Cell":
        return cls(measure.text(measure.value(row)), measure.span(measure.bounds(row)))


@dataclasses.dataclass
class Table:
    """The column `names` says what each row is of. A narrow page leaves out the `minor` ones."""

    title: str
    columns: list[str]
    rows: Sequence[Sequence[Cell | str]]
    note: str = ""
    names: int = 0
    minor: tuple[str, ...] = ()

    @classmethod
    def of(cls, title: str, rows: Sequence[Mapping[str, Any]], **details: Any) -> "Table":
        cells = [[f"{v:z.2f}" if isinstance(v, float) else v for v in row.values()] for row in rows]
        return cls(title, list(rows[0]) if rows else [], cells, **details)

    @property
    def cells(self) -> list[list[Cell]]:
        return [[c if isinstance(c, Cell) else Cell(str(c)) for c in row] for row in self.rows]

    def blocks(self, most: int) -> list["Table"]:
        """Split evenly, into tables with the names and at most so many other columns."""
        kept = self.names + 1
        figures = len(self.columns) - kept
        size = -(-figures // -(-figures // most))
        return [
            dataclasses.replace(
                self,
                title=self.title + CONTINUED * (start > kept),
                columns=self.columns[:kept] + self.columns[start : start + size],
                rows=[[*row[:kept], *row[start : start + size]] for row in self.rows],
                note=self.note * (start + size >= len(self.columns)),
            )
            for start in range(kept, len(self.columns), size)
        ]

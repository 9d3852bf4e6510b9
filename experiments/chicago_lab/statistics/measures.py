"""What agents are ranked by: the win rate, or in a game played for points the mean return."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]
Bounds = Sequence[float | None] | None


def percent(rate: float | None, digits: int = 1) -> str:
    return "–" if rate is None else f"{rate:z.{digits}%}"


def interval(bounds: Bounds, digits: int = 1) -> str:
    """Two rates as a range of percentages."""
    if bounds is None or bounds[0] is None:
        return "–"
    return f"{100 * bounds[0]:z.{digits}f} to {percent(bounds[1], digits)}"


@dataclasses.dataclass(frozen=True)
class Measure:
    """The two keys under which a row of results holds it, and how it is written."""

    key: str
    bounds_key: str
    title: str

    def value(self, row: Row) -> float:
        return row[self.key]

    def bounds(self, row: Row) -> list[float]:
        return row[self.bounds_key]

    def fields(self, value: float, *bounds: float | None) -> dict[str, Any]:
        return {self.key: value, self.bounds_key: list(bounds)}

    def even(self, players: int) -> float:
        """What each of so many equal agents gets."""
        return 1 / players if self is WIN_RATE else 0.0

    def text(self, value: float) -> str:
        return percent(value) if self is WIN_RATE else f"{value:+z.3f}"

    def span(self, bounds: Bounds) -> str:
        if self is WIN_RATE or bounds is None:
            return interval(bounds)
        return " to ".join(f"{bound:+z.3f}" for bound in bounds)

    @property
    def difference_unit(self) -> str:
        return "percentage points" if self is WIN_RATE else "points of score"

    def difference(self, value: float) -> str:
        """In `difference_unit`."""
        return f"{100 * value:+z.1f}" if self is WIN_RATE else self.text(value)

    def quoted(self, row: Row) -> str:
        return f"{self.text(self.value(row))} ({self.span(self.bounds(row))})"

    def phrase(self, row: Row, with_interval: bool = False) -> str:
        """As in `trained wins 61.0%`."""
        text = self.text(self.value(row))
        phrase = f"wins {text}" if self is WIN_RATE else f"returns {text} points a game"
        return phrase + f" ({self.span(self.bounds(row))})" * with_interval


WIN_RATE = Measure("win_rate", "ci95", "win rate")
POINTS = Measure("points", "points_ci95", "mean return")


def measures_in(row: Row) -> list[Measure]:
    return [WIN_RATE, POINTS] if POINTS.key in row else [WIN_RATE]


def measure_of(row: Row) -> Measure:
    """The one that ranks this row."""
    return measures_in(row)[-1]


def merit(row: Row) -> float:
    return measure_of(row).value(row)


def estimates(row: Row) -> dict[str, Any]:
    """Only the row's measures and their intervals."""
    return {key: row[key] for one in measures_in(row) for key in (one.key, one.bounds_key)}

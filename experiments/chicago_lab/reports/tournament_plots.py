"""The plots of a tournament's report."""

from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from chicago_lab.reports.plots import (
    difference_axis,
    interval_plot,
    measure_axis,
    row_plot,
    save_plot,
)
from chicago_lab.reports.tournament_tables import challenges
from chicago_lab.statistics.measures import WIN_RATE, Measure, measure_of
from chicago_lab.tournaments import summary
from chicago_lab.tournaments.findings import (
    equal_result,
    first_entrant,
    has_challenger,
    sequential_lead,
)

Row = dict[str, Any]

_ELO = Measure("elo", "ci95", "rating on the Elo scale")


def _data(rows: list[Row], measure: Measure, name: str = "agent") -> list[Row]:
    return [
        {name: row["agent"], measure.key: measure.value(row)}
        | dict(zip(("low", "high"), measure.bounds(row), strict=True))
        for row in rows
    ]


def standings(folder: Path, results: Row) -> Markup:
    if results["sequential"]:
        return _lead(folder, results)
    measure = measure_of(results["standings"][0])
    if has_challenger(results):
        data = _data(rows := challenges(results), measure, "rival")
        what = f"The {measure.title} of {first_entrant(results)['agent']} against each rival"
    else:
        data = _data(rows := results["standings"], measure)
        what = f"Each agent's {measure.title} per seat"
    figure, axes = interval_plot(data, [equal_result(row, results["players"]) for row in rows])
    measure_axis(axes.xaxis, measure, "challenger's " * has_challenger(results))
    caption = (
        f"{what}; {summary.table_phrase(results)}. Bars span 95% intervals over the deals. "
        "Equal agents would lie on the dashed line"
        + ", which allows for the truncated games" * bool(results["truncated"])
        + "."
    )
    return save_plot(
        folder, "win-rates" if measure is WIN_RATE else "returns", figure, data, caption
    )


def _lead(folder: Path, results: Row) -> Markup:
    ahead, behind, (lead, low, high) = sequential_lead(results)
    data = [{"agent": ahead["agent"], "lead": lead, "low": low, "high": high}]
    figure, axes = interval_plot(data, [0])
    difference_axis(axes.xaxis, WIN_RATE, "lead in ")
    caption = (
        f"The lead of {ahead['agent']} over {behind['agent']}; {summary.table_phrase(results)}. "
        "The bar spans the sequential test's 95% interval, which holds wherever it stops."
    )
    return save_plot(folder, "lead", figure, data, caption)


def ratings(folder: Path, results: Row) -> Markup:
    data = _data(results["ratings"], _ELO)
    figure, axes = interval_plot(data, [0] * len(data))
    axes.set_xlabel(_ELO.title)
    caption = f"Ratings; {summary.table_phrase(results)}. Bars span 95% intervals over the deals."
    return save_plot(folder, "ratings", figure, data, caption)


def points(folder: Path, results: Row) -> Markup:
    rows = summary.point_rows(results)
    figure, axes = row_plot([row["agent"] for row in rows], extra_height=0.5)
    gained, lost = np.zeros(len(rows)), np.zeros(len(rows))
    for source in (key for key in rows[0] if key not in ("agent", "total")):
        means = np.array([row[source] for row in rows])
        start = np.where(means < 0, lost, gained)
        axes.barh(range(len(rows)), means, 0.65, left=start, label=source)
        gained, lost = gained + np.maximum(means, 0), lost + np.minimum(means, 0)
    axes.axvline(0, color="#333333", linewidth=0.8)
    axes.set_xlabel("score in a mean game")
    figure.legend(loc="outside upper center", ncols=3, frameon=False, handlelength=1)
    caption = (
        "The mean score of a game, by source, over all of an agent's tables. "
        "Net losses, as from failed calls, lie to the left."
    )
    return save_plot(folder, "points", figure, rows, caption)

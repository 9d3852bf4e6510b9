"""The plots of a tournament's report."""

from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from chicago_lab.reports.plots import new_plot, plain, save_plot
from chicago_lab.tournaments import summary


def _row_for_each(agents: list[str], extra_height: float = 0) -> tuple[Figure, Any]:
    figure, axes = new_plot(height=0.8 + 0.3 * len(agents) + extra_height)
    axes.set_yticks(range(len(agents)), [plain(agent) for agent in agents])
    axes.set_ylim(len(agents) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return figure, axes


def _intervals(rows: list[dict[str, Any]], key: str, line: float) -> tuple[Figure, Any, list[dict]]:
    figure, axes = _row_for_each([row["agent"] for row in rows])
    data = [
        {"agent": row["agent"], key: row[key], "low": row["ci95"][0], "high": row["ci95"][1]}
        for row in rows
    ]
    values, lows, highs = (np.array([row[name] for row in data]) for name in (key, "low", "high"))
    axes.axvline(line, color="#777777", linestyle="--", linewidth=1)
    errors = np.maximum([values - lows, highs - values], 0)
    axes.errorbar(values, range(len(rows)), xerr=errors, fmt="o", markersize=5, capsize=4)
    return figure, axes, data


def win_rates(folder: Path, results: dict[str, Any]) -> Markup:
    figure, axes, data = _intervals(results["standings"], "win_rate", 1 / results["players"])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("win rate per seat")
    caption = "Bars span 95% intervals over the deals. The dashed line is a fair share."
    return save_plot(folder, "win-rates", figure, data, caption)


def ratings(folder: Path, results: dict[str, Any]) -> Markup:
    figure, axes, data = _intervals(results["ratings"], "elo", 0)
    axes.set_xlabel("rating on the Elo scale")
    return save_plot(folder, "ratings", figure, data, "Bars span 95% intervals over the deals.")


def points(folder: Path, results: dict[str, Any]) -> Markup:
    rows = summary.point_rows(results)
    figure, axes = _row_for_each([row["agent"] for row in rows], extra_height=0.5)
    gained, lost = np.zeros(len(rows)), np.zeros(len(rows))
    for source in (key for key in rows[0] if key not in ("agent", "total")):
        means = np.array([row[source] for row in rows])
        start = np.where(means < 0, lost, gained)
        axes.barh(range(len(rows)), means, 0.65, left=start, label=source)
        gained, lost = gained + np.maximum(means, 0), lost + np.minimum(means, 0)
    axes.axvline(0, color="#333333", linewidth=0.8)
    axes.set_xlabel("points a game")
    figure.legend(loc="outside upper center", ncols=3, frameon=False, handlelength=1)
    caption = (
        "Mean points in a game, by source. Calls that cost more than they won lie to the left."
    )
    return save_plot(folder, "points", figure, rows, caption)

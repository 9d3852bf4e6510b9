"""A report's sections on training: variants or trials, learning curves, and what was learned."""

import itertools
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from chicago_lab.reports.page import Section, render
from chicago_lab.reports.plots import new_plot, plain, save_plot
from chicago_lab.statistics.intervals import mean_interval, rate_bounds
from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json
from chicago_lab.storage.training import read_training

Row = dict[str, Any]

_MOST_CURVES = 8
_FEWEST_CASES = 10
_HABITS = {
    "calls": (
        "When it calls",
        "cards held in suits whose top card is unbeatable",
        "calls Chicago",
        "How often the policy calls when it may.",
    ),
    "keeps": ("What it keeps", "rank", "keeps the card", "How often the policy keeps a card."),
}


def sections(folder: Path) -> list[Section]:
    """Empty unless the folder holds a training run, a sweep or a search."""
    try:
        return _sections(folder)
    except (LookupError, TypeError, AttributeError, jinja2.UndefinedError) as error:
        raise ValueError(
            f"the results or training.json in {folder} are damaged: {error!r}"
        ) from None


def _sections(folder: Path) -> list[Section]:
    path = folder / layout.RESULTS
    results = read_json(path, layout.VERSION) if path.is_file() else {}
    found, runs = [], {"trained": [folder]}
    if results.get("kind") == "sweep":
        html = render("sweep.html", results=results, plot=_variants_plot(folder, results))
        found.append(Section("Variants", html))
        runs = {
            row["agent"]: [folder / run["folder"] for run in row["runs"]]
            for row in results["standings"][:_MOST_CURVES]
        }
    elif results.get("kind") == "tune":
        html = render("tune.html", results=results, plot=_trials_plot(folder, results))
        found.append(Section("Trials", html))
        runs = {f"trial {results['best']['trial']}": [folder / results["best"]["folder"]]}
    records = {name: list(filter(None, map(read_training, paths))) for name, paths in runs.items()}
    if not (records := {name: seeds for name, seeds in records.items() if seeds}):
        return found
    found.append(Section("Learning", _curves_plot(folder, records)))
    for habit, (title, *_) in _HABITS.items():
        # Of several variants, the best that makes this decision is shown.
        for name, seeds in records.items():
            if rows := _habit_rows(seeds, habit):
                found.append(Section(title, _habit_plot(folder, habit, rows, name)))
                break
    return found


def _rate_axis(axis: Any, label: str) -> None:
    axis.set_major_formatter(PercentFormatter(1))
    axis.set_label_text(label)
    axis.grid(True)


def _columns(rows: list[Row], *names: str) -> list[list[Any]]:
    return [[row[name] for row in rows] for name in names]


def _estimate(rate: float, bounds: Any) -> Row:
    return {"rate": rate, "low": max(bounds[0], 0), "high": min(bounds[1], 1)}


def _margins(rows: list[Row]) -> list[list[float]]:
    return [[abs(row[side] - row["rate"]) for row in rows] for side in ("low", "high")]


def _curves_plot(folder: Path, records: dict[str, list[Row]]) -> Markup:
    figure, axes = new_plot(height=3.2)
    rows: list[Row] = []
    for name, seeds in records.items():
        curve = []
        for points in zip(*(record["curve"] for record in seeds), strict=False):
            rate, *bounds = mean_interval([point["win_rate"] for point in points])
            row = {"policy": name, "decisions": points[0]["step"], "stage": points[0]["stage"]}
            curve.append(row | _estimate(rate, bounds if len(seeds) > 1 else points[0]["ci95"]))
        steps, rates, lows, highs = _columns(curve, "decisions", "rate", "low", "high")
        (line,) = axes.plot(steps, rates, marker=".", label=plain(name).lstrip("_"))
        axes.fill_between(steps, lows, highs, color=line.get_color(), alpha=0.18, linewidth=0)
        rows += curve
    seeds = next(iter(records.values()))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("decisions")
    _rate_axis(axes.yaxis, "win rate")
    caption = f"The win rate against {seeds[0]['rivals']} on the deals that select a checkpoint. "
    if len(seeds) > 1:
        caption += f"Bands are 95% intervals across {len(seeds)} training seeds."
    else:
        caption += "Bands are 95% intervals over those deals, for one training seed."
    if len(records) > 1:
        axes.legend(frameon=False, fontsize="small")
    elif len(seeds) == 1:
        axes.axvline(seeds[0]["best_step"], color="#555555", linestyle=":", linewidth=1)
        caption += " The dotted line marks the checkpoint that was kept."
    return save_plot(folder, "learning-curve", figure, rows, caption)


def _habit_rows(seeds: list[Row], habit: str) -> list[Row]:
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in itertools.chain.from_iterable(record["habits"][habit] for record in seeds):
        totals[row["group"], row["value"]].update(cases=row["cases"], done=row["done"])
    rows = []
    for (group, value), total in totals.items():
        if (cases := total["cases"]) >= _FEWEST_CASES:
            rate = total["done"] / cases
            bounds = rate_bounds(rate, cases * rate * (1 - rate), cases, games_per_deal=1)
            rows.append({"group": group, "value": value, "cases": cases} | _estimate(rate, bounds))
    return rows


def _habit_plot(folder: Path, habit: str, rows: list[Row], name: str) -> Markup:
    _, across, upward, what = _HABITS[habit]
    figure, axes = new_plot(height=3.4)
    values = sorted({row["value"] for row in rows}, key="0123456789TJQKA".find)
    for group in dict.fromkeys(row["group"] for row in rows):
        own = sorted(
            (r for r in rows if r["group"] == group), key=lambda r: values.index(r["value"])
        )
        places = [values.index(row["value"]) for row in own]
        axes.errorbar(places, *_columns(own, "rate"), _margins(own), marker=".", label=plain(group))
    axes.set_xticks(range(len(values)), map(plain, values))
    axes.set(xlabel=across, ylim=(-0.03, 1.03))
    _rate_axis(axes.yaxis, upward)
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize="small")
    caption = (
        f"{what} Counted for {name}, over {sum(row['cases'] for row in rows):,} cases. Bars are "
        "95% binomial intervals over the cases, and leave out variation between training seeds."
    )
    return save_plot(folder, habit, figure, rows, caption)


def _variants_plot(folder: Path, results: Row) -> Markup:
    standings = results["standings"]
    rows = [
        {"variant": row["agent"]} | _estimate(row["win_rate"], row["ci95"]) for row in standings
    ]
    figure, axes = new_plot(height=min(1 + 0.3 * len(rows), 40))
    axes.errorbar(*_columns(rows, "rate"), range(len(rows)), xerr=_margins(rows), fmt="o")
    for place, row in enumerate(standings):
        rates = [run["win_rate"] for run in row["runs"]]
        axes.plot(rates, [place] * len(rates), "|", color="#555555")
    axes.set_yticks(range(len(rows)), [plain(row["variant"]) for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    _rate_axis(axes.xaxis, "win rate")
    caption = f"Bars are 95% intervals across {results['intervals_span']}; each tick is one seed."
    return save_plot(folder, "variants", figure, rows, caption)


def _trials_plot(folder: Path, results: Row) -> Markup:
    rows = [
        {"trial": trial["trial"]} | _estimate(trial["win_rate"], trial["ci95"]) | trial["settings"]
        for trial in results["trials"]
    ]
    figure, axes = new_plot()
    numbers, rates = _columns(rows, "trial", "rate")
    axes.errorbar(numbers, rates, _margins(rows), fmt="o")
    axes.step(numbers, list(itertools.accumulate(rates, max)), where="post")
    axes.set_xlabel("trial")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _rate_axis(axes.yaxis, "win rate")
    caption = (
        "Each trial and the best so far. Bars are 95% intervals over the trials' shared deals."
    )
    return save_plot(folder, "trials", figure, rows, caption)

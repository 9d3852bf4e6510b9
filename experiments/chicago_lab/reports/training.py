"""A report's sections on training: what was trained, its learning curves, and what it learned."""

import itertools
import math
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup
from matplotlib.ticker import EngFormatter

from chicago_agents.base.agent import DECISIONS
from chicago_lab.configs.draft import CONFIG_FILE, Draft
from chicago_lab.configs.schema import TRAINED, Config
from chicago_lab.reports.lettering import as_label, labels_for
from chicago_lab.reports.page import Section, paragraphs
from chicago_lab.reports.plots import margins, measure_axis, new_plot, numbered, save_plot
from chicago_lab.statistics.intervals import rate_bounds
from chicago_lab.statistics.measures import WIN_RATE, measure_of
from chicago_lab.statistics.seeds import on_own_deals
from chicago_lab.storage.training import read_training
from chicago_lab.tournaments.summary import count, listed, rules_phrase

Row = dict[str, Any]

_CURVES_A_PLOT = 6
_MOST_CURVES = 48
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


class _Policy(NamedTuple):
    name: str
    label: str  # tells it from those in other plots too
    seeds: list[Row]  # each one's training.json
    config: Config | None

    @property
    def test(self) -> str:
        """What its checkpoints were played against."""
        rivals = self.seeds[0]["rivals"]
        return f"{rivals}; {_tables(self.config)}" if self.config else rivals


def _config(folder: Path) -> Config | None:
    return Draft.of(folder / CONFIG_FILE).config() if (folder / CONFIG_FILE).is_file() else None


def _tables(config: Config) -> str:
    sizes = listed(sorted(set(config.players)))
    return f"{sizes} players, {rules_phrase(config.game, config.rules)}"


def _what_was_trained(config: Config | None, kept: int) -> str:
    chosen = f"The agent named {TRAINED} is its checkpoint after {count(kept, 'decision')}."
    if config is None or (train := config.train) is None:
        return chosen
    learned = listed(f"{decision}s" for decision in train.decisions)
    start = f", starting from {train.start}" if train.start else ""
    if teacher := train.imitate and (train.imitate.agent or train.imitate.data):
        start += f", after imitating {teacher}"
    opponents = listed(one.agent for one in train.opponents if one.weight)
    rest = [f"{decision}s" for decision in DECISIONS if decision not in train.decisions]
    partner = (
        f"Its partner, {train.partner}, plays the {listed(rest)}." if rest else "It has no partner."
    )
    return (
        f"The policy learned the {learned} by {train.algorithm}{start}, against {opponents}; "
        f"{_tables(config)}; seed {config.seed}. {partner} {chosen}"
    )


def run_sections(folder: Path) -> list[Section]:
    """For the folder of one run. The first says what was trained."""
    record = read_training(folder) or {}
    about = paragraphs([_what_was_trained(_config(folder), record["best_step"])])
    return [Section("The policy", [about]), *sections(folder, {TRAINED: [folder]})]


def sections(folder: Path, runs: dict[str, list[Path]]) -> list[Section]:
    """For the folders of each policy's seeds, the best policy first."""
    policies = [
        _Policy(name, label, seeds, _config(paths[0]))
        for (name, paths), label in zip(runs.items(), labels_for(list(runs)), strict=True)
        if (seeds := list(filter(None, map(read_training, paths))))
    ]
    if not policies:
        return []
    found = [Section("Learning", _curves(folder, policies))]
    for habit, (title, *_) in _HABITS.items():
        # Of several variants, the best that makes this decision is shown.
        for policy in policies:
            if rows := _habit_rows(policy.seeds, habit):
                found.append(Section(title, [_habit_plot(folder, habit, rows, policy)]))
                break
    return found


def _curves(folder: Path, policies: list[_Policy]) -> list[Markup]:
    """Only curves that measure the same thing share a plot."""
    alike = defaultdict(list)
    for policy in policies[:_MOST_CURVES]:
        alike[policy.test].append(policy)
    names = numbered("learning-curve")
    parts = [
        _curves_plot(folder, next(names), group[start:][:_CURVES_A_PLOT])
        for group in alike.values()
        for start in range(0, len(group), _CURVES_A_PLOT)
    ]
    if len(policies) > _MOST_CURVES:
        left = f"These are the first {_MOST_CURVES} of {len(policies):,} variants."
        parts.append(paragraphs([f"{left} Each run's own report has its curve."], "note"))
    return parts


def _curve(policy: _Policy) -> list[Row]:
    rows = []
    for points in zip(*(record["curve"] for record in policy.seeds), strict=False):
        measure = measure_of(points[0])
        limits = (0, 1) if measure is WIN_RATE else (-math.inf, math.inf)
        mean = on_own_deals([[measure.value(one), *measure.bounds(one)] for one in points], limits)
        row = {"policy": policy.name, "decisions": points[0]["step"], "stage": points[0]["stage"]}
        rows.append(row | dict(zip(("rate", "low", "high"), mean, strict=True)))
    return rows


def _curves_plot(folder: Path, name: str, policies: list[_Policy]) -> Markup:
    first, several = policies[0], len(policies) > 1
    figure, axes = new_plot(height=3.2 + 0.2 * len(policies) * several)
    curves = [_curve(policy) for policy in policies]
    for curve in curves:
        steps, values, lows, highs = (
            [row[key] for row in curve] for key in ("decisions", "rate", "low", "high")
        )
        (line,) = axes.plot(steps, values, marker=".", label="curve")
        axes.fill_between(steps, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)
    measure, seeds = measure_of(first.seeds[0]["curve"][0]), len(first.seeds)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("decisions")
    measure_axis(axes.yaxis, measure)
    whose = "" if several else f" of {first.name}"
    caption = (
        f"The {measure.title}{whose} on the deals that select a checkpoint, against {first.test}. "
    )
    if len(first.seeds[0]["curve"][0]["matches"]) > 1:
        caption += "It is the mean over those tables. "
    if seeds > 1:
        caption += f"Bands are 95% intervals across {seeds} training seeds and their deals."
    else:
        caption += "Bands are 95% intervals over those deals, for one training seed."
    if several:
        texts = figure.legend(loc="outside upper left", frameon=False, fontsize=9).get_texts()
        for text, policy in zip(texts, policies, strict=True):
            as_label(text, policy.label)
    elif seeds == 1:
        axes.axvline(first.seeds[0]["best_step"], color="#555555", linestyle=":", linewidth=1)
        caption += " The dotted line marks the checkpoint that was kept."
    return save_plot(folder, name, figure, list(itertools.chain(*curves)), caption)


def _habit_rows(seeds: list[Row], habit: str) -> list[Row]:
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in itertools.chain.from_iterable(record["habits"][habit] for record in seeds):
        totals[row["group"], row["value"]].update(cases=row["cases"], done=row["done"])
    rows = []
    for (group, value), total in totals.items():
        if (cases := total["cases"]) >= _FEWEST_CASES:
            rate = total["done"] / cases
            low, high = rate_bounds(rate, cases * rate * (1 - rate), cases, games_per_deal=1)
            case = {"group": group, "value": value, "cases": cases}
            rows.append(case | {"rate": rate, "low": low, "high": high})
    return rows


def _habit_plot(folder: Path, habit: str, rows: list[Row], policy: _Policy) -> Markup:
    _, across, upward, what = _HABITS[habit]
    figure, axes = new_plot(height=3.4)
    values = sorted({row["value"] for row in rows}, key="0123456789TJQKA".find)
    for group in dict.fromkeys(row["group"] for row in rows):
        own = sorted(
            (r for r in rows if r["group"] == group), key=lambda r: values.index(r["value"])
        )
        places = [values.index(row["value"]) for row in own]
        axes.errorbar(places, [row["rate"] for row in own], margins(own), marker=".", label=group)
    axes.set_xticks(range(len(values)), values)
    measure_axis(axes.yaxis, WIN_RATE)
    axes.set(xlabel=across, ylabel=upward, ylim=(-0.03, 1.03))
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize="small")
    where = ""
    if (config := policy.config) and config.train:
        rules = rules_phrase(config.game, config.rules)
        where = f" against {config.train.selection.rivals[0]}; {config.table_size} players, {rules}"
    caption = (
        f"{what} Counted for {policy.name} in {sum(row['cases'] for row in rows):,} cases{where}. "
        "Bars are 95% binomial intervals over the cases, and leave out variation between "
        "training seeds."
    )
    return save_plot(folder, habit, figure, rows, caption)

"""A report's sections on training: what was trained, and its learning curves."""

import itertools
import math
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup
from matplotlib.ticker import EngFormatter

from chicago_agents.base.agent import DECISIONS
from chicago_lab.configs.draft import CONFIG_FILE, Draft
from chicago_lab.configs.schema import TRAINED, Config
from chicago_lab.reports.exact import learning_plot
from chicago_lab.reports.lettering import as_label, labels_for
from chicago_lab.reports.page import Section, paragraphs
from chicago_lab.reports.plots import measure_axis, new_plot, numbered, save_plot
from chicago_lab.statistics.measures import WIN_RATE, measure_of
from chicago_lab.statistics.seeds import on_own_deals
from chicago_lab.storage.training import read_training
from chicago_lab.tournaments.summary import count, listed, rules_phrase

Row = dict[str, Any]

_CURVES_A_PLOT = 6
_MOST_CURVES = 48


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

    @property
    def deals(self) -> int:
        """Behind one point of one seed's curve."""
        if not (self.config and (train := self.config.train)):
            return 1
        by_size = (-(-train.selection.games // players) for players in set(self.config.players))
        return sum(by_size) * len(train.selection.rivals)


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
    """For the folders of each policy's seeds."""
    policies = [
        _Policy(name, label, seeds, _config(paths[0]))
        for (name, paths), label in zip(runs.items(), labels_for(list(runs)), strict=True)
        if (seeds := list(filter(None, map(read_training, paths))))
    ]
    return [Section("Learning", _curves(folder, policies))] if policies else []


def _curves(folder: Path, policies: list[_Policy]) -> list[Markup]:
    """Only curves that measure the same thing against the same rivals share a plot."""
    alike = defaultdict(list)
    for policy in policies[:_MOST_CURVES]:
        alike[policy.seeds[0]["rivals"], measure_of(policy.seeds[0]["curve"][0])].append(policy)
    names, exact_names, parts = numbered("learning-curve"), numbered("exploitability"), []
    for group in alike.values():
        for start in range(0, len(group), _CURVES_A_PLOT):
            shown = group[start:][:_CURVES_A_PLOT]
            curves = {one.label: [seed["curve"] for seed in one.seeds] for one in shown}
            if exact := {label: c for label, c in curves.items() if "exploitability" in c[0][0]}:
                config = shown[0].config if len({one.test for one in shown}) == 1 else None
                game = (
                    f"2 players, {rules_phrase('cards', config.rules)}" if config else "2 players"
                )
                parts.append(learning_plot(folder, next(exact_names), exact, game))
            parts.append(_curves_plot(folder, next(names), shown))
    if len(policies) > _MOST_CURVES:
        left = f"These are the first {_MOST_CURVES} of {len(policies):,} variants."
        parts.append(paragraphs([f"{left} Each run's own report has its curve."], "note"))
    return parts


def _curve(policy: _Policy) -> list[Row]:
    rows = []
    for points in zip(*(record["curve"] for record in policy.seeds), strict=False):
        measure = measure_of(points[0])
        limits = (0, 1) if measure is WIN_RATE else (-math.inf, math.inf)
        estimates = [[measure.value(one), *measure.bounds(one)] for one in points]
        mean = on_own_deals(estimates, policy.deals, limits)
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
    test = first.test
    if any(policy.test != test for policy in policies):
        test = f"{first.seeds[0]['rivals']}, at each variant's own table and under its own rules"
    caption = f"The {measure.title}{whose} on the deals that select a checkpoint, against {test}. "
    if any(len(policy.seeds[0]["curve"][0]["matches"]) > 1 for policy in policies):
        caption += "It is the mean over a policy's tables. "
    if len({len(policy.seeds) for policy in policies}) > 1:
        caption += "Bands are 95% intervals across each variant's training seeds and their deals."
    elif seeds > 1:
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

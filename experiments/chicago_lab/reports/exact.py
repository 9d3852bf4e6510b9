"""What is said and drawn of exact results: a solved game, a best response, a learner's curve."""

from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import EngFormatter

from chicago_lab.reports.lettering import as_label
from chicago_lab.reports.page import Section, paragraphs
from chicago_lab.reports.plots import new_plot, save_plot
from chicago_lab.tournaments.summary import count, rules_phrase

_MEANING = "Exploitability is the mean of what a best response wins in each seat, in points a game."
_BEST, _SAMPLED = "exploitability", "sampled_exploitability"
_LEAST_DRAWN = 1e-9


def sentences(results: dict[str, Any]) -> list[str]:
    rules, found = (
        rules_phrase("cards", results["rules"]),
        max(round(results["exploitability"], 12), 0),
    )
    if results["kind"] == "solve":
        missed = f", which misses the target of {results['target']:g}" * (found > results["target"])
        return [
            f"Under {rules}, the exploitability after {count(results['iterations'], 'iteration')} "
            f"is {found:.2g} points a game{missed}.",
            f"In its self-play, the first to draw wins {results['value']:+z.4f} points a game.",
        ]
    first, second = results["best_responses"]
    said = [
        f"Under {rules}, {results['agent']} has an exploitability of {found:.6f} points a game.",
        f"A best response wins {first:+z.6f} if it draws first, and {second:+z.6f} if it deals.",
    ]
    once = (
        "The agent gives no probabilities, so it was asked once in each state and taken always to "
        "make that move. If it samples its moves, this overstates how far it can be beaten."
    )
    return said + [once] * results["asked_once"]


def sections(folder: Path, results: dict[str, Any]) -> list[Section]:
    verdict, *rest = sentences(results)
    said = [paragraphs([verdict], "verdict"), paragraphs(rest), paragraphs([_MEANING], "note")]
    if results["kind"] != "solve":
        return [Section("The best response", said)]
    curve, (figure, axes) = results["curve"], new_plot()
    heights = [max(point["exploitability"], _LEAST_DRAWN) for point in curve]
    axes.loglog([point["iteration"] for point in curve], heights, marker=".")
    axes.set(xlabel="iterations of discounted CFR", ylabel="exploitability in points")
    axes.grid(True)
    caption = "The exact exploitability of the average strategy."
    plot = save_plot(folder, "convergence", figure, curve, caption)
    return [Section("The solution", said), Section("Convergence", [plot])]


def _by_moves(seeds: list[list[Any]]) -> dict[str, np.ndarray]:
    """By seed and checkpoint, the exploitability of a policy's best and sampled moves."""
    best = np.array([[point[_BEST] for point in curve] for curve in seeds])
    if not any(_SAMPLED in point for curve in seeds for point in curve):
        return {"best moves": best}
    sampled = np.array([[point.get(_SAMPLED, point[_BEST]) for point in curve] for curve in seeds])
    # A model that samples as it is has one way to play, and the same figure under both names.
    return ({} if (best == sampled).all() else {"best moves": best}) | {"sampled moves": sampled}


def learning_plot(folder: Path, name: str, curves: dict[str, list[list[Any]]], game: str) -> Markup:
    """`curves` has each seed's curve by the label of its policy."""
    lines, rows = [], []
    for label, seeds in curves.items():
        steps = [point["step"] for point in min(seeds, key=len)]
        for moves, found in _by_moves([curve[: len(steps)] for curve in seeds]).items():
            summary = found.mean(axis=0), found.min(axis=0), found.max(axis=0)
            lines.append((f"{label}, {moves}", steps, *summary))
            fields = ("decisions", "exploitability", "low", "high")
            points = zip(steps, *summary, strict=True)
            rows += [
                {"policy": label, "moves": moves} | dict(zip(fields, p, strict=True))
                for p in points
            ]
    figure, axes = new_plot(height=3.2 + 0.2 * len(lines))
    for number, (_, steps, means, lows, highs) in enumerate(lines):
        (line,) = axes.plot(
            steps, means, marker=".", linestyle="-" if number < 8 else ":", label="curve"
        )
        axes.fill_between(steps, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)
    texts = figure.legend(loc="outside upper left", frameon=False, fontsize=9).get_texts()
    for text, (label, *_) in zip(texts, lines, strict=True):
        as_label(text, label)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(xlabel="decisions", ylabel="exploitability in points", ylim=(0, None))
    axes.grid(True)
    caption = f"The exact exploitability of each checkpoint; {game}. {_MEANING}"
    if (seed_count := max(map(len, curves.values()))) > 1:
        caption += f" Bands span the {seed_count} training seeds."
    return save_plot(folder, name, figure, rows, caption)

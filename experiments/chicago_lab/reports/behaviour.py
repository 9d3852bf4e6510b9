"""A report's sections on what policies do: calls, discards, estimates and disagreements."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from chicago_lab.reports.page import Section, paragraphs
from chicago_lab.reports.panels import SERIES_A_PLOT, calibration_plot, panel_plot
from chicago_lab.reports.plots import numbered, save_plot
from chicago_lab.studies.behaviour import FEWEST_CASES, Behaviour
from chicago_lab.studies.cases import ALL_CALLS
from chicago_lab.tournaments.summary import listed

Row = dict[str, Any]


class _Figure(NamedTuple):
    section: str
    decision: str | None  # it is left out if every variant leaves this to a partner
    axis: str
    caption: str


_CALLS, _KEEPS = "When it calls", "What it keeps"
_CALIBRATION, _DISAGREEMENT = "Whether its estimates hold", "Where it disagrees"
_HOW_CALIBRATED = "A calibrated policy lies on the dashed line."
_FIGURES = {
    "calls": _Figure(
        _CALLS,
        "call",
        "calls",
        "How often each policy calls Chicago when it may. A card is unbeatable if no higher one of "
        "its suit is unseen.",
    ),
    "call-success": _Figure(_CALLS, "call", "succeeds", "How often its calls succeed."),
    "keeps": _Figure(
        _KEEPS,
        "discard",
        "keeps it",
        "How often each policy keeps a card that is in no combination and no four to a flush.",
    ),
    "breaks": _Figure(
        _KEEPS, "discard", "breaks it up", "How often it discards from what it holds."
    ),
    "calibration": _Figure(
        _CALIBRATION,
        None,
        "games won",
        "Each policy's own chance of winning after its move, beside how often it then won. "
        + _HOW_CALIBRATED,
    ),
    "calibration-points": _Figure(
        _CALIBRATION,
        None,
        "real gain",
        "Each policy's own value of its move, beside what the rest of the round then added to its "
        f"score, less its rivals' mean. {_HOW_CALIBRATED}",
    ),
    "disagreement": _Figure(
        _DISAGREEMENT,
        None,
        "disagrees",
        "In each policy's own decisions, without a partner's, how often its move is not the "
        "likeliest one of {reference}. Two moves may differ and be equally good.",
    ),
}


def sections(
    folder: Path,
    watched: Mapping[str, Behaviour],
    factors: Mapping[str, Row] | None = None,
    in_depth: bool = True,
) -> list[Section]:
    """`factors` has each variant's, as columns for the CSV files."""
    seen = {name: one for name, one in watched.items() if not one.left_out}
    parts: dict[str, list[Markup]] = {}
    for name, figure in _FIGURES.items():
        if figure.decision and not any(figure.decision in one.decisions for one in seen.values()):
            continue
        rows = {variant: _rows(name, variant, one, factors or {}) for variant, one in seen.items()}
        shown, files = [variant for variant in seen if rows[variant]], numbered(name)
        for start in range(0, len(shown), SERIES_A_PLOT):
            some = shown[start:][:SERIES_A_PLOT]
            data = [row for variant in some for row in rows[variant]]
            plot = calibration_plot if name.startswith("calibration") else panel_plot
            drawn = plot([row for row in data if row["panel"] != ALL_CALLS], figure.axis)
            caption = _caption(figure, {variant: seen[variant] for variant in some})
            if (absent := [variant for variant in seen if not rows[variant]]) and figure.decision:
                caption += f" There are too few cases for {_named(absent)}."
            data = [{key: v for key, v in row.items() if key != "place"} for row in data]
            parts.setdefault(figure.section, []).append(
                save_plot(folder, next(files), drawn, data, caption)
            )
    for title, sentence in _gaps(seen) if in_depth else ():
        parts.setdefault(title, []).append(paragraphs([sentence], "note"))
    if why := [
        f"{name} was not watched: {one.left_out}." for name, one in watched.items() if one.left_out
    ]:
        parts["Not watched"] = [paragraphs(why, "warning")]
    return [Section(title, own) for title, own in parts.items()]


def _named(variants: Collection[str]) -> str:
    """Their own names may hold commas."""
    return "; ".join(variants) if any("," in name for name in variants) else listed(variants)


def _rows(figure: str, variant: str, found: Behaviour, factors: Mapping[str, Row]) -> list[Row]:
    against = {"against": found.reference} if figure == "disagreement" else {}
    return [
        {"variant": variant}
        | factors.get(variant, {})
        | against
        | {key: value for key, value in row.items() if key != "figure"}
        for row in found.rows
        if row["figure"] == figure
    ]


def _caption(figure: _Figure, shown: Mapping[str, Behaviour]) -> str:
    references = dict.fromkeys(one.reference for one in shown.values())
    text = figure.caption.replace("{reference}", listed(references, "or"))
    if "{reference}" in figure.caption and references.keys() & shown.keys():
        text += " A variant is set against its own next seed, if it has several."
    games = sorted({one.games for one in shown.values()})
    rivals = listed(dict.fromkeys(one.rival for one in shown.values()), "or")
    played = f"{games[0]:,} to " * (len(games) > 1) + f"{games[-1]:,}"
    retrained = [one.seeds > 1 for one in shown.values()]
    span = "games and training seeds" if any(retrained) else "games"
    span += ", where a variant has several" * (any(retrained) and not all(retrained))
    span += ", for one training seed" * all(one.seeds == 1 for one in shown.values())
    text += (
        f" Counted for {_named(shown)} in {played} fresh games a run, each under its own rules, "
        f"among copies of {rivals}. Bars are 95% intervals across {span}. A case that came up "
        f"under {FEWEST_CASES} times is left out."
    )
    passive = [
        n for n, one in shown.items() if figure.decision and figure.decision not in one.decisions
    ]
    return text + (f" A partner makes these moves for {_named(passive)}." if passive else "")


def _gaps(seen: Mapping[str, Behaviour]) -> list[tuple[str, str]]:
    """By section, why some variants are not in it."""
    gaps = []
    silent = [
        name
        for name, one in seen.items()
        if not any(row["figure"].startswith("calibration") for row in one.rows)
    ]
    if silent:
        why = "That takes an agent with values and no memory. A model from PPO has no values."
        gaps.append(
            (_CALIBRATION, f"There are too few estimates to check for {_named(silent)}. {why}")
        )
    if alone := [name for name, one in seen.items() if not one.reference]:
        why = "That takes an agent without a memory that can play the same rules."
        gaps.append((_DISAGREEMENT, f"No moves were compared for {_named(alone)}. {why}"))
    return gaps

"""A search's trials as a table, and what they show."""

import json
import math
from typing import Any

from chicago_lab.reports.tables import Cell, Table
from chicago_lab.reports.tournament_tables import figures
from chicago_lab.statistics.measures import measure_of, merit
from chicago_lab.tournaments.findings import first_estimates
from chicago_lab.tournaments.summary import count, listed, table_phrase

Row = dict[str, Any]

_LONGEST_CHOICE = 12  # characters
_TABLE_KEYS = ("game", "players", "rules", "tournament")


def _rivals(results: Row) -> str:
    return listed(row["agent"] for row in results["standings"] if row["entrant"])


def _varied_tables(results: Row) -> list[str]:
    return [key for key in results["best"]["settings"] if key.split(".")[0].lower() in _TABLE_KEYS]


def conditions(results: Row) -> str:
    title = measure_of(results["best"]).title
    if _varied_tables(results):
        return f"Each trial's {title} in its own closing tournament."
    against = f"against {_rivals(results)}, on shared deals"
    return f"Each trial's {title} {against}; {table_phrase(results)}."


def verdict(results: Row) -> str:
    best, trials = results["best"], results["trials"]
    measure = measure_of(best)
    level = [trial["trial"] for trial in trials if merit(trial) == merit(best)]
    highest = f"the highest {measure.title}, {measure.text(merit(best))}"
    if len(level) > 1:
        text = f"Trials {listed(level)} tied for {highest}, and the first of them was kept."
    else:
        text = f"Trial {best['trial']} had {highest}."
    lower = (trial for trial in trials if trial["trial"] not in level)
    if close := sum(measure.bounds(trial)[1] >= measure.bounds(best)[0] for trial in lower):
        text += f" Its interval overlaps that of {count(close, 'lower trial')}."
    fresh = measure.phrase(first_estimates(results), with_interval=True)
    return (
        f"{text} Played again on fresh deals, its policy {fresh} against {_rivals(results)}. "
        "Its config is best.yaml."
    )


def mishaps(results: Row) -> list[str]:
    sentences = [
        f"Forfeits decided {count(trial['forfeited'], 'game')} of trial {trial['trial']}."
        for trial in results["trials"]
        if trial.get("forfeited")
    ]
    if any("stopped_after" in trial for trial in results["trials"]):
        sentences.append(
            "A sequential test could stop each trial early, which flatters its win rate. The "
            "intervals are the test's own, and allow for that."
        )
    elif results["sequential"]:
        sentences.append("A sequential test could stop each trial, which its interval ignores.")
    if keys := _varied_tables(results):
        sentences.append(f"The search varies {listed(keys)}, so its trials faced unlike tests.")
    return sentences


def _setting(value: Any) -> str:
    """A choice as it was written. A sampled number keeps three digits of its gap to 0 or 1."""
    if isinstance(value, float) and len(repr(value)) > _LONGEST_CHOICE:
        gap = min(abs(value), abs(1 - value))
        value = round(value, 2 - math.floor(math.log10(gap)))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def trials(results: Row, links: dict[str, str], most: int | None = None) -> Table:
    every = sorted(results["trials"], key=merit, reverse=True)
    rows = [
        {"trial": Cell(str(trial["trial"]), link=links.get(trial["folder"], ""))}
        | figures(trial)
        | {key: _setting(value) for key, value in trial["settings"].items()}
        for trial in every[:most]
    ]
    title = "Trials" if len(rows) == len(every) else f"The best {len(rows)} of {len(every)} trials"
    note = f"{conditions(results)} Each had one training seed, which its interval does not cover."
    return Table.of(title, rows, note=note)

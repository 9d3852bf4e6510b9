"""A search's trials as a table, and what they show."""

from typing import Any

from chicago_lab.reports.tables import Cell, Table
from chicago_lab.reports.tournament_tables import figures
from chicago_lab.statistics.measures import measure_of, merit
from chicago_lab.tournaments.summary import count, listed, table_phrase
from chicago_lab.tournaments.verdicts import first_entrant

Row = dict[str, Any]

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
    fresh = measure.phrase(first_entrant(results), with_interval=True)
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
    if keys := _varied_tables(results):
        sentences.append(f"The search varies {listed(keys)}, so its trials faced unlike tests.")
    return sentences


def trials(results: Row, links: dict[str, str], most: int | None = None) -> Table:
    every = sorted(results["trials"], key=merit, reverse=True)
    rows = [
        {"trial": Cell(str(trial["trial"]), link=links.get(trial["folder"], ""))}
        | figures(trial)
        | {
            key: f"{value:.3g}" if isinstance(value, float) else str(value)
            for key, value in trial["settings"].items()
        }
        for trial in every[:most]
    ]
    title = "Trials" if len(rows) == len(every) else f"The best {len(rows)} of {len(every)} trials"
    note = f"{conditions(results)} Each had one training seed, which its interval does not cover."
    return Table.of(title, rows, note=note)

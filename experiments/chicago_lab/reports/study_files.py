"""A study's figures as CSV files, with a row for each observation, as pandas likes them."""

from collections.abc import Sequence
from typing import Any

from chicago_lab.reports import study_tables as tables
from chicago_lab.reports.study_text import is_trained
from chicago_lab.statistics.measures import Measure, measures_in
from chicago_lab.studies.factors import as_text
from chicago_lab.tournaments.findings import equal_result
from chicago_lab.tournaments.summary import rules_phrase

Row = dict[str, Any]


def factor_columns(row: Row) -> Row:
    settings = row.get("settings", {}).items()
    return {key: as_text(v) if isinstance(v, list | dict) else v for key, v in settings}


def _table(row: Row) -> Row:
    if "players" not in row:  # the first release's
        return {}
    return {"players": row["players"], "rules": rules_phrase(row["game"], row["rules"])}


def _numbers(name: str, value: float, low: float, high: float) -> Row:
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def _measured(measure: Measure, row: Row) -> Row:
    return _numbers(measure.key, measure.value(row), *measure.bounds(row))


def variant_records(results: Row, extras: tables.Extras) -> list[Row]:
    """A row for each variant and rival, with all that it takes to read it alone."""
    found = []
    for row in (row for kind in tables.kinds(results) for row in kind):
        retrained = is_trained(row) and len(row["runs"]) > 1
        for one in tables.by_rival(row):
            record = {"variant": row["agent"], "rival": one["rival"]}
            record |= factor_columns(row) | _table(row) | {"seeds": len(row["runs"])}
            record |= {"seeds_are": "training seeds" if is_trained(row) else "deal seeds"}
            record |= {"games": one["games"]}
            for measure in measures_in(one):
                record |= _measured(measure, one)
            if "players" in row:
                record["fair_share"] = equal_result(row, row["players"])
            span = "seeds and deals" if retrained else "deals"
            record["intervals_span"] = span if results["version"] > 1 else results["intervals_span"]
            for column, figures in extras.items():
                if own := figures.get(row["agent"]):
                    record |= _numbers(
                        column.replace(" ", "_"), own["rate"], own["low"], own["high"]
                    )
            mishaps = ("forfeits", "rival_forfeits", "truncated", "tied")
            found.append(record | {f"total_{key}": row[key] for key in mishaps if key in row})
    return found


def run_records(results: Row) -> list[Row]:
    """A row for each run and rival. Earlier releases kept no such figures."""
    return [
        {"variant": row["agent"]}
        | factor_columns(row)
        | _table(row)
        | {"training_seed": run["seed"] if is_trained(row) else None, "deal_seed": run["deal_seed"]}
        | one
        | {"folder": run["folder"]}
        for row in tables.in_order(results)
        for run in row["runs"]
        for one in run.get("rivals", [])
    ]


def effect_records(results: Row, on_calls: Sequence[Row]) -> list[Row]:
    return [
        {key: row[key] for key in ("factor", "baseline", "level", "measure", "pairs")}
        | _numbers("effect", row["effect"], *row["ci95"])
        for row in (*results.get("effects", []), *on_calls)
    ]

"""A study's results as tables, for the terminal, the page and a paper alike."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from chicago_lab.reports import study_text as text
from chicago_lab.reports.tables import Cell, Table
from chicago_lab.reports.tournament_tables import INTERVAL
from chicago_lab.statistics.measures import POINTS, WIN_RATE, Measure, measure_of, percent
from chicago_lab.tournaments.findings import equal_result
from chicago_lab.tournaments.summary import count, table_phrase

Row = dict[str, Any]
# By column and variant, further figures with a `rate`, `low` and `high`.
Extras = Mapping[str, Mapping[str, Row]]

ALL_RIVALS = "all rivals"
CALL_RATE, CALL_SUCCESS = "call rate", "calls that succeed"
NOT_GIVEN = "–"

_MOST_FACTOR_COLUMNS = 3
_CALLS = (
    f"The {CALL_RATE} is the share of its chances to call that it takes. It and the share of "
    f"{CALL_SUCCESS} are from fresh games against its first rival."
)


def in_order(results: Row) -> list[Row]:
    """By the factors' levels, or without any the best first."""
    factors = results.get("factors", [])

    def place(row: Row) -> list[int]:
        return [[None, *one["levels"]].index(row["levels"][one["name"]]) for one in factors]

    return sorted(results["standings"], key=place)


def kinds(results: Row) -> list[list[Row]]:
    """The variants of each table. Only another game or measure needs another."""
    found = defaultdict(list)
    for row in in_order(results):
        found[row.get("game"), measure_of(row)].append(row)
    return list(found.values())


def _chosen_name(row: Row) -> str:
    """The variant's name, without the levels that a grid has added to it."""
    keys = {*row["levels"], *row["settings"], *(key.rpartition(".")[2] for key in row["settings"])}
    start = re.search(rf"(?:^|, )(?:{'|'.join(map(re.escape, keys))})=", row["agent"])
    return row["agent"][: start.start()] if keys and start else row["agent"]


def _name_columns(results: Row, rows: list[Row]) -> dict[str, list[str]]:
    names = {"variant": [row["agent"] for row in rows]}
    if "factors" not in results:  # an earlier release's
        unlike = text.differ(rows, "players") or text.differ(rows, "rules")
        return names | ({"table": list(map(table_phrase, rows))} if unlike else {})
    columns = {
        factor["name"]: [row["levels"][factor["name"]] or NOT_GIVEN for row in rows]
        for factor in results["factors"]
    }
    if not columns or len(columns) > _MOST_FACTOR_COLUMNS:
        return names
    chosen = list(map(_chosen_name, rows))
    adds_nothing = not any(chosen) or chosen in columns.values()
    return columns if adds_nothing else {"variant": chosen} | columns


def factor_key(results: Row, rows: list[Row]) -> Table | None:
    """Where there are too many factors to stand beside the results."""
    if len(factors := results.get("factors", [])) <= _MOST_FACTOR_COLUMNS:
        return None
    names = [factor["name"] for factor in factors]
    cells = [[row["agent"], *(row["levels"][name] or NOT_GIVEN for name in names)] for row in rows]
    return Table("The variants' factors", ["variant", *names], cells)


def by_rival(row: Row) -> list[Row]:
    rivals = row.get("rivals", [])
    return rivals if len(rivals) == 1 else [*rivals, row | {"rival": ALL_RIVALS}]


def _result_columns(rows: list[Row], named: Collection[str]) -> dict[str, list[Cell | str]]:
    cells = [
        {one["rival"]: Cell.estimate(measure_of(one), one) for one in by_rival(r)} for r in rows
    ]
    rivals = sorted(dict.fromkeys(name for own in cells for name in own), key=ALL_RIVALS.__eq__)
    if len(rivals) > 1 and all(len(own) == 1 for own in cells):
        return {
            **({} if "rivals" in named else {"rival": [name for own in cells for name in own]}),
            measure_of(rows[0]).title: [cell for own in cells for cell in own.values()],
        }
    return {rival: [own.get(rival, NOT_GIVEN) for own in cells] for rival in rivals}


def _rate(row: Row | None) -> Cell | str:
    return (
        Cell(percent(row["rate"]), WIN_RATE.span([row["low"], row["high"]])) if row else NOT_GIVEN
    )


def variants(results: Row, rows: list[Row], extras: Extras | None = None) -> Table:
    names = _name_columns(results, rows)
    # A list, since a rival may be named as another column is.
    columns: list[tuple[str, Sequence[Cell | str]]] = [
        *names.items(),
        *_result_columns(rows, names).items(),
    ]
    if text.differ(rows, "players") and measure_of(rows[0]) is WIN_RATE:
        columns.append(("fair share", [percent(equal_result(row, row["players"])) for row in rows]))
    note = text.method(results, rows)
    for column, figures in (extras or {}).items():
        if any(row["agent"] in figures for row in rows):
            columns.append((column, [_rate(figures.get(row["agent"])) for row in rows]))
            note += f" {_CALLS}" * (column == CALL_RATE)
    if len({len(row["runs"]) for row in rows}) > 1:
        columns.append(("runs", [str(len(row["runs"])) for row in rows]))
    for key, column in (("forfeits", "forfeits"), ("rival_forfeits", "rivals' forfeits")):
        if any(row.get(key) for row in rows):
            columns.append((column, [f"{row[key]:,}" for row in rows]))
    headings, cells = zip(*columns, strict=True)
    by_row = list(zip(*cells, strict=True))
    return Table(text.title(results, rows), list(headings), by_row, note, names=len(names) - 1)


def _difference(measure: Measure, value: float, bounds: Sequence[float]) -> Cell:
    return Cell(measure.difference(value), " to ".join(map(measure.difference, bounds)))


def _forfeits(rows: list[Row]) -> str:
    any_forfeit = any(row.get("forfeits") or row.get("rival_forfeits") for row in rows)
    return " Forfeited games count in it, so a difference may rest on them." * any_forfeit


def effects(results: Row, rows: list[Row], on_calls: Sequence[Row] = ()) -> Table:
    measure = measure_of(rows[0])
    own = (e for e in results.get("effects", []) if e["measure"] == measure.key)
    calls = {(one["factor"], one["level"]): one for one in on_calls}
    cells = []
    for one in (one for one in own if one["game"] == rows[0]["game"]):
        row: Row = {"factor": one["factor"], "change": f"{one['baseline']} to {one['level']}"}
        row[measure.title] = _difference(measure, one["effect"], one["ci95"])
        if calls:
            call = calls.get((one["factor"], one["level"]))
            row[CALL_RATE] = (
                _difference(WIN_RATE, call["effect"], call["ci95"]) if call else NOT_GIVEN
            )
        cells.append(row)
    less = ", less its fair share," * (text.differ(rows, "players") and measure is WIN_RATE)
    note = (
        f"The change in a variant's {measure.title} against all its rivals{less} in "
        f"{measure.difference_unit}, with a 95% interval. It is the mean over all pairs of "
        "variants that differ in that factor alone, paired by seed and deal where they share them."
    )
    note += f" The {CALL_RATE}'s is in percentage points." * (bool(calls) and measure is POINTS)
    if any(text.is_trained(row) and len(row["runs"]) == 1 for row in rows):
        note += " It leaves out the luck of training for each variant that has only one seed."
    return Table.of("Each factor's effect", cells, note=note + _forfeits(rows), names=1)


def leads(results: Row, rows: list[Row]) -> Table:
    measure, by_name = measure_of(rows[0]), {row["agent"]: row for row in rows}
    prefix = "points_" * (measure is POINTS)
    found = [row for row in results["differences"] if row["first"] in by_name]
    paired = [by_name[row[side]] for row in found for side in ("first", "second")]
    retrained = any(text.is_trained(row) and len(row["runs"]) > 1 for row in paired)
    spans = {INTERVAL: "ci95"} if results["version"] > 1 else {}
    if not spans or retrained:
        spans["over deals alone"] = "ci95_deals"
    cells, cut = [], []
    for row in found:
        pair, lead = (row["first"], row["second"]), row[f"{prefix}difference"]
        cells.append(
            {
                "pair": (" over " if lead else " level with ").join(pair),
                "lead": measure.difference(lead),
            }
            | {
                name: _difference(measure, 0, row[prefix + key]).bounds
                for name, key in spans.items()
            }
        )
        if not row.get("all_deals", len({by_name[name]["games"] for name in pair}) == 1):
            cut.append(
                f" The lead of {pair[0]} over {pair[1]} rests only on the "
                f"{count(row['deals'], 'shared deal')} that both played, so it is not the gap "
                "between their figures above."
            )
    note = (
        f"The lead in {measure.title} against all rivals, in {measure.difference_unit}, between "
        "variants that met the same rivals under the same rules on the same deals."
    )
    if len(spans) > 1:
        note += " The first interval allows for other seeds; the second is for these very runs."
    elif not retrained:
        note += " The interval covers only the luck of the deals."
    sizes = [
        sum(row.get("group") == group for row in rows) for group in {r.get("group") for r in rows}
    ]
    if len(cells) < sum(size * (size - 1) // 2 for size in sizes):
        note += " In a large group, each variant is compared only with the first."
    return Table.of(
        "Paired differences",
        cells,
        note=note + "".join(cut) + _forfeits(paired),
        minor=tuple(spans)[1:],
    )

"""A sweep's results as tables of variants by rivals, for the terminal, the page and a paper."""

from collections import defaultdict
from typing import Any

from chicago_lab.reports.tables import Cell, Table
from chicago_lab.reports.tournament_tables import INTERVAL, RETURNS
from chicago_lab.statistics.measures import POINTS, Measure, measure_of, measures_in, percent
from chicago_lab.tournaments.summary import count, listed, rules_phrase, table_phrase
from chicago_lab.tournaments.verdicts import LUCK

Row = dict[str, Any]

ALL_RIVALS = "all rivals"
_FIRST_RELEASE = (
    "These results are from the first release. They name no rivals, and an interval across seeds "
    "leaves out the luck of the deals. To sum up the same runs anew, delete results.json and run "
    "the folder with --resume."
)


def groups(results: Row) -> list[list[Row]]:
    """The variants, best first, gathered by the table, rivals and deals that they closed on."""
    found = defaultdict(list)
    for row in results["standings"]:
        found[row.get("group", 0)].append(row)
    return [found[number] for number in sorted(found)]


def title(results: Row, group: list[Row]) -> str:
    first = group[0]
    if results["version"] == 1:
        return "Win rate in the closing tournament"
    entrants = {row["entrant"] for row in group}
    whose = f" of {first['entrant']}" if len(entrants) == 1 else " of the first entrant"
    rivals = listed(one["rival"] for one in first["rivals"])
    return f"{measure_of(first).title.capitalize()}{whose} against {rivals}; {table_phrase(first)}"


def _method(results: Row, group: list[Row]) -> str:
    first, seeds = group[0], results["seeds"]
    means = f"Means over the seeds {listed(seeds)}" if len(seeds) > 1 else f"Seed {seeds[0]} alone"
    note = f"{means}, with 95% intervals across {results['intervals_span']}."
    if results["version"] == 1:
        return note
    games = sorted({one["games"] for row in group for one in row["rivals"]})
    played = f"{games[0]:,} to " * (len(games) > 1) + count(games[-1], "game")
    deals = "duplicate deals" if first["duplicate"] else "separate deals"
    deals += f" of seed {first['deal_seeds'][0]}" * (len(first["deal_seeds"]) == 1)
    note += f" Each rival's figure rests on {played}, on {deals}."
    if any(" + " in one["rival"] for one in first["rivals"]):
        note += " Rivals joined by + sat at one table."
    if first["format"] == "round_robin" and first["players"] > 2:
        note += " A game counts once for each seat that the variant had."
    if measure_of(first) is POINTS:
        return f"{note} {RETURNS}"
    return f"{note} A fair share is {percent(1 / first['players'])}."


def _by_rival(row: Row) -> list[Row]:
    rivals = row.get("rivals", [])
    return rivals if len(rivals) == 1 else [*rivals, row | {"rival": ALL_RIVALS}]


def variants(results: Row, group: list[Row]) -> Table:
    columns = ["variant", *(one["rival"] for one in _by_rival(group[0]))]
    rows: list[list[Cell | str]] = [
        [row["agent"], *(Cell.estimate(measure_of(one), one) for one in _by_rival(row))]
        for row in group
    ]
    for key, column in (("forfeits", "forfeits"), ("rival_forfeits", "rivals' forfeits")):
        if any(row.get(key) for row in group):
            columns.append(column)
            for cells, row in zip(rows, group, strict=True):
                cells.append(f"{row[key]:,}")
    return Table(title(results, group), columns, rows, _method(results, group))


def mishaps(group: list[Row]) -> list[str]:
    sentences = [LUCK] if group[0].get("game") == "dice" else []
    for row in group:
        name, games = row["agent"], count(row["games"], "game")
        if row.get("forfeits"):
            sentences.append(f"{name} forfeited {row['forfeits']:,} of its {games}.")
        if row.get("rival_forfeits"):
            forfeited = count(row["rival_forfeits"], "game")
            sentences.append(f"The rivals of {name} forfeited {forfeited}.")
        if row.get("truncated"):
            cut = row["truncated"]
            sentences.append(f"{name} had {cut:,} of its {games} truncated, with no winner.")
    if any(row.get("sequential") for row in group):
        sentences.append(
            "A sequential test stopped these runs, which the intervals do not allow for."
        )
    return sentences


def cautions(results: Row) -> list[str]:
    if results["version"] == 1:
        return [_FIRST_RELEASE]
    if len(groups(results)) > 1:
        return [
            "The variants differ in their tables, rivals or deals. Only like ones are compared."
        ]
    return []


def _pair(row: Row) -> list[str]:
    return [row["first"], row["second"]]


def leads(results: Row, group: list[Row]) -> Table:
    measure, names = measure_of(group[0]), {row["agent"] for row in group}
    prefix = "points_" * (measure is POINTS)
    spans = {INTERVAL: "ci95"} if results["version"] > 1 else {}
    if not spans or len(results["seeds"]) > len(group[0]["deal_seeds"]):
        spans["over deals alone"] = "ci95_deals"
    rows = [
        {"pair": (" over " if row[f"{prefix}difference"] else " level with ").join(_pair(row))}
        | {"lead": measure.text(row[f"{prefix}difference"])}
        | {column: measure.span(row[prefix + key]) for column, key in spans.items()}
        for row in results["differences"]
        if row["first"] in names
    ]
    note = f"The lead in {measure.title} against all rivals, paired by seed and deal."
    if len(spans) > 1:
        note += " The first interval allows for other seeds; the second is for these very runs."
    if len(results["seeds"]) == 1:
        note += " With one seed, the interval covers only the luck of the deals."
    if len(rows) < len(names) * (len(names) - 1) // 2:
        note += " Each variant is compared only with the config's first."
    return Table.of("Paired differences", rows, note=note, minor=tuple(spans)[1:])


def _numbers(measure: Measure, row: Row) -> Row:
    low, high = measure.bounds(row)
    return {measure.key: measure.value(row), f"{measure.key}_low": low, f"{measure.key}_high": high}


def records(results: Row) -> list[Row]:
    """A row for each variant and rival, with all that it takes to read it alone."""
    found = []
    for row in (row for group in groups(results) for row in group):
        table = {}
        if results["version"] > 1:
            table = {"players": row["players"], "rules": rules_phrase(row["game"], row["rules"])}
        for one in _by_rival(row):
            record = {"variant": row["agent"], "rival": one["rival"], **table}
            record |= {"seeds": len(row["runs"]), "games": one["games"]}
            for measure in measures_in(one):
                record |= _numbers(measure, one)
            record["intervals_span"] = results["intervals_span"]
            mishaps = ("forfeits", "rival_forfeits", "truncated", "tied")
            found.append(record | {f"total_{key}": row[key] for key in mishaps if key in row})
    return found

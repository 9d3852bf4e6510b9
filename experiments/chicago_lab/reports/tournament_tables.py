"""A tournament's results as tables, for the terminal and the page alike."""

from typing import Any

from chicago_lab.reports.tables import Cell, Table
from chicago_lab.statistics.measures import POINTS, WIN_RATE, Measure, measure_of, merit, percent
from chicago_lab.tournaments import summary
from chicago_lab.tournaments.findings import (
    adjusted_row,
    equal_result,
    first_entrant,
    has_challenger,
)

Row = dict[str, Any]

INTERVAL = "95% interval"
RETURNS = "A seat's return is its score less the mean of the others'."
DECISION_TITLES = {"discard": "discards", "call": "calls", "trick": "cards"}
_MOST_LINEUPS = 70


def figures(row: Row, with_interval: bool = True) -> Row:
    measure = measure_of(row)
    shown = {measure.title: measure.text(measure.value(row))}
    return shown | ({INTERVAL: measure.span(measure.bounds(row))} if with_interval else {})


def has_ratings(results: Row) -> bool:
    """They rest on wins alone, and their intervals on a number of games fixed in advance."""
    return measure_of(results["standings"][0]) is WIN_RATE and not results["sequential"]


def _counts(results: Row, row: Row) -> Row:
    # With more seats than entrants, one game counts once for each seat that an entrant had.
    played = "seats played" if results["players"] > len(results["standings"]) else "games"
    counts = {played: row["games"], "wins": row["wins"]}
    counts |= {"ties": row["tied"]} if "tied" in row else {}
    counts |= {"forfeits": row["forfeits"]} if results["forfeited"] else {}
    counts |= {name: row[name] for name in ("retries", "fallbacks") if name in row}
    return {name: f"{number:,}" for name, number in counts.items()}


def _per_seat(results: Row, measure: Measure) -> str:
    if measure is POINTS:
        return f"Ranked by mean return, per seat played. {RETURNS}"
    note = f"Rates are per seat played, so a fair share is {percent(1 / results['players'])}"
    if not results["truncated"]:
        return f"{note}."
    equal = equal_result(results, results["players"])
    return f"{note} of the games that had a winner, and {percent(equal)} of all."


def standings(results: Row) -> Table:
    if has_challenger(results):
        return _challenges(results)
    merits = [merit(row) for row in results["standings"]]
    ratings = {
        row["agent"]: f"{round(row['elo']):+} +/-{row['ci95'][1] - row['elo']:.0f}"
        for row in results["ratings"]
    }
    rows = [
        {"#": f"{merits.index(merit(row)) + 1}{'=' * (merits.count(merit(row)) > 1)}"}
        | {"agent": row["agent"]}
        | _counts(results, row)
        | figures(row, with_interval=not results["sequential"])
        | ({"Elo": ratings[row["agent"]]} if has_ratings(results) else {})
        for row in results["standings"]
    ]
    note = _per_seat(results, measure_of(results["standings"][0]))
    if results["sequential"]:
        note += " The test was free to stop early, so only its own interval for the lead holds."
    return Table.of("Standings", rows, note=note, names=1, minor=("#", "wins", "ties", "Elo"))


def challenges(results: Row) -> list[Row]:
    """The challenger's result at each table, under the rival's name."""
    return [
        one["standings"][0] | {"agent": one["agents"][-1], "truncated": one["truncated"]}
        for one in results["lineups"]
    ]


def _challenges(results: Row) -> Table:
    challenger = first_entrant(results)
    rows = [
        {"rival": row["agent"]} | figures(row) | {key: f"{row[key]:,}" for key in ("games", "wins")}
        for row in challenges(results)
    ]
    note = _per_seat(results, measure_of(challenger))
    title = f"{challenger['agent']}, as one seat among copies of each rival"
    return Table.of(title, rows, note=note, minor=("wins",))


def without_luck(results: Row) -> Table | None:
    if "adjusted" not in results["standings"][0]:
        return None
    rows = challenges(results) if has_challenger(results) else results["standings"]
    heading = "rival" if has_challenger(results) else "agent"
    note = "An unbiased estimate of the same figure, from the worth of each move that was made."
    cells = [{heading: row["agent"]} | figures(adjusted_row(row)) for row in rows]
    return Table.of("With the luck taken out", cells, note=note)


def losses(results: Row) -> Table | None:
    rows = [row for row in results["standings"] if "loss" in row.get("adjusted", {})]
    if not rows:
        return None
    for_points = measure_of(rows[0]) is POINTS
    scale, unit = (
        (1, "points of score") if for_points else (100, "percentage points of the win rate")
    )
    cells = [
        {"agent": row["agent"]}
        | {title: scale * row["adjusted"]["loss"][key] for key, title in DECISION_TITLES.items()}
        for row in rows
    ]
    beside = rows[0]["adjusted"]["loss"]["beside"]
    note = f"What its moves cost in a game beside those of {beside}, in {unit}. A gain is negative."
    return Table.of("Where it loses", cells, note=note)


def _meeting(cell: Row | None) -> Cell:
    if cell is None:
        return Cell("-")
    if measure_of(cell) is POINTS:
        low, high = POINTS.bounds(cell)
        return Cell.estimate(POINTS, cell)._replace(shade=((low > 0) - (high < 0)) / 2)
    return Cell(percent(cell["share"]), WIN_RATE.span(cell["ci95"]), shade=2 * cell["share"] - 1)


def matrix(results: Row) -> Table | None:
    """There is none where it would only repeat the standings."""
    agents, cells = results["head_to_head"]["agents"], results["head_to_head"]["matrix"]
    if has_challenger(results) or results["sequential"] or len(agents) == results["players"] == 2:
        return None
    if measure_of(results["standings"][0]) is POINTS:
        note = "The row's score less the column's, in a mean game at the tables that they shared."
    else:
        note = (
            "Of the games that either won at a shared table, the share that the row won, seat for "
            "seat. Equal agents get 50% at any table size."
        )
    rows: list[list[Cell | str]] = [
        [f"{place}. {agent}", *map(_meeting, row)]
        for place, (agent, row) in enumerate(zip(agents, cells, strict=True), 1)
    ]
    columns = ["agent", *(f"v {place}" for place in range(1, len(agents) + 1))]
    return Table("Head to head", columns, rows, f"{note} The columns are numbered as the rows are.")


def ratings(results: Row) -> Table:
    rows = [
        [row["agent"], f"{round(row['elo']):+}", " to ".join(f"{round(e):+}" for e in row["ci95"])]
        for row in results["ratings"]
    ]
    zero = results["anchor"] or "the mean of the field, weighted by how well each rating is known"
    note = (
        f"Bradley-Terry ratings: a lead of 100 means a head-to-head share of 64%. Zero is {zero}."
    )
    if has_challenger(results):
        note += " The gaps between rivals are inferred from their games against the challenger."
    return Table("Ratings", ["agent", "Elo", INTERVAL], rows, note)


def lineups(results: Row) -> Table:
    every = results["lineups"]
    rows = [
        {"line-up": number if row is lineup["standings"][0] else "", "agent": row["agent"]}
        | {"seats": row["games"] // lineup["games"]}
        | figures(row, with_interval=not results["sequential"])
        for number, lineup in enumerate(every[:_MOST_LINEUPS], 1)
        for row in lineup["standings"]
    ]
    note = f"These are the first {_MOST_LINEUPS} of {len(every):,}; results.json has them all."
    return Table.of("Line-ups", rows, note=note * (len(every) > _MOST_LINEUPS), names=1)


def points(results: Row) -> Table:
    notes = []
    if has_challenger(results):
        notes.append("The challenger's row spans all its tables, so the rows do not rank anyone.")
    if results["forfeited"]:
        notes.append("A forfeited game counts with the points that it had when it stopped.")
    return Table.of(
        "Score in a mean game, by source", summary.point_rows(results), note=" ".join(notes)
    )


def play(results: Row, times: Row | None) -> Table:
    note = "A call succeeds when it takes every trick. Times depend on the machine and its load."
    return Table.of("Play", summary.habit_rows(results, times), note=note)

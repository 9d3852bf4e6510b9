"""Reading a tournament's results: who is shown to be better, and whether forfeits explain it."""

import math
from typing import Any

from chicago_lab.statistics.measures import POINTS, WIN_RATE, estimates, measure_of

Row = dict[str, Any]


def has_challenger(results: Row) -> bool:
    """Whether the first entrant met several rivals, who never met each other."""
    return results["format"] == "challenger" and len(results["standings"]) > 2


def first_entrant(results: Row) -> Row:
    """The row of the trained policy, or of a tournament's first agent."""
    return next(row for row in results["standings"] if row["entrant"] == 0)


def first_estimates(results: Row) -> Row:
    """The first entrant's figures. After a sequential test, the interval is the test's own."""
    first = first_entrant(results)
    if not (test := results["sequential"]):
        return estimates(first)
    # All seats' wins add up to the games, so the win rate moves by this share of the lead.
    share = 1 - first["games"] / sum(row["games"] for row in results["standings"])
    low, high = (first["win_rate"] + share * (end - test["lead"]) for end in test["ci95"])
    return WIN_RATE.fields(first["win_rate"], max(round(low, 8), 0.0), min(round(high, 8), 1.0))


def top_two(results: Row) -> tuple[Row, Row]:
    """The two best entrants; or a challenger, and the rival that did best against it."""
    rows = results["standings"]
    if has_challenger(results):
        return first_entrant(results), next(row for row in rows if row["entrant"])
    return rows[0], rows[1]


def sequential_lead(results: Row) -> tuple[Row, Row, list[float]]:
    """The entrant that is ahead, the other, and the lead in win rate with the test's interval."""
    test = results["sequential"]
    first, second = sorted(results["standings"], key=lambda row: row["entrant"])
    lead, (low, high) = test["lead"], test["ci95"]
    return (
        (first, second, [lead, low, high]) if lead >= 0 else (second, first, [-lead, -high, -low])
    )


def adjusted_row(row: Row) -> Row:
    """A row's figure without luck, under the keys of the row's own measure."""
    measure = measure_of(row)
    return measure.fields(measure.value(row["adjusted"]), *row["adjusted"]["ci95"])


def equal_result(row: Row, players: int) -> float:
    """What equal agents would get in the `games` of this row. Nobody wins a truncated one."""
    return measure_of(row).even(players) * (1 - row.get("truncated", 0) / row["games"])


def _meeting(results: Row, one: Row, other: Row) -> Row:
    place = results["head_to_head"]["agents"].index
    return results["head_to_head"]["matrix"][place(one["agent"])][place(other["agent"])]


def finding(results: Row, one: Row, other: Row) -> int:
    """1 if `one` is shown to be better head to head, -1 if `other` is, and otherwise 0."""
    if (cell := _meeting(results, one, other)) is None:
        return 0
    measure = measure_of(cell)
    (low, high), even = measure.bounds(cell), measure.even(2)
    return (low > even) - (high < even)


def _shared_tables(results: Row, one: Row, other: Row) -> list[tuple[Row, Row]]:
    """The two entrants' rows in each line-up that has both."""
    tables = ({row["agent"]: row for row in each["standings"]} for each in results["lineups"])
    names = one["agent"], other["agent"]
    return [(rows[names[0]], rows[names[1]]) for rows in tables if rows.keys() >= {*names}]


def knows_wins_in_play(results: Row) -> bool:
    """Earlier releases did not store who won each forfeited game."""
    stored = "wins_by_forfeit" in results["lineups"][0]["standings"][0]
    return stored or len(results["standings"]) == 2


def wins_in_play(results: Row, one: Row, other: Row) -> tuple[int, int, float]:
    """Of the games at their shared tables that nobody forfeited: each one's wins, and the share
    of the first, seat for seat. Where that is not known, it is the worst case for the first."""
    unexplained = [results["forfeited"] - one["forfeits"], 0]
    if len(results["standings"]) == 2:
        unexplained[1] = one["forfeits"]
    wins, weighted = [0, 0], [0.0, 0.0]
    for rows in _shared_tables(results, one, other):
        for side, row in enumerate(rows):
            handed = row.get("wins_by_forfeit", min(unexplained[side], row["wins"]))
            unexplained[side] -= handed
            wins[side] += row["wins"] - handed
            weighted[side] += (row["wins"] - handed) * rows[1 - side]["games"]
    return wins[0], wins[1], weighted[0] / (sum(weighted) or 1)


def rests_on_forfeits(results: Row, better: Row, worse: Row) -> bool:
    """Whether the games that were played to their end fail to show this lead."""
    if results["forfeited"] == better["forfeits"]:
        return False
    if measure_of(better) is POINTS:  # a forfeit is worth more than any game's play
        return True
    won, lost, share = wins_in_play(results, better, worse)
    decided = sum(row["wins"] for rows in _shared_tables(results, better, worse) for row in rows)
    cell = _meeting(results, better, worse)
    margin = (cell["share"] - cell["ci95"][0]) * math.sqrt(decided / max(won + lost, 1))
    return share - margin <= 0.5

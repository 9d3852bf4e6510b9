"""`games.csv`: a row for each game, in the order of their numbers."""

import csv
import itertools
import os
from pathlib import Path

import numpy as np

from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json
from chicago_lab.storage.spreadsheet import csv_line
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.schedule import Schedule
from chicago_lab.tournaments.tally import wins_by_deal


def header(players: int) -> bytes:
    by_seat = [f"{name}_{seat}" for name in ("agent", "score") for seat in range(players)]
    columns = ["game", "deal", *by_seat, "rounds", "winner_seat", "winner", "outcome"]
    return (",".join(columns) + "\n").encode()


def rows(plan: Plan, start: int, games: np.ndarray) -> bytes:
    numbers, players = np.arange(start, start + len(games)), plan.players
    seats, winners = plan.schedule.seats(numbers), games["winner"]
    labels = np.array([*(csv_line([label]) for label in plan.labels), ""], object)
    seat_names = np.array([*map(str, range(players)), ""], object)
    outcomes = np.array(["won", "truncated", *(f"forfeited by seat {s}" for s in range(players))])
    columns = [
        numbers + 1,
        plan.deals(numbers) + 1,
        *labels[seats].T,
        *games["score"].T,
        games["rounds"],
        seat_names[winners],
        labels[np.where(winners < 0, -1, seats[np.arange(len(games)), winners])],
        outcomes.astype(object)[
            np.where(games["offender"] < 0, winners < 0, games["offender"] + 2)
        ],
    ]
    line = ",".join(["%s"] * len(columns)) + "\n"
    return "".join(map(line.__mod__, zip(*(c.tolist() for c in columns), strict=True))).encode()


def read_deal_rates(folder: str | os.PathLike) -> np.ndarray:
    """Win rates per seat, by deal and entrant, from a finished tournament's folder."""
    stored = read_json(Path(folder, layout.SETTINGS), layout.SETTINGS_VERSION)["settings"]
    schedule = Schedule(len(stored["agents"]), stored["players"], stored["format"], stored["games"])
    with Path(folder, layout.GAMES).open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        column = next(reader).index("winner_seat")
        seats = (int(row[column] or -1) for row in itertools.takewhile(bool, reader))
        winners = np.fromiter(seats, np.int8)
    whole = winners[: len(winners) - len(winners) % schedule.slots]
    return wins_by_deal(schedule, whole).sum(axis=1) / schedule.seats_a_deal

"""`games.csv`: a row for each game, in the order of their numbers."""

import csv
import itertools
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chicago_env.cards.state import NOBODY
from chicago_lab.statistics.measures import POINTS, WIN_RATE, Measure
from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json
from chicago_lab.storage.spreadsheet import csv_line
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.returns import counted_scores, ends_in_ties, stakes_of, whole_returns
from chicago_lab.tournaments.schedule import Schedule
from chicago_lab.tournaments.tally import wins_by_deal

_FORFEITED = "forfeited by seat "


def header(players: int) -> bytes:
    by_seat = [f"{name}_{seat}" for name in ("agent", "score") for seat in range(players)]
    columns = ["game", "deal", *by_seat, "rounds", "winner_seat", "winner", "outcome"]
    return (",".join(columns) + "\n").encode()


def rows(plan: Plan, start: int, games: np.ndarray) -> bytes:
    numbers, players = np.arange(start, start + len(games)), plan.players
    seats, winners = plan.schedule.seats(numbers), games["winner"]
    labels = np.array([*(csv_line([label]) for label in plan.labels), ""], object)
    seat_names = np.array([*map(str, range(players)), ""], object)
    level = "tied" if ends_in_ties(vars(plan.rules)) else "truncated"
    outcomes = np.array(["won", level, *(f"{_FORFEITED}{s}" for s in range(players))])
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


class Deals(NamedTuple):
    """Wins, and returns if the game is played for points, summed by deal, line-up and entrant."""

    schedule: Schedule
    totals: dict[Measure, np.ndarray]

    def means(self, measure: Measure, entrant: int) -> np.ndarray:
        """An entrant's result per seat on each deal."""
        return self.totals[measure][..., entrant].sum(axis=1) / self.schedule.seats_a_deal[entrant]


def read_deals(folder: str | os.PathLike) -> Deals:
    """From a finished tournament's folder."""
    stored = read_json(Path(folder, layout.SETTINGS), layout.SETTINGS_VERSION)["settings"]
    players = stored["players"]
    schedule = Schedule(len(stored["agents"]), players, stored["format"], stored["games"])
    offenders = {f"{_FORFEITED}{seat}": seat for seat in range(players)}
    with Path(folder, layout.GAMES).open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        winner, outcome, score = map(next(reader).index, ("winner_seat", "outcome", "score_0"))
        ends = (
            (row[winner] or NOBODY, offenders.get(row[outcome], NOBODY), *row[score:][:players])
            for row in itertools.takewhile(bool, reader)
        )
        games = np.fromiter(ends, np.dtype((np.int64, players + 2)))
    games = games[: len(games) - len(games) % schedule.slots]
    totals = {WIN_RATE: wins_by_deal(schedule, games[:, 0])}
    if stakes := stakes_of(stored["rules"]):
        scores = counted_scores(games[:, 2:], games[:, 0], games[:, 1], stakes)
        totals[POINTS] = schedule.by_lineup(whole_returns(scores)) / (players - 1)
    return Deals(schedule, totals)

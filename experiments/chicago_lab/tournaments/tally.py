"""Running totals of a tournament, from which all its statistics follow.

They are whole numbers, so they are the same however the games were split into blocks, and their
size does not grow with the number of games.
"""

import numpy as np

from chicago_agents.base.agent import DECISIONS
from chicago_env.cards.state import NOBODY, SOURCES
from chicago_lab.statistics.intervals import Stakes
from chicago_lab.tournaments.block import COUNTS, TIMES, game_dtype
from chicago_lab.tournaments.returns import counted_scores, whole_returns
from chicago_lab.tournaments.schedule import Schedule


def wins_by_deal(schedule: Schedule, winners: np.ndarray) -> np.ndarray:
    """From the winning seats of whole deals: wins by deal, line-up and entrant."""
    won = winners[..., None] == np.arange(schedule.players)
    return schedule.by_lineup(won).astype(np.int64)


class Tally:
    """Its arrays cover the whole deals so far. The games of a deal under way wait in `pending`."""

    def __init__(
        self, schedule: Schedule, stakes: Stakes | None = None, adjust_luck: bool = False
    ) -> None:
        self._schedule, self._stakes = schedule, stakes
        entrants, lineups = schedule.entrants, len(schedule.lineups)
        shapes = {
            "deals": (),
            "rounds": (),
            # By line-up, then entrant. Squares are of each deal's own sum.
            "lineup_wins": (lineups, entrants),
            "lineup_squares": (lineups, entrants),
            "lineup_truncated": (lineups,),
            "wins_by_forfeit": (lineups, entrants),
            "win_squares": (entrants,),
            # By winner and beaten entrant, counting each of the beaten one's seats.
            "beat": (entrants, entrants),
            "beat_products": (entrants**2, entrants**2),
            "deals_decided": (entrants, entrants),
            # How many deals gave the first entrant so many wins, and the second so many.
            "outcomes": (schedule.slots + 1,) * 2 if entrants == 2 else (0, 0),
            "forfeits": (entrants,),
            "points": (entrants, len(SOURCES)),
            **dict.fromkeys(COUNTS, (entrants,)),
        }
        self.sums: dict[str, np.ndarray] = {
            name: np.zeros(shape, np.int64) for name, shape in shapes.items()
        }
        if stakes:
            shapes = {
                # Of `whole_returns`.
                "lineup_returns": (lineups, entrants),
                "lineup_return_squares": (lineups, entrants),
                "return_squares": (entrants,),
                # One entrant's score less another's, over each pair of their seats at a table.
                "leads": (entrants, entrants),
                "lead_squares": (entrants, entrants),
            }
            # Floats hold whole numbers exactly up to 2**53, and beyond that do not overflow.
            self.sums |= {name: np.zeros(shape) for name, shape in shapes.items()}
        if adjust_luck:
            shapes = {
                "lineup_adjusted": (lineups, entrants),
                "lineup_adjusted_squares": (lineups, entrants),
                "adjusted_squares": (entrants,),
                "losses": (entrants, len(DECISIONS)),
            }
            self.sums |= {name: np.zeros(shape) for name, shape in shapes.items()}
        self.pending = np.zeros(0, game_dtype(schedule.players, adjust_luck))
        self.times = np.zeros(entrants, TIMES)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.sums[name]

    @property
    def deals(self) -> int:
        return int(self["deals"])

    @property
    def games(self) -> int:
        return self.deals * self._schedule.slots + len(self.pending)

    def wins_with(self, games: np.ndarray) -> np.ndarray:
        """Wins by deal and entrant, in the deals that these next games would complete."""
        winners = np.concatenate([self.pending["winner"], games["winner"]])
        whole = len(winners) - len(winners) % self._schedule.slots
        return wins_by_deal(self._schedule, winners[:whole]).sum(axis=1)

    def add(self, games: np.ndarray) -> None:
        games = np.concatenate([self.pending, games])
        whole = len(games) - len(games) % self._schedule.slots
        self.pending = games[whole:]
        if whole:
            deals = games[:whole].reshape(-1, self._schedule.slots)
            self._add_wins(wins_by_deal(self._schedule, deals["winner"]))
            self._add_counts(deals)
            if "losses" in self.sums:
                self._add_adjusted(deals)
            if self._stakes:
                ends = deals["score"], deals["winner"], deals["offender"]
                self._add_returns(counted_scores(*ends, self._stakes))

    def _add_wins(self, wins: np.ndarray) -> None:
        sums, schedule = self.sums, self._schedule
        sums["deals"] += len(wins)
        sums["lineup_wins"] += wins.sum(axis=0)
        sums["lineup_squares"] += (wins**2).sum(axis=0)
        sums["lineup_truncated"] += len(wins) * schedule.orders - wins.sum(axis=(0, 2))
        totals = wins.sum(axis=1)
        sums["win_squares"] += (totals**2).sum(axis=0)
        if schedule.entrants == 2:
            np.add.at(sums["outcomes"], tuple(totals.T), 1)
        beat = wins.swapaxes(1, 2) @ schedule.copies * (1 - np.eye(schedule.entrants, dtype=int))
        sums["beat"] += beat.sum(axis=0)
        sums["deals_decided"] += (beat + beat.swapaxes(1, 2) > 0).sum(axis=0)
        flat = beat.reshape(len(beat), -1)
        sums["beat_products"] += flat.T @ flat

    def _add_returns(self, scores: np.ndarray) -> None:
        sums, schedule = self.sums, self._schedule
        returns = schedule.by_lineup(whole_returns(scores))
        sums["lineup_returns"] += returns.sum(axis=0)
        sums["lineup_return_squares"] += (returns**2).sum(axis=0)
        sums["return_squares"] += (returns.sum(axis=1) ** 2).sum(axis=0)
        scored = schedule.by_lineup(scores).swapaxes(1, 2) @ schedule.copies
        leads = scored - scored.swapaxes(1, 2)
        sums["leads"] += leads.sum(axis=0)
        sums["lead_squares"] += (leads**2).sum(axis=0)

    def _add_adjusted(self, deals: np.ndarray) -> None:
        sums, adjusted = self.sums, self._schedule.by_lineup(deals["adjusted"])
        sums["lineup_adjusted"] += adjusted.sum(axis=0)
        # Deal by deal, since the squares may be too large for a float to add up exactly.
        for deal in adjusted:
            sums["lineup_adjusted_squares"] += deal**2
            sums["adjusted_squares"] += deal.sum(axis=0) ** 2
        np.add.at(sums["losses"], self._schedule.seating, deals["losses"].sum(axis=0))

    def _add_counts(self, deals: np.ndarray) -> None:
        seating = self._schedule.seating
        self.sums["rounds"] += deals["rounds"].sum()
        for name in ("points", *COUNTS):
            np.add.at(self.sums[name], seating, deals[name].sum(axis=0))
        deal, slot = np.nonzero(deals["offender"] != NOBODY)
        np.add.at(self.sums["forfeits"], seating[slot, deals["offender"][deal, slot]], 1)
        heirs = slot % len(self._schedule.lineups), seating[slot, deals["winner"][deal, slot]]
        np.add.at(self.sums["wins_by_forfeit"], heirs, 1)

"""The sequential test, applied to a tournament of two entrants."""

from typing import Any

import numpy as np

from chicago_lab.statistics.sequential import VERDICTS, SequentialTest
from chicago_lab.tournaments.schedule import Schedule
from chicago_lab.tournaments.settings import Sequential
from chicago_lab.tournaments.tally import Tally


class Stopping:
    """A deal's lead is the first entrant's win rate per seat, less the second's."""

    def __init__(self, schedule: Schedule, settings: Sequential) -> None:
        self._slots, self._settings = schedule.slots, settings
        wins = np.arange(schedule.slots + 1)
        first, second = schedule.seats_a_deal
        self._possible = wins[:, None] + wins <= schedule.slots
        self._index = np.cumsum(self._possible).reshape(self._possible.shape) - 1
        leads = (wins[:, None] / first - wins / second)[self._possible]
        self._test = SequentialTest(leads, settings.alpha, settings.beta, settings.margin)

    def _counts(self, tally: Tally) -> np.ndarray:
        return tally["outcomes"][self._possible]

    def verdict(self, tally: Tally) -> str | None:
        found = self._test.verdicts(self._counts(tally)[None])[0]
        return VERDICTS[found] if found >= 0 else None

    def games_to_keep(self, tally: Tally, games: np.ndarray) -> int:
        """How many of the next games come before the test stops."""
        outcomes = self._index[tuple(tally.wins_with(games).T)]
        deals = self._test.first_settled(self._counts(tally), outcomes)
        return len(games) if deals is None else deals * self._slots - len(tally.pending)

    def describe(self, tally: Tally, labels: list[str]) -> dict[str, Any]:
        counts, verdict = self._counts(tally), self.verdict(tally)
        return self._settings.model_dump() | {
            "verdict": verdict or "undecided",
            "better": dict(zip(VERDICTS, labels, strict=False)).get(verdict or ""),
            "lead": float(counts @ self._test.leads / counts.sum()),
            "ci95": list(self._test.bounds(counts)),
        }

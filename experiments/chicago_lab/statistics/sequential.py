"""A test of which of two entrants is better, which may be read after every deal.

To test a claim about the mean lead, bet against it on each deal. If the claim is true, Ville's
inequality says that the bettor's wealth ever reaches 1/a with a chance of at most a, whatever the
distribution of the deals and however long they go on.
"""

import dataclasses
import math
from collections.abc import Callable

import numpy as np

VERDICTS = ("first", "second", "equal")

# The wealth is split evenly among these shares of the largest bet that cannot ruin it.
_STAKES = 0.95 * 0.5 ** np.arange(10)


@dataclasses.dataclass(frozen=True)
class SequentialTest:
    """`leads` lists the values that one deal's lead can take, each between -1 and 1.

    If the two are equal, a winner is named with a chance of at most `alpha`. If they differ by
    `margin` or more, they are called equal with a chance of at most `beta`.
    """

    leads: np.ndarray
    alpha: float
    beta: float
    margin: float

    def _log_wealth(self, counts: np.ndarray, side: int, claim: float) -> np.ndarray:
        """For each row of counts: the bet that `side` times the lead is above `claim`."""
        leads = side * self.leads
        worst_loss = max(claim - leads.min(), 1e-9)
        logs = np.zeros((len(counts), len(_STAKES)))
        # Added in a fixed order, so that a row's value cannot depend on the rows beside it.
        for value in np.flatnonzero(counts.any(axis=0)):
            logs += counts[:, value, None] * np.log1p(_STAKES * (leads[value] - claim) / worst_loss)
        top = logs.max(axis=1)
        return top + np.log(np.exp(logs - top[:, None]).mean(axis=1))

    def verdicts(self, counts: np.ndarray) -> np.ndarray:
        """For each row of how often each lead has come up: an index into `VERDICTS`, or -1."""
        first, second = (
            self._log_wealth(counts, side, 0.0) >= math.log(2 / self.alpha) for side in (1, -1)
        )
        above, below = (
            self._log_wealth(counts, side, -self.margin) >= math.log(1 / self.beta)
            for side in (1, -1)
        )
        return np.select([first, second, above & below], [0, 1, 2], -1)

    def first_settled(self, counts: np.ndarray, outcomes: np.ndarray) -> int | None:
        """How many more deals, each an index into `leads`, it takes to reach a verdict."""
        running = counts + np.cumsum(outcomes[:, None] == np.arange(len(self.leads)), axis=0)
        settled = np.flatnonzero(self.verdicts(running) >= 0)
        return int(settled[0]) + 1 if len(settled) else None

    def bounds(self, counts: np.ndarray) -> tuple[float, float]:
        """A 95% interval for the mean lead, which holds whenever the deals were stopped."""

        def lowest(side: int) -> float:
            leads = side * self.leads
            return _boundary(
                lambda claim: self._log_wealth(counts[None], side, claim)[0] >= math.log(40),
                float(leads.min()),
                float(counts @ leads / counts.sum()),
            )

        return lowest(1), -lowest(-1)


def _boundary(refuted: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if refuted(middle) else (low, middle)
    return low

"""Dynamic programming over the classes of hands."""

import numpy as np

from chicago_agents.estimates.draws.classes import (
    CLASSES,
    FIRST_HAND,
    HAND_CLASSES,
    INDEX,
    KEPT,
    SUBSETS,
    classes,
    find_kept,
    means_after_draw,
)
from chicago_env.jit import compiled


@compiled
def _find_all(index: np.ndarray, hands: np.ndarray, kept: np.ndarray) -> None:
    for hand in range(HAND_CLASSES):
        find_kept(index[0], hands[hand], kept[hand])


@compiled
def _add_up(values: np.ndarray, kept: np.ndarray, sizes: np.ndarray, sums: np.ndarray) -> None:
    for hand in range(HAND_CLASSES):
        total = values[hand] * sizes[FIRST_HAND + hand]
        for action in range(SUBSETS):
            sums[kept[hand, action]] += total


@compiled
def _best_means(sums: np.ndarray, kept: np.ndarray, means: np.ndarray, best: np.ndarray) -> None:
    for hand in range(HAND_CLASSES):
        means_after_draw(sums, kept[hand], means)
        best[hand] = means[0]
        for action in range(SUBSETS):
            best[hand] = max(best[hand], means[action])


class Solver:
    """Its arrays of values have an entry for each of `hands`."""

    def __init__(self) -> None:
        class_of, examples, self._sizes = classes()
        self.hands = examples[FIRST_HAND:]
        kept = np.empty(HAND_CLASSES, KEPT)
        _find_all(class_of.view(INDEX), self.hands, kept)
        self._kept = np.ascontiguousarray(kept["classes"])

    def table(self, values: np.ndarray) -> np.ndarray:
        """For each class, the sum of the values of all hands that contain one of its sets."""
        sums = np.zeros(CLASSES)
        _add_up(np.asarray(values, np.float64), self._kept, self._sizes, sums)
        return (sums / self._sizes).astype(np.float32)

    def before_draw(self, table: np.ndarray) -> np.ndarray:
        """Each hand's value under its best discard."""
        best = np.empty(HAND_CLASSES)
        _best_means(table, self._kept, np.empty(SUBSETS, np.float32), best)
        return best

    def solve(self, points_after_draws: list[np.ndarray]) -> list[np.ndarray]:
        """A table for each draw: what the hand earns right after it, and from the later draws."""
        tables = [self.table(points_after_draws[-1])]
        for points in reversed(points_after_draws[:-1]):
            tables.insert(0, self.table(points + self.before_draw(tables[0])))
        return tables

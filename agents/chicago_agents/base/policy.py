"""The one way to ask any policy: for its moves, their probabilities and their values."""

import abc
import warnings
from typing import Any

import numpy as np

from chicago_agents.base.agent import checked_view
from chicago_agents.base.batches import Batch, BatchLike, as_batch
from chicago_env.cards.state import ACTIONS
from chicago_env.cards.view import View

WIN_CHANCE, POINTS = "win chance", "points"


class OnlySampled(UserWarning):
    """A policy was asked for probabilities that it does not know."""


class Policy(abc.ABC):
    """What `make` returns. A batch is a list of views, a `BatchEnv`, or a step from the lab.

    A subclass answers for a `Batch` in `actions`, `probabilities` and `values`.
    """

    # True if it does not know its probabilities, as a search does not. One sampled move then
    # stands for them.
    only_sampled = False
    # What its values measure, or None if it has none.
    value_unit: str | None = None

    @abc.abstractmethod
    def actions(self, batch: Batch) -> np.ndarray: ...

    def probabilities(self, batch: Batch) -> np.ndarray:
        return np.eye(ACTIONS)[self.actions(batch)]

    def values(self, batch: Batch) -> np.ndarray:
        return np.full((len(batch.knowledge), ACTIONS), np.nan)

    def part_for(self, view: View) -> "Policy":
        """The policy that makes this view's decision: itself, unless it is made of several."""
        return self

    def act_batch(self, step: BatchLike) -> np.ndarray:
        """An action number for each decision."""
        return self.actions(as_batch(step))

    def action_probabilities(self, batch: BatchLike) -> np.ndarray:
        """An array of shape (decisions, 39). Each row adds up to 1, and is 0 where illegal."""
        if self.only_sampled:
            text = "this agent can only be sampled, so one of its moves stands for each row"
            warnings.warn(text, OnlySampled, stacklevel=2)
        return self.probabilities(as_batch(batch))

    def action_values(self, batch: BatchLike) -> np.ndarray:
        """An array of shape (decisions, 39) in `value_unit`: NaN where illegal or not weighed."""
        return self.values(as_batch(batch))

    def act(self, view: Any) -> str:
        """Its move, as a key of `view.moves`."""
        if not checked_view(view).moves:
            raise ValueError(f"seat {view.seat} has no move to make")
        if not isinstance(view, View):  # the dice game has no decisions
            return next(iter(view.moves))
        action = self.actions(as_batch([view]))[0]
        return next(move for move, number in view.moves.items() if number == action)

    def move_probabilities(self, view: Any) -> dict[str, float]:
        """The probability of each legal move."""
        if not isinstance(checked_view(view), View) or not view.moves:
            return dict.fromkeys(view.moves, 1.0)
        return _by_move(view, self.action_probabilities([view])[0])

    def move_values(self, view: Any) -> dict[str, float]:
        """The value of each legal move that it weighs, in `value_unit`."""
        if not isinstance(checked_view(view), View) or not view.moves:
            return {}
        return _by_move(view, self.action_values([view])[0])


def _by_move(view: View, row: np.ndarray) -> dict[str, float]:
    weighed = ((move, float(row[action])) for move, action in view.moves.items())
    return {move: number for move, number in weighed if not np.isnan(number)}

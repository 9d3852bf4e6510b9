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
    """An agent as `make` returns it, which can be asked for moves, probabilities and values.

    Each question has a method for one `View` and a method for a batch. A batch is a list of views,
    a `BatchEnv`, a step of an `AllSeatsEnv`, or a step that the lab handed to your code.
    Exploitability, OpenSpiel, hints, reviews, datasets and imitation all ask through these methods,
    so they measure what is really played.

    - `only_sampled`: true if the agent does not know its probabilities, and can only be asked for a
      move. Results that rest on such an agent's sampled moves say so.
    - `value_unit`: what its values measure: `"win chance"`, `"points"`, or `None` if it has no
      values.

    ```python
    import chicago_agents
    import chicago_env

    games = chicago_env.BatchEnv(games=8, seed=0)
    games.reset()
    agent = chicago_agents.make("random", seed=0)
    assert agent.action_probabilities(games).shape == (8, 39)
    assert agent.move_probabilities(games.view(0))["keep"] == 1 / 32
    games.step(agent.act_batch(games))
    ```

    ### Which agents have probabilities and values

    | agent | probabilities | values |
    |---|---|---|
    | `random`, a solved game's table | its own | none |
    | `basic`, `heuristic` | 1 for its move | none |
    | `odds` | 1 for its move | of discards: this round's lead, in points |
    | `ppo`, models from PPO | the softmax of logits / `temperature` | none |
    | `champion`, models from policy iteration | the softmax of values / `temperature` | see below |
    | `search`, any agent with `samples` | only sampled | of the moves searched, by its `goal` |
    | `best_response` | only sampled | none |
    | `mixed`, a model with a partner | those of its parts | those of its parts that share a unit |

    At `temperature=0` a model's best move has probability 1. If the parts of a mixed agent differ
    in their unit, it is `"win chance"`.

    `champion` and other models from policy iteration take their `temperature` in points. They value
    every move by the chance of winning the game, or with the rule `rounds` by the points that the
    rest of the round adds to their lead. Their networks give only the differences between moves, so
    the best move's own value comes from 200 sampled games, which is much slower than a move. Those
    samples are fixed, so a position has the same values in any batch.
    """

    # True if it does not know its probabilities, as a search does not. One sampled move then
    # stands for them.
    only_sampled = False
    # What its values measure, or None if it has none.
    value_unit: str | None = None

    @abc.abstractmethod
    def actions(self, batch: Batch) -> np.ndarray:
        """Internal: what a subclass answers for `act_batch`."""

    def probabilities(self, batch: Batch) -> np.ndarray:
        """Internal: what a subclass answers for `action_probabilities`."""
        return np.eye(ACTIONS)[self.actions(batch)]

    def values(self, batch: Batch) -> np.ndarray:
        """Internal: what a subclass answers for `action_values`."""
        return np.full((len(batch.knowledge), ACTIONS), np.nan)

    def part_for(self, view: View) -> "Policy":
        """Internal: the policy that makes this decision. That is itself, unless it has parts."""
        return self

    def act_batch(self, step: BatchLike) -> np.ndarray:
        """Return an action number for each decision of a batch."""
        return self.actions(as_batch(step))

    def action_probabilities(self, batch: BatchLike) -> np.ndarray:
        """Return the probability of each action, in an array of shape `(decisions, 39)`.

        Each row adds up to 1, and is 0 for illegal actions. Asking does not change a seeded agent's
        later moves. An agent that is `only_sampled` warns, and gives 1 to one sampled move.
        """
        if self.only_sampled:
            text = "this agent can only be sampled, so one of its moves stands for each row"
            warnings.warn(text, OnlySampled, stacklevel=2)
        return self.probabilities(as_batch(batch))

    def action_values(self, batch: BatchLike) -> np.ndarray:
        """Return the estimated value of each action, in an array of shape `(decisions, 39)`.

        The values are in `value_unit`, and NaN for an action that is illegal or has no estimate.
        """
        return self.values(as_batch(batch))

    def act(self, view: Any) -> str:
        """Return the agent's move, as a key of `view.moves`."""
        if not checked_view(view).moves:
            raise ValueError(f"seat {view.seat} has no move to make")
        if not isinstance(view, View):  # the dice game has no decisions
            return next(iter(view.moves))
        action = self.actions(as_batch([view]))[0]
        return next(move for move, number in view.moves.items() if number == action)

    def move_probabilities(self, view: Any) -> dict[str, float]:
        """Return the probability of each legal move."""
        if not isinstance(checked_view(view), View) or not view.moves:
            return dict.fromkeys(view.moves, 1.0)
        return _by_move(view, self.action_probabilities([view])[0])

    def move_values(self, view: Any) -> dict[str, float]:
        """Return the value, in `value_unit`, of each legal move for which it has an estimate."""
        if not isinstance(checked_view(view), View) or not view.moves:
            return {}
        return _by_move(view, self.action_values([view])[0])


def _by_move(view: View, row: np.ndarray) -> dict[str, float]:
    weighed = ((move, float(row[action])) for move, action in view.moves.items())
    return {move: number for move, number in weighed if not np.isnan(number)}

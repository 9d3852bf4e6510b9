"""A game with `rounds` is played for points: a seat's return is its score less the others' mean."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from chicago_env.cards.rules import Rules
from chicago_env.cards.state import HAND_SIZE, NOBODY
from chicago_lab.statistics.intervals import Stakes

# Of the hands that count among fewer than five cards: index in `hand_points`, cards and suits.
_SETS = ((0, 2, 2), (1, 4, 2), (2, 3, 3), (6, 4, 4))


def stakes_of(rules: Mapping[str, Any]) -> Stakes | None:
    """From the rules' fields. There are none unless the game is played for points."""
    if not rules.get("rounds"):
        return None
    rules = vars(Rules()) | dict(rules)  # a file leaves out some that are standard
    hands, size = rules["hand_points"], rules["hand_size"]
    if size < HAND_SIZE:
        hands = [
            hands[at] for at, cards, suits in _SETS if cards <= size and suits <= rules["suits"]
        ]
    tricks, call = rules["last_trick_points"] + rules["deuce_bonus"], rules["chicago_points"]
    # The target bounds no return, since failed calls can take a rival ever further below zero.
    most = rules["rounds"] * (rules["draws"] * max(hands) + tricks + call)
    return Stakes(min(max(tricks, call, hands[0], 1), most), most)


def counted_scores(
    scores: np.ndarray, winners: np.ndarray, offenders: np.ndarray, stakes: Stakes
) -> np.ndarray:
    """By game and seat. A forfeit gives its winner all that could be scored, and the rest none.

    With the scores as they stood, a bot would gain by failing whenever its cards were poor.
    """
    is_winner = np.arange(scores.shape[-1]) == winners[..., None]
    return np.where(offenders[..., None] == NOBODY, scores, is_winner * int(stakes.most))


def whole_returns(scores: np.ndarray) -> np.ndarray:
    """Each seat's return times the number of its rivals, which makes it a whole number."""
    return scores.shape[-1] * scores - scores.sum(axis=-1, keepdims=True)


def ends_in_ties(rules: Mapping[str, Any]) -> bool:
    """Whether a game with no winner was a tie. Otherwise it was truncated."""
    return bool(rules.get("rounds")) and rules["rounds"] <= rules["max_rounds"]

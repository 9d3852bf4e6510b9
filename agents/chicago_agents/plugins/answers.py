"""Checking what a plug-in returns. A `ValueError`'s text follows the plug-in's name."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from chicago_agents.plugins.calling import rule_behind
from chicago_env.cards.state import ACTIONS


def as_array(answer: Any) -> np.ndarray:
    """A copy of a list, an array, or a tensor on any device. Anything else has no dimensions."""
    try:
        return np.array(answer.detach().cpu().numpy() if hasattr(answer, "detach") else answer)
    except (ValueError, TypeError):
        return np.asarray(None)


def checked_move(move: Any, view: Any) -> int:
    if move is None:
        raise ValueError(
            f"returned None, which is an illegal move; in the phase {view.phase!r} too, "
            f"act must return a key of view.moves{rule_behind(view)}"
        )
    try:
        return view.action(move)
    except ValueError as error:
        hint = "" if "the rule" in str(error) else rule_behind(view)
        raise ValueError(f"made an {error}{hint}") from None


def checked_actions(answer: Any, rows: int) -> np.ndarray:
    actions = as_array(answer)
    if actions.shape not in ((rows,), (rows, 1)) or actions.dtype.kind not in "iu":
        given = None if answer is None else f"{actions.dtype} values of shape {actions.shape}"
        raise ValueError(f"returned {given} from act_batch, which must give {rows} whole numbers")
    return actions.reshape(rows)


def checked_memory(answer: Any, given: np.ndarray) -> np.ndarray:
    """The second half of what `act_batch(step, memory)` returns."""
    memory = as_array(answer[1] if isinstance(answer, tuple) and len(answer) == 2 else None)
    if memory.shape != given.shape or not np.can_cast(memory.dtype, given.dtype, "same_kind"):
        raise ValueError(
            "has initial_memory, so its act_batch must return (actions, memory), with a memory "
            f"like the one that it got: {given.dtype} values of shape {given.shape}"
        )
    return memory.astype(given.dtype)


def checked_by_action(answer: Any, method: str, rows: int) -> np.ndarray:
    numbers = as_array(answer)
    if numbers.shape != (rows, ACTIONS) or numbers.dtype.kind not in "biuf":
        raise ValueError(f"must give numbers in the shape {rows, ACTIONS} from {method}")
    return numbers.astype(float)


def checked_by_move(answer: Any, method: str, view: Any, missing: float) -> list[float]:
    """`{move: number}` as a number for each action."""
    if not isinstance(answer, Mapping):
        raise ValueError(f"must give {{move: number}} from {method}, not {answer!r:.60}")
    try:
        weighed = {move: float(number) for move, number in answer.items()}
        by_action = {view.action(m): n for m, n in weighed.items() if math.isfinite(n)}
    except (ValueError, TypeError) as error:
        raise ValueError(f"must map legal moves to numbers in {method}: {error}") from None
    return [by_action.get(action, missing) for action in range(ACTIONS)]


def checked_probabilities(numbers: np.ndarray, masks: np.ndarray) -> np.ndarray:
    totals = (numbers * masks).sum(axis=1, keepdims=True)
    if not ((numbers >= 0).all() and np.allclose(totals, 1, atol=1e-4)):
        raise ValueError(
            "gave probabilities that are negative, or do not add up to 1 over the legal moves"
        )
    return numbers * masks / totals

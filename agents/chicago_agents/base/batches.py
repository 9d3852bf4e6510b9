"""Many decisions at once: what `act_batch` is given, and what it must give back."""

from typing import Any

import numpy as np

from chicago_env.cards.layout import version_for
from chicago_env.cards.observation import observe
from chicago_env.cards.rules import Rules
from chicago_env.envs.batch import BatchEnv, Step, empty_step, knowledge_to_move


class Decisions(Step):
    """A `Step` that also holds what its seats know, which is what built-ins decide from."""

    knowledge: np.ndarray
    rules: Rules


def step_of(knowledge: np.ndarray, rules: Rules, version: int | None = None) -> Decisions:
    blank = empty_step(len(knowledge), int(knowledge["public"]["players"][0]), 0)
    step = Decisions(*observe(knowledge, version_for(rules, version)), *blank[2:])
    step.seat[:], step.phase[:] = knowledge["seat"], knowledge["public"]["phase"]
    step.knowledge, step.rules = knowledge, rules
    return step


def knowledge_behind(step: Any) -> tuple[np.ndarray, Rules]:
    if isinstance(step, BatchEnv):
        return knowledge_to_move(step), step.rules
    if not hasattr(step, "knowledge"):
        raise ValueError(
            "a built-in's act_batch takes a BatchEnv itself, a step of an AllSeatsEnv, or the step "
            f"that the lab gave to your own act_batch; not this {type(step).__name__}"
        )
    return step.knowledge, step.rules


def whole_numbers(answer: Any, count: int) -> np.ndarray:
    """The answer of `act_batch` as an array. `ValueError` says what is wrong with it."""
    if answer is None:
        raise ValueError(f"returned None from act_batch, which must give {count} whole numbers")
    if hasattr(answer, "detach"):  # a tensor, on any device
        answer = answer.detach().cpu()
    try:
        actions = np.asarray(answer)
    except (ValueError, TypeError):
        actions = np.asarray(None)
    if actions.shape not in ((count,), (count, 1)) or actions.dtype.kind not in "iu":
        raise ValueError(
            f"returned {actions.dtype} values of shape {actions.shape} from act_batch, "
            f"which must give {count} whole numbers"
        )
    return actions.reshape(count)


def illegal_rows(masks: np.ndarray, actions: np.ndarray) -> np.ndarray:
    chosen = np.arange(masks.shape[1]) == actions[:, None]
    return np.flatnonzero(~(chosen & (masks != 0)).any(axis=1))

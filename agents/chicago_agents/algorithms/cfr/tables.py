"""From plans to a model that plays them."""

import numpy as np

from chicago_agents.algorithms.cfr.form import Form
from chicago_agents.models.model import Model
from chicago_agents.models.shapes import TableShape
from chicago_agents.models.state_keys import least_key
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import lowest_bit


@compiled
def _write_entries(
    decisions: np.ndarray,
    found: np.ndarray,
    knowledge: np.ndarray,
    plan: np.ndarray,
    ways: np.ndarray,
    recall: bool,
    keys: np.ndarray,
    chances: np.ndarray,
) -> int:
    count = 0
    for row in range(len(found)):
        decision, position = decisions[found[row, 0]], found[row, 1]
        legal, reach = decision.legal + 0, plan[decision.parent + position]
        for action in range(decision.count):
            chances[count] = plan[decision.first + action * decision.width + position] / reach
            if chances[count] > 0:
                keys[count] = least_key(knowledge[row], lowest_bit(legal), ways, recall)
                count += 1
            legal &= legal - 1
    return count


def table_of(form: Form, plans: list[np.ndarray], symmetric: bool) -> Model:
    """It holds only the moves that the plans make."""
    ways, parts = (
        form.ways[: None if symmetric else 1],
        [(np.zeros(0, np.int64), np.zeros(0, np.float32))],
    )
    for side, plan, possible in zip(form.sides, plans, form.possible, strict=True):
        for decisions, found, knowledge in side.reached(plan, possible, symmetric):
            room = len(found) * decisions["count"].max()
            keys, chances = np.empty(room, np.int64), np.empty(room, np.float32)
            count = _write_entries(
                decisions, found, knowledge, plan, ways, form.recall, keys, chances
            )
            parts.append((keys[:count].copy(), chances[:count].copy()))
    keys, chances = map(np.concatenate, zip(*parts, strict=True))
    keys, firsts = np.unique(keys, return_index=True)
    shape = TableShape(len(keys), symmetric, form.recall)
    return Model(shape, {"keys": keys, "chances": chances[firsts]}, form.rules, (2,))

"""Finding what each state becomes when the suits are renamed."""

import numpy as np

from chicago_agents.models.state_keys import play_key, state_key
from chicago_env.jit import compiled
from chicago_env.rng import subkey


@compiled
def _keys(
    knowledge: np.ndarray, actions: np.ndarray, renaming: int, recall: bool, starts: np.ndarray
) -> np.ndarray:
    keys = np.empty(len(knowledge), np.int64)
    for row in range(len(knowledge)):
        if len(starts):
            scores = starts[row].public.scores
            key = subkey(subkey(0, scores[0]), scores[1])
            keys[row] = play_key(knowledge[row], actions[row], renaming, key)
        else:
            keys[row] = state_key(knowledge[row], actions[row], renaming, recall)
    return keys


def images_of(
    knowledge: np.ndarray,
    actions: np.ndarray,
    ways: np.ndarray,
    recall: bool,
    starts: np.ndarray | None = None,
) -> np.ndarray:
    """For each renaming, of which the first changes nothing: the row that each row becomes.

    Given the positions that they start from, states count as one if they differ only in the draws.
    """
    starts, actions = knowledge[:0] if starts is None else starts, np.ascontiguousarray(actions)
    keys = np.array([_keys(knowledge, actions, way, recall, starts) for way in ways])
    order = np.argsort(keys[0])
    images = order[np.searchsorted(keys[0], keys, sorter=order)]
    assert (keys[0][images] == keys).all(), "no rule tells one suit from another"
    return images

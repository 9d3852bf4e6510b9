"""The agent `random`."""

import numpy as np

from chicago_agents.base.compiled import CompiledAgent
from chicago_env.cards.knowledge import actions_open, legal_masks
from chicago_env.cards.sets import random_card
from chicago_env.jit import Struct, addressable


@addressable
def random_policy(know: Struct, settings: int, key: int) -> int:
    return random_card(actions_open(know), key)


class Random(CompiledAgent):
    """Any legal move, each as likely as the next."""

    name = "random"
    function = random_policy

    def __init__(self) -> None:
        super().__init__()

    def probabilities(self, knowledge: np.ndarray) -> np.ndarray:
        return legal_masks(knowledge)

"""The agent `random`."""

from chicago_agents.base.compiled import ANSWER, CompiledAgent
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.sets import random_card
from chicago_env.cards.state import Knowledge
from chicago_env.jit import addressable
from chicago_env.jit.intrinsics import count_bits, lowest_bit, record_at


@addressable
def random_policy(know: Knowledge, settings: int, key: int) -> int:
    return random_card(actions_open(know), key)


@addressable
def _uniform(know: Knowledge, settings: int, answer: int) -> int:
    legal, out = actions_open(know), record_at(answer, ANSWER).by_action
    share = 1 / count_bits(legal)
    while legal:
        out[lowest_bit(legal)] = share
        legal &= legal - 1
    return legal


class Random(CompiledAgent):
    """Any legal move, each as likely as the next."""

    name = "random"
    function = random_policy
    probability_function = _uniform

    def __init__(self) -> None:
        super().__init__()

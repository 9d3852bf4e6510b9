"""The agent of a table of probabilities, such as `chicago solve` makes."""

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.base.compiled import ANSWER, CompiledAgent
from chicago_agents.base.made_for import check_table
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import Model
from chicago_agents.models.shapes import TableShape
from chicago_agents.models.state_keys import least_key, renamings
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS, Knowledge
from chicago_env.jit import Struct, addressable, compiled, inlined
from chicago_env.jit.intrinsics import lowest_bit, record_at, scratch_record, value_at
from chicago_env.rng import uniform

_TABLE = np.dtype(
    [
        *((name, "i8") for name in ("keys", "chances", "entries", "recall", "way_count")),
        ("ways", "i8", 24),
    ],
    align=True,
)


@inlined
def _probability_under(table: Struct, key: int) -> float:
    low, high = 0, table.entries + 0
    while low < high:
        middle = (low + high) >> 1
        if value_at(table.keys, middle, np.int64)[0] < key:
            low = middle + 1
        else:
            high = middle
    found = low < table.entries and value_at(table.keys, low, np.int64)[0] == key
    return value_at(table.chances, low, np.float32)[0] if found else 0.0


@compiled
def _look_up(table: Struct, know: Knowledge, probabilities: np.ndarray) -> float:
    """Gives their sum. A state that the table's own play never reaches is played at random."""
    legal, total = actions_open(know), 0.0
    for action in range(ACTIONS):
        probabilities[action] = 0
        if (legal >> action) & 1:
            key = least_key(know, action, table.ways[: table.way_count], table.recall != 0)
            probabilities[action] = _probability_under(table, key)
            total += probabilities[action]
    for action in range(ACTIONS if total == 0 else 0):
        probabilities[action] = (legal >> action) & 1
        total += probabilities[action]
    return total


@addressable
def table_policy(know: Knowledge, settings: int, key: int) -> int:
    probabilities = scratch_record(ANSWER).by_action
    draw = uniform(key) * _look_up(record_at(settings, _TABLE), know, probabilities)
    chosen = lowest_bit(actions_open(know))
    for action in range(ACTIONS):
        if probabilities[action] > 0 and draw > 0:
            chosen, draw = action, draw - probabilities[action]
    return chosen


@addressable
def _table_probabilities(know: Knowledge, settings: int, answer: int) -> int:
    out = record_at(answer, ANSWER).by_action
    total = _look_up(record_at(settings, _TABLE), know, out)
    for action in range(ACTIONS):
        out[action] /= total
    return settings


class TableAgent(ModelAgent, CompiledAgent):
    """It samples its moves, and plays only the game that it was made for."""

    function = table_policy
    probability_function = _table_probabilities

    def __init__(self, model: Model, temperature: float = 0, partner: Agent | None = None) -> None:
        if temperature:
            raise ValueError("a table plays by its own probabilities, so it takes no temperature")
        ModelAgent.__init__(self, model)
        CompiledAgent.__init__(self)

    def check_game(self, rules: Rules, players: int) -> None:
        check_table(self.name, self.model.rules, rules, players)

    def pack_settings(self) -> np.ndarray:
        shape, tensors, packed = self.model.shape, self.model.tensors, np.zeros(1, _TABLE)
        assert isinstance(shape, TableShape)
        ways = renamings(self.model.rules.suits if shape.symmetric else 1)
        packed["keys"], packed["chances"] = (
            tensors["keys"].ctypes.data,
            tensors["chances"].ctypes.data,
        )
        packed["entries"], packed["recall"] = shape.entries, shape.recall
        packed["way_count"], packed["ways"][0, : len(ways)] = len(ways), ways
        return packed

"""The champion's weights on disk, and in memory together with a game's tables."""

import functools
from pathlib import Path

import numpy as np
import safetensors.numpy

from chicago_agents.base.compiled import POLICY
from chicago_agents.estimates.draws.worth import odds_tables
from chicago_agents.estimates.winning import win_model
from chicago_agents.models.values.network import BRAIN, NETWORK, network_policy
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import KNOWLEDGE
from chicago_env.files import write_atomically
from chicago_env.jit.intrinsics import policy_address

_FIELDS = (NETWORK.names or ())[:-1]


def empty_networks() -> np.ndarray:
    """Two `NETWORK` records, the draws' and the tricks', aligned for vector loads."""
    memory = np.zeros(2 * NETWORK.itemsize + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][: 2 * NETWORK.itemsize].view(NETWORK)


def save_networks(path: Path, networks: np.ndarray) -> None:
    arrays = {name: np.ascontiguousarray(networks[name]) for name in _FIELDS}
    write_atomically(path, safetensors.numpy.save(arrays))


@functools.cache
def load_networks(path: Path) -> np.ndarray:
    arrays, networks = safetensors.numpy.load(path.read_bytes()), empty_networks()
    for name in _FIELDS:
        networks[name] = arrays[name]
    return networks


class Brain:
    """A `BRAIN` record and the networks' `policy`. It keeps alive all that they point to."""

    def __init__(self, networks: np.ndarray, rules: Rules, players: int) -> None:
        odds, tables = odds_tables(rules, players)
        self._kept = (networks, tables)
        self.record = np.zeros(1, BRAIN)
        self.record["context"] = (odds, win_model(rules, players))
        self.record["draws"], self.record["tricks"] = networks.ctypes.data, networks[1:].ctypes.data
        self.policy = np.array(
            [(policy_address(network_policy, KNOWLEDGE), self.record.ctypes.data)], POLICY
        )[0]

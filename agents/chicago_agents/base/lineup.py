"""One compiled policy made of others: one for each seat and decision."""

from collections.abc import Sequence

import numpy as np

from chicago_agents.base.agent import DECISION_OF_PHASE
from chicago_agents.base.compiled import POLICY, decide
from chicago_env.cards.state import KNOWLEDGE, MAX_PLAYERS, ROUND_OVER
from chicago_env.jit import Struct, addressable
from chicago_env.jit.intrinsics import policy_address, record_at

_LINEUP = np.dtype([("policies", POLICY, (MAX_PLAYERS, ROUND_OVER))], align=True)


@addressable
def _lineup_policy(know: Struct, lineup: int, key: int) -> int:
    return decide(record_at(lineup, _LINEUP).policies[know.seat, know.public.phase], know, key)


class Lineup:
    """Its `policy` holds while it, and the owners of the policies in it, are kept alive."""

    def __init__(self, by_seat: Sequence[Sequence[np.void]]) -> None:
        self._record = np.zeros(1, _LINEUP)
        self._record["policies"][0, : len(by_seat)] = np.array(by_seat, POLICY)[
            :, DECISION_OF_PHASE
        ]

    @property
    def policy(self) -> np.void:
        addresses = policy_address(_lineup_policy, KNOWLEDGE), self._record.ctypes.data
        return np.array([addresses], POLICY)[0]

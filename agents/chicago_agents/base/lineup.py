"""One compiled policy made of others: one for each seat and decision."""

from collections.abc import Sequence

import numpy as np

from chicago_agents.base.agent import DECISION_OF_PHASE
from chicago_agents.base.compiled import POLICY, CompiledPolicy, compiled_policy
from chicago_env.cards.state import MAX_PLAYERS, ROUND_OVER, Knowledge
from chicago_env.jit import addressable
from chicago_env.jit.intrinsics import call_policy, record_at

_LINEUP = np.dtype([("policies", POLICY, (MAX_PLAYERS, ROUND_OVER))], align=True)


@addressable
def _lineup_policy(know: Knowledge, lineup: int, extra: int) -> int:
    policy = record_at(lineup, _LINEUP).policies[know.seat, know.public.phase]
    return call_policy(policy.function, know, policy.settings, extra)


class Lineup:
    """Its `policy` answers the question that its members do, while it and their owners live."""

    def __init__(self, by_seat: Sequence[Sequence[CompiledPolicy]]) -> None:
        self._record = np.zeros(1, _LINEUP)
        by_phase = np.array(by_seat, POLICY)[:, DECISION_OF_PHASE]
        self._record["policies"][0, : len(by_seat)] = by_phase

    @property
    def policy(self) -> CompiledPolicy:
        return compiled_policy(_lineup_policy, self._record)

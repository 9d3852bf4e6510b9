"""Taking the luck out of a tournament's games: whose it can be, and what that adds up to."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from chicago_agents.base.agent import DECISIONS, Agent
from chicago_agents.beliefs.asking import why_unknown
from chicago_agents.bots.reference import judge_of, reference_for
from chicago_agents.search.luck import Judge, WithoutLuck
from chicago_env.cards.rules import Rules
from chicago_env.records import Record
from chicago_lab.statistics.intervals import Stakes, points_bounds, rounded
from chicago_lab.statistics.measures import POINTS, WIN_RATE

# Figures are tallied in whole numbers of this size, which add up alike in any order.
UNIT = 1e-5
# In a race: what a blunder costs that is too rare to have come up, in the chance of winning.
STAKES_OF_A_RACE = Stakes(award=0.25, most=np.inf)


def measured_entrant(lineup: Sequence[int], agents: Sequence[Agent], labels: Sequence[str]) -> int:
    """The one whose moves are priced. The lab must know the policy in each other seat."""
    unknown = [entrant for entrant in lineup if why_unknown(agents[entrant])]
    if len(unknown) > 1:
        one, other = (labels[entrant] for entrant in unknown[:2])
        meets = "a copy of itself" if one == other else other
        raise ValueError(
            f"the luck can be taken out only among rivals whose policy is known, and {one} would "
            f"meet {meets}: {why_unknown(agents[unknown[1]])}. Name it first, and then rivals "
            "such as champion or basic"
        )
    return unknown[0] if unknown else min(lineup)


class Judges:
    """One for each seating, made when it is first needed."""

    def __init__(self, agents: Sequence[Agent], rules: Rules) -> None:
        self._agents, self._rules = agents, rules
        self._judges: dict[tuple[int, ...], Judge] = {}

    def without_luck(
        self, record: Record, seating: Sequence[int], seat: int, real: np.ndarray | None, key: int
    ) -> WithoutLuck:
        # A rival that can only be sampled draws random numbers, which must start anew in each game.
        if (table := (seat, *seating)) not in self._judges or self._judges[table].samples_moves:
            # The reference need not suit the rules, and the rivals have given their warnings.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                agents = [self._agents[entrant] for entrant in seating]
                self._judges[table] = judge_of(seat, agents, self._rules, key % 2**32)
        return self._judges[table].without_luck(record, real, key)


def adjusted_figure(
    total: float, squares: float, deals: int, games: int, seats: int, stakes: Stakes | None
) -> dict[str, Any]:
    """From the sum and the squares of the deals' sums, each over so many `games` and `seats`."""
    mean, spread = total / (deals * seats), (squares - total**2 / deals) / seats**2
    bounds = points_bounds(mean, spread, deals, games, stakes or STAKES_OF_A_RACE)
    # Only the interval is cut at 0 and 1, since a mean that is cut would be biased.
    low, high = bounds if stakes else np.clip(bounds, 0, 1)
    figures = rounded([mean, min(low, mean), max(high, mean)])
    return {(POINTS if stakes else WIN_RATE).key: figures[0], "ci95": figures[1:]}


def losses_figure(losses: np.ndarray, games: int, rules: Rules) -> dict[str, Any]:
    """What a seat's moves cost in a game, by decision, and beside whose."""
    means = rounded(losses / games)
    beside = reference.name if (reference := reference_for(rules)) else "its rival"
    return {"beside": beside, "games": games} | dict(zip(DECISIONS, means, strict=True))

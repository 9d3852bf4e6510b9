"""Compiled passes over a game in sequence form.

A seat has a *cell* for each sequence of its own moves. A *plan* gives the chance that the seat's
moves follow each sequence, and *values* what each sequence earns against the rival's plan.
"""

import numpy as np

from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import lowest_bit

# One choice, made from `width` positions side by side. From position p, the cell of action number
# a is `first + a * width + p`, and that of the move before is `parent + p`.
DECISION = np.dtype(
    [
        (name, "i8")
        for name in ("first", "parent", "count", "width", "legal", "depth", "point", "position")
    ],
    align=True,
)
# Two hands that can meet: by seat, where each one's cells start and their width.
PAIR = np.dtype(
    [(name, "i8", 2) for name in ("starts", "widths", "meetings", "endings")], align=True
)


@compiled
def add_payoffs(
    pairs: np.ndarray,
    meetings: np.ndarray,
    endings: np.ndarray,
    seat: int,
    counting: bool,
    rival_plan: np.ndarray,
    values: np.ndarray,
) -> None:
    """Add each ending to the cell of the seat's last move. If `counting`, each pays 1."""
    for index in range(len(pairs)):
        pair = pairs[index]
        for number in range(pair.endings[0], pair.endings[1]):
            ending = endings[number]
            payoff = 1.0 if counting else ending.payoff * (1 - 2 * seat)
            own = values[pair.starts[seat] + ending.rows[seat] * pair.widths[seat] :]
            other = rival_plan[
                pair.starts[1 - seat] + ending.rows[1 - seat] * pair.widths[1 - seat] :
            ]
            for place in range(pair.meetings[0], pair.meetings[1]):
                meeting = meetings[np.uint64(place)]
                reached = meeting.chance * other[np.uint32(meeting.positions[1 - seat])]
                own[np.uint32(meeting.positions[seat])] += payoff * reached


@inlined
def _cell(decision: Struct, action: int, position: int) -> int:
    return np.uint64(decision.first + action * decision.width + position)  # type: ignore[return-value]


@inlined
def _total(decision: Struct, weights: np.ndarray, position: int) -> float:
    total = 0.0
    for action in range(decision.count):
        total += max(weights[_cell(decision, action, position)], 0.0)
    return total


@inlined
def _share(decision: Struct, weight: float, total: float) -> float:
    return max(weight, 0.0) / total if total > 0 else 1 / decision.count


@compiled
def follow(decisions: np.ndarray, weights: np.ndarray, plan: np.ndarray) -> None:
    """The plan that picks each action in proportion to its positive weight."""
    for index in range(len(decisions)):
        decision = decisions[index]
        for position in range(decision.width):
            reach = plan[decision.parent + position]
            total = _total(decision, weights, position) if reach > 0 else 0.0
            for action in range(decision.count):
                cell = _cell(decision, action, position)
                plan[cell] = reach * _share(decision, weights[cell], total)


@compiled
def take_best(decisions: np.ndarray, values: np.ndarray, chosen: np.ndarray) -> None:
    """Pass each best action's value up, and mark its cell."""
    for index in range(len(decisions) - 1, -1, -1):
        decision = decisions[index]
        for position in range(decision.width):
            best = _cell(decision, 0, position)
            for action in range(1, decision.count):
                cell = _cell(decision, action, position)
                best = cell if values[cell] > values[best] else best
            values[decision.parent + position] += values[best]
            chosen[best] = 1


@compiled
def add_regrets(
    decisions: np.ndarray,
    values: np.ndarray,
    regrets: np.ndarray,
    keep_gains: float,
    keep_losses: float,
) -> None:
    """Pass up the values of the plan that the regrets give, and then discount and add to them."""
    for index in range(len(decisions) - 1, -1, -1):
        decision = decisions[index]
        for position in range(decision.width):
            total, mean = _total(decision, regrets, position), 0.0
            for action in range(decision.count):
                cell = _cell(decision, action, position)
                mean += _share(decision, regrets[cell], total) * values[cell]
            for action in range(decision.count):
                cell = _cell(decision, action, position)
                regret = regrets[cell] + (values[cell] - mean)
                regrets[cell] = regret * (keep_gains if regret > 0 else keep_losses)
            values[decision.parent + position] += mean


@compiled
def mirror(cells: np.ndarray, originals: np.ndarray) -> None:
    """Give each cell the number of the first that differs from it only in the suits' names."""
    for cell in range(len(cells)):
        cells[cell] = cells[np.uint32(originals[cell])]


@compiled
def blend(average: np.ndarray, plan: np.ndarray, share: float) -> None:
    for cell in range(len(average)):
        average[cell] += share * (plan[cell] - average[cell])


@compiled
def list_reached(
    decisions: np.ndarray, plan: np.ndarray, possible: np.ndarray, found: np.ndarray
) -> int:
    """Each decision and position that the plan can reach, and their number."""
    count = 0
    for index in range(len(decisions)):
        decision = decisions[index]
        for position in range(decision.width):
            if plan[decision.parent + position] > 0 and possible[decision.first + position]:
                found[count, 0], found[count, 1] = index, position
                count += 1
    return count


@compiled
def share_out(
    decisions: np.ndarray, found: np.ndarray, chances: np.ndarray, plan: np.ndarray
) -> None:
    """Carry the plan through what `list_reached` found, by a row of chances for each."""
    for row in range(len(found)):
        decision, position = decisions[found[row, 0]], found[row, 1]
        reach, legal = plan[decision.parent + position], decision.legal + 0
        for action in range(decision.count):
            plan[_cell(decision, action, position)] = reach * chances[row, lowest_bit(legal)]
            legal &= legal - 1

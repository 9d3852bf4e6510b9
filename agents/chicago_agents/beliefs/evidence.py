"""The rivals' decisions of a round, and how likely a guessed history makes each of them."""

from typing import Any, TypeAlias

import numpy as np

from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.state import (
    DISCARD,
    GAME,
    HAND_SIZE,
    MAX_DRAWS,
    MAX_PLAYERS,
    NOBODY,
    OPEN,
    TRICK,
    Knowledge,
)
from chicago_env.hidden.history import (
    IN,
    OUT,
    STAGES,
    SeatHistory,
    deal_history,
    make_move,
    next_move,
)
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import clear_record, scratch_record

# At each draw a discard, an open card and four of a kind; then a call, and all cards but the last.
MAX_DECISIONS = (MAX_PLAYERS - 1) * (3 * MAX_DRAWS + HAND_SIZE)
assert MAX_DECISIONS < 64, "each decision is a bit"
# The events that change a hand, in order: the deal, then each draw's discards and new cards.
_EVENTS = 2 * STAGES - 1

EVIDENCE = np.dtype(
    [
        ("count", "i8"),
        ("slip_rate", "f8"),  # how often a rival is taken to move at random
        ("moves_before", "i8", MAX_DECISIONS),
        ("seat", "i8", MAX_DECISIONS),
        ("discards_at", "i8", MAX_DECISIONS),  # the draw, from 1; 0 for any other decision
        # By seat and event, a bit for each decision that this event or a later one bears on.
        ("affected", "i8", (MAX_PLAYERS, _EVENTS)),
    ],
    align=True,
)
Evidence: TypeAlias = Any


@compiled
def read_evidence(know: Knowledge, history: SeatHistory, slip_rate: float, out: Evidence) -> None:
    """Who decided what and when is public, so any history that fits gives the same list."""
    game, moves = scratch_record(GAME), 0
    clear_record(out)
    deal_history(know, history, 0, game)
    now, out.slip_rate = game.public, slip_rate
    while True:
        action = next_move(know, history, game)
        if action == NOBODY:
            return
        if now.turn != know.seat and (now.phase != TRICK or now.trick + 1 < now.rules.hand_size):
            number = out.count + 0
            out.moves_before[number], out.seat[number] = moves, now.turn
            out.discards_at[number] = now.draw * (now.phase == DISCARD)
            for event in range(2 * now.draw + (now.phase not in (DISCARD, OPEN))):
                out.affected[now.turn, event] |= 1 << number
            out.count += 1
        make_move(history, action, game)
        moves += 1


@compiled
def pose(
    know: Knowledge, evidence: Evidence, number: int, history: SeatHistory, out: Knowledge
) -> int:
    """Write what the rival knew at a decision in this history, and return the action it took."""
    game = scratch_record(GAME)
    deal_history(know, history, 0, game)
    for _ in range(evidence.moves_before[number]):
        make_move(history, next_move(know, history, game), game)
    copy_knowledge(game, evidence.seat[number], out)
    return next_move(know, history, game)


@inlined
def likelihood(evidence: Evidence, probability: float, options: int) -> float:
    """Of a move that the policy makes with this probability, among so many legal ones."""
    return (1 - evidence.slip_rate) * probability + evidence.slip_rate / options


@inlined
def decisions_affected(evidence: Evidence, one: SeatHistory, other: SeatHistory) -> int:
    """A bit for each of a seat's decisions that differs between two of its histories."""
    for event in range(_EVENTS):
        kind, stage = OUT if event & 1 else IN, (event + 1) >> 1
        if one.cards[kind, stage] != other.cards[kind, stage]:
            return evidence.affected[one.seat, event]
    return 0

"""What each move leads to, found by playing the round out in many games that fit a question."""

import numpy as np

from chicago_agents.base.rollout import finish_round
from chicago_agents.estimates.winning import win_chance
from chicago_agents.models.values.network import BRAIN, THOUGHT, value_after_draw
from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.state import (
    CALL_STAKE,
    FINAL_HAND,
    GAME,
    GAME_OVER,
    HAND_SIZE,
    KNOWLEDGE,
    LAST_TRICK,
    MAX_PLAYERS,
    NOBODY,
)
from chicago_env.chance import subkey
from chicago_env.jit import Struct, compiled, inlined, released
from chicago_env.jit.intrinsics import copy_record, count_bits, record_at, scratch_record

# How a round ended for the seat that asks.
OUTCOME = np.dtype(
    [
        ("chance", "f8"),
        ("later", "f8"),  # the chance after any further rounds
        ("scores", "i8", MAX_PLAYERS),
        *((name, "?") for name in ("wins", "loses", "barred", "last_trick", "final_hand")),
        *((name, "?") for name in ("call_made", "call_failed")),
    ],
    align=True,
)
_DRAWS_AT_A_TABLE = 4


@inlined
def _describe(public: Struct, seat: int, out: Struct) -> None:
    for other in range(public.players):
        out.scores[other] = public.scores[other]
    out.wins, out.loses = public.winner == seat, public.winner not in (NOBODY, seat)
    out.barred = public.phase != GAME_OVER and public.scores[seat] >= public.rules.no_draw_from
    out.last_trick = public.awarded_to[LAST_TRICK] == seat
    out.final_hand = public.awarded_to[FINAL_HAND] == seat
    settled = public.awarded_to[CALL_STAKE] != NOBODY
    out.call_made = settled and public.best_seat == public.caller
    out.call_failed = settled and public.best_seat != public.caller


@released
def play_out(
    games: np.ndarray, action: int, policy: Struct, root: int, further: int, out: np.ndarray
) -> int:
    """Fill an `OUTCOME` for each game, and count the rounds. `policy` is the networks'."""
    model, trial = record_at(policy.settings, BRAIN).context.winning, scratch_record(GAME)
    public, rounds = trial.public, 0
    for row in range(len(games)):
        copy_record(trial, games[row])
        seat, trial.key = public.turn + 0, subkey(root, trial.key)
        core.apply(trial, action)
        finish_round(trial, seat, policy, policy, trial.key)
        out[row].chance, first = win_chance(model, public, seat), public.round + 0
        _describe(public, seat, out[row])
        while public.phase != GAME_OVER and public.round < first + further:
            core.deal(trial)
            finish_round(trial, seat, policy, policy, subkey(trial.key, -public.round))
        out[row].later = win_chance(model, public, seat)
        rounds += 1 + public.round - first
    return rounds


@compiled
def judge_discards(games: np.ndarray, policy: Struct, root: int, chances: np.ndarray) -> float:
    """The networks' own mean chance after each discard. It gives what a point is worth."""
    brain, unit = record_at(policy.settings, BRAIN), 0.0
    know, work = scratch_record(KNOWLEDGE), scratch_record(THOUGHT)
    for row in range(len(games)):
        game, key = games[row], subkey(root, row)
        copy_knowledge(game, game.public.turn + 0, know)
        pool = game.stock if count_bits(game.stock) >= HAND_SIZE else game.stock | game.pile
        for action in range(len(chances)):
            for draw in range(_DRAWS_AT_A_TABLE):
                value = value_after_draw(know, brain, action, pool, subkey(key, draw), work)
                chance = work.inputs.base + work.inputs.unit * value
                chances[action] += chance / (_DRAWS_AT_A_TABLE * len(games))
        unit += work.inputs.unit / len(games)
    return unit

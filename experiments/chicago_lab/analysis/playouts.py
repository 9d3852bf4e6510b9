"""What each move leads to, found by playing the round out in many games that fit a question."""

from typing import Any, TypeAlias

import numpy as np

from chicago_agents.base.compiled import CompiledPolicy
from chicago_agents.base.playing import finish_round
from chicago_agents.estimates.winning import MEMO, win_chance
from chicago_agents.models.values import EVALUATION, VALUE_MODEL, value_after_draw
from chicago_agents.search.rollout import ROLLOUT, roll_out
from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.state import (
    CALL_STAKE,
    FINAL_HAND,
    FIRST_HAND,
    GAME,
    GAME_OVER,
    KNOWLEDGE,
    LAST_TRICK,
    MAX_PLAYERS,
    NOBODY,
    SECOND_HAND,
    Public,
)
from chicago_env.jit import cold, compiled, inlined, released
from chicago_env.jit.intrinsics import (
    address_of,
    clear_record,
    copy_record,
    record_at,
    scratch_record,
)
from chicago_env.rng import subkey

# How a round ended for the seat that asks.
OUTCOME = np.dtype(
    [
        ("chance", "f8"),
        ("later", "f8"),  # the chance after any further rounds
        ("scores", "i8", MAX_PLAYERS),
        *((name, "?") for name in ("wins", "loses", "barred", "last_trick", "final_hand")),
        *((name, "?") for name in ("first_hand", "second_hand")),
        *((name, "?") for name in ("own_call_made", "rivals_call_made")),
    ],
    align=True,
)
Outcome: TypeAlias = Any
_DRAWS_AT_A_TABLE = 4


@inlined
def _describe(public: Public, seat: int, out: Outcome) -> None:
    for other in range(public.players):
        out.scores[other] = public.scores[other]
    out.wins, out.loses = public.winner == seat, public.winner not in (NOBODY, seat)
    out.barred = public.phase != GAME_OVER and public.scores[seat] >= public.rules.no_draw_from
    out.last_trick = public.awarded_to[LAST_TRICK] == seat
    out.final_hand = public.awarded_to[FINAL_HAND] == seat
    out.first_hand = public.awarded_to[FIRST_HAND] == seat
    out.second_hand = public.awarded_to[SECOND_HAND] == seat
    made = public.awarded_to[CALL_STAKE] != NOBODY and public.best_seat == public.caller
    out.own_call_made = made and public.caller == seat
    out.rivals_call_made = made and public.caller != seat


@compiled
def _describe_all(games: np.ndarray, seat: int, out: np.ndarray) -> None:
    for row in range(len(games)):
        _describe(games[row].public, seat, out[row])


def outcomes_of(ends: np.ndarray, seat: int) -> np.ndarray:
    """For games whose round has ended, an `OUTCOME` without its chances."""
    outcomes = np.zeros(len(ends), OUTCOME)
    _describe_all(ends, seat, outcomes)
    return outcomes


@released
def play_out(
    games: np.ndarray, action: int, policy: CompiledPolicy, root: int, further: int, out: np.ndarray
) -> int:
    """Fill an `OUTCOME` for each game, and count the rounds. `policy` is a value network's."""
    model, memo = scratch_record(VALUE_MODEL), scratch_record(MEMO)
    # A copy of the model, since each thread needs a memo of its own for the chances of winning.
    copy_record(model, record_at(policy.settings, VALUE_MODEL))
    clear_record(memo)
    winning, trial, rollout = model.estimates.winning, scratch_record(GAME), scratch_record(ROLLOUT)
    public, rounds, own, winning.memo = trial.public, 0, rollout.own, address_of(memo)
    own.function = policy.function
    own.settings = model.softmax.scorer.settings = address_of(model)
    copy_record(rollout.winning, winning)
    copy_record(rollout.rivals, own)
    rollout.for_points = False
    for row in range(len(games)):
        seat, key = games[row].public.turn + 0, subkey(root, games[row].key)
        out[row].chance = roll_out(games[row], action, rollout, key, trial)
        trial.key, first = key, public.round + 0
        _describe(public, seat, out[row])
        while public.phase != GAME_OVER and public.round < first + further:
            core.deal(trial)
            finish_round(trial, seat, own, own, subkey(trial.key, -public.round))
        out[row].later = win_chance(winning, public, seat)
        rounds += 1 + public.round - first
    return rounds


@cold
def judge_discards(
    games: np.ndarray, policy: CompiledPolicy, root: int, chances: np.ndarray
) -> float:
    """Add the network's mean chance of winning after each discard, and return what a point adds."""
    champion, point_value = record_at(policy.settings, VALUE_MODEL), 0.0
    know, work = scratch_record(KNOWLEDGE), scratch_record(EVALUATION)
    for row in range(len(games)):
        game, key = games[row], subkey(root, row)
        copy_knowledge(game, game.public.turn + 0, know)
        cards = game.stock + 0, game.pile + 0
        for action in range(len(chances)):
            for draw in range(_DRAWS_AT_A_TABLE):
                value = value_after_draw(know, champion, action, *cards, subkey(key, draw), work)
                chance = work.win_chance + work.point_value * value
                chances[action] += chance / (_DRAWS_AT_A_TABLE * len(games))
        point_value += work.point_value / len(games)
    return point_value

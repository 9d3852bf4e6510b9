"""The chance of winning the game from the scores between two rounds.

It is a softmax over the seats, fitted for each set of rules to games between `heuristic` bots. A
value network may add a learned correction. A game with `rounds` is played for points, so there the
seat's lead takes the place of its chance.
"""

import functools
from typing import Any, TypeAlias

import numpy as np

from chicago_agents.base.compiled import CompiledPolicy
from chicago_agents.base.customs import after_choice
from chicago_agents.base.playing import finish_round
from chicago_agents.base.units import in_lowest_terms, to_lowest_terms, unit_of
from chicago_agents.estimates.cache import Arrays, Report, cached_arrays
from chicago_agents.estimates.corrections import CORRECTIONS, STANDING, correction, write_standing
from chicago_agents.estimates.draws.lookup import position_of
from chicago_agents.scripted.heuristic.agent import Heuristic
from chicago_env.cards import core
from chicago_env.cards.rewards import lead_of
from chicago_env.cards.rules import Rules, rules_record
from chicago_env.cards.state import (
    GAME,
    GAME_OVER,
    MAX_PLAYERS,
    NOBODY,
    PUBLIC,
    RESET,
    Knowledge,
    Public,
    RulesRecord,
)
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import copy_record, record_at, scratch_record
from chicago_env.rng import root_key, subkey

_FEATURES = 18
_STATES = 200_000
# Keeps one game from filling the sample under rules that make games very long.
_STATES_OF_A_GAME = 200
_RIDGE = 1.0
_MEMO_SIZE = 1024

# `corrections` and `memo` are the addresses of a `CORRECTIONS` and a `MEMO` record, or 0 for none.
# Threads must not share a memo.
WIN_MODEL = np.dtype(
    [("weights", "f8", _FEATURES), ("corrections", "i8"), ("memo", "i8"), ("lowest_terms", "i8")],
    align=True,
)
WinModel: TypeAlias = Any
MEMO = np.dtype([("keys", "i8", _MEMO_SIZE), ("chances", "f8", _MEMO_SIZE)], align=True)
_STATE = np.dtype([("features", "f8", (MAX_PLAYERS, _FEATURES)), ("winner", "i8")], align=True)


@inlined
def _describe(public: Public, who: int, points: int, state: Struct) -> None:
    """Each seat's features for the next round, if seat `who` had `points` more."""
    rules, players = public.rules, public.players
    top = 0
    for seat in range(players):
        top = max(top, public.scores[seat] + (points if seat == who else 0))
    progress = min(top / rules.target, 1.0)
    # A lead counts for more as the rounds that are left to overturn it run out.
    urgency = 1 / np.sqrt(1.1 - progress)
    for seat in range(players):
        score = public.scores[seat] + (points if seat == who else 0)
        share, need = max(score / rules.target, -2.0), max(rules.target - score, 1)
        calling, locked = score >= rules.chicago_minimum, score >= rules.no_draw_from
        position = position_of(public, seat)
        leads_next, deals_next = position == 1, position == 0
        features = state.features
        features[seat, 0], features[seat, 1] = share, share * abs(share)
        features[seat, 2], features[seat, 3] = share * urgency, share * abs(share) * urgency
        features[seat, 4], features[seat, 5] = calling, calling * progress
        features[seat, 6], features[seat, 7] = locked, locked / need
        features[seat, 8] = need <= rules.last_trick_points
        features[seat, 9] = need <= rules.last_trick_points + rules.hand_points[2]
        features[seat, 10] = calling and need <= rules.chicago_points + rules.hand_points[2]
        features[seat, 11], features[seat, 12] = leads_next, leads_next * urgency
        features[seat, 13], features[seat, 14] = deals_next, deals_next * urgency
        features[seat, 15] = 1 / need
        features[seat, 16] = not locked and score + rules.last_trick_points >= rules.no_draw_from
        features[seat, 17] = not locked and need <= 2 * rules.last_trick_points


@compiled
def _predict(model: WinModel, public: Public, seat: int, who: int, points: int) -> float:
    state, divided = scratch_record(_STATE), scratch_record(PUBLIC)
    if model.lowest_terms and unit_of(public.rules) > 1:
        copy_record(divided, public)
        public, points = divided, points // to_lowest_terms(divided)
    _describe(public, who, points, state)
    own = total = 0.0
    for other in range(public.players):
        logit = 0.0
        for feature in range(_FEATURES):
            logit += model.weights[feature] * state.features[other, feature]
        odds = np.exp(min(max(logit, -300.0), 300.0))
        own, total = odds if other == seat else own, total + odds
    if not model.corrections:
        return own / total
    standing = scratch_record(STANDING)
    write_standing(public, seat, who, points, standing)
    rivals, network = total - own, record_at(model.corrections, CORRECTIONS)
    own *= np.exp(min(correction(network, standing, public.players + 0), 300.0))
    return own / (own + rivals) if rivals else 1.0


@compiled
def chance_after(model: WinModel, public: Public, seat: int, who: int, points: int) -> float:
    """The chance of `seat` if the round ended now with `points` more for seat `who`."""
    if public.rules.rounds:
        gain = float(points) if who == seat else -points / (public.players - 1)
        return lead_of(public, public.scores, seat) + gain
    if public.scores[who] + points >= public.rules.target and not public.rules.win_at_round_end:
        return 1.0 if who == seat else 0.0
    if not model.memo:
        return _predict(model, public, seat, who, points)
    # The same scores may be asked about both as they are and in lowest terms.
    key = subkey(seat + MAX_PLAYERS * public.rules.target, public.dealer + 0)
    for other in range(public.players):
        key = subkey(key, public.scores[other] + (points if other == who else 0))
    memo, place = record_at(model.memo, MEMO), key & (_MEMO_SIZE - 1)
    if memo.keys[place] != key:
        memo.keys[place], memo.chances[place] = key, _predict(model, public, seat, who, points)
    return memo.chances[place]


@compiled
def win_chance(model: WinModel, public: Public, seat: int) -> float:
    """A seat's chance once a round has ended. A truncated game counts as a fair share."""
    if public.phase != GAME_OVER or public.rules.rounds:
        return chance_after(model, public, seat, seat, 0)
    if public.winner == NOBODY:
        return 1 / public.players
    return 1.0 if public.winner == seat else 0.0


@compiled
def chance_after_choice(model: WinModel, know: Knowledge, action: int) -> float:
    """The chance of the seat that holds four of a kind, if the round ended on its choice."""
    after = scratch_record(PUBLIC)
    after_choice(know.public, action == RESET, after)
    return win_chance(model, after, know.seat)


@compiled
def _play_games(
    states: np.ndarray, rules: RulesRecord, players: int, policy: CompiledPolicy, root: int
) -> None:
    game = scratch_record(GAME)
    filled = 0
    while filled < len(states):
        first, key = filled, subkey(root, filled)
        core.set_up(game, rules, players, key)
        while game.public.phase != GAME_OVER and filled < min(
            len(states), first + _STATES_OF_A_GAME
        ):
            _describe(game.public, NOBODY, 0, states[filled])
            filled += 1
            core.deal(game)
            finish_round(game, players, policy, policy, subkey(key, -2 - filled))
        winner = game.public.winner
        if winner == NOBODY:  # the leader stands in for the winner of an unfinished game
            winner = subkey(key, -1) % players
            for seat in range(players):
                winner = seat if game.public.scores[seat] > game.public.scores[winner] else winner
        for state in range(first, filled):
            # Before the first deal the dealer has not moved on, so that state is left out.
            states[state].winner = winner if state > first else NOBODY


def _products(left: np.ndarray, right: np.ndarray) -> Any:
    """`left.T @ right`, in blocks too small for BLAS's threads, which spin when cores are busy."""
    return sum(left[row : row + 512].T @ right[row : row + 512] for row in range(0, len(left), 512))


def _fit(features: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """Newton's method on the penalised likelihood, which is concave."""
    weights = np.zeros(_FEATURES)
    won = features[np.arange(len(features)), winners].sum(axis=0)
    flat = features.reshape(-1, _FEATURES)
    for _ in range(7):
        logits = features @ weights
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        weighted = features * (chances / chances.sum(axis=1, keepdims=True))[..., None]
        expected = weighted.sum(axis=1)
        curvature = _products(weighted.reshape(-1, _FEATURES), flat) - _products(expected, expected)
        slope = won - expected.sum(axis=0) - _RIDGE * weights
        weights += np.linalg.solve(curvature + _RIDGE * np.eye(_FEATURES), slope)
    return weights.round(4)  # hides the last bits, which vary with the BLAS library


def fit_weights(rules: Rules, players: int, report: Report) -> Arrays:
    states, bot = np.zeros(_STATES, _STATE), Heuristic(version=1)
    _play_games(states, rules_record(rules), players, bot.policy, root_key(0, "win model"))
    report(0.5)
    states = states[states["winner"] != NOBODY]
    features = np.ascontiguousarray(states["features"][:, :players])
    return {"weights": _fit(features, states["winner"])}


def refuse_rounds(rules: Rules) -> None:
    if rules.rounds:
        raise ValueError(
            f"with rounds={rules.rounds} the game is played for points, and champion, search, "
            "the reward 'chance' and models trained without rounds aim to win a race to the "
            "target; use odds, heuristic, ppo, search(goal=points) or the reward 'lead'"
        )


@functools.lru_cache(maxsize=64)
def win_model(rules: Rules, players: int, lowest_terms: bool = True) -> np.void:
    """A `WIN_MODEL` record. Released agents have one that is not in `lowest_terms`."""
    refuse_rounds(rules)
    rules = in_lowest_terms(rules) if lowest_terms else rules
    weights = cached_arrays("chances of winning", fit_weights, rules, players)["weights"]
    return np.array([(weights, 0, 0, lowest_terms)], WIN_MODEL)[0]

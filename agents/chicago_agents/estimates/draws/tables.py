"""Each hand's expected points at each draw, as a lead over the average rival.

Played rounds show how strong rivals are at each scoring and how each hand fares in the tricks.
The draws are solved against that, and then once more against rivals who draw by the solution.
"""

import functools

import numpy as np

from chicago_agents.base.compiled import CompiledPolicy
from chicago_agents.base.playing import finish_round, next_action
from chicago_agents.estimates.cache import Arrays, Report, cached_arrays
from chicago_agents.estimates.draws import lookup
from chicago_agents.estimates.draws.classes import CLASSES, classes
from chicago_agents.estimates.draws.lookup import (
    MEANS,
    ODDS,
    Odds,
    expected_points,
    points_table,
    position_of,
)
from chicago_agents.estimates.draws.solver import Solver
from chicago_agents.estimates.draws.trick_model import features_of, fitted_weights, probabilities
from chicago_agents.scripted.basic import Basic
from chicago_env.cards import core
from chicago_env.cards.hands import hand_strength, strength
from chicago_env.cards.rules import Rules, has_full_size, rules_record
from chicago_env.cards.state import (
    CALL,
    CHICAGO,
    DISCARD,
    GAME,
    MAX_DRAWS,
    MAX_PLAYERS,
    PASS,
    PLAY,
    Game,
    RulesRecord,
)
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import copy_record, scratch_record
from chicago_env.rng import below, root_key, subkey

_ROUNDS = 100_000
# One discard in this many is random, so that the trick model sees odd hands too.
_EXPLORATION = 16
_LEAST_HANDS = ("2c2d3h4s5c", "TcTd2h3s4c", "2c2d3h3s4c", "2c2d2h3s4c", "Ac2d3h4s5c")
_OUTCOMES = ("took_last_trick", "made_call")

# One played round, by position.
_ROUND = np.dtype(
    [
        ("strengths", "i8", (MAX_DRAWS, MAX_PLAYERS)),
        ("hands", "i8", MAX_PLAYERS),
        ("took_last_trick", "i1", MAX_PLAYERS),
        ("made_call", "i1", MAX_PLAYERS),
    ],
    align=True,
)


@compiled
def _takes_tricks(game: Game, caller: int, policy: CompiledPolicy) -> int:
    """Who tops the last trick played if `caller` calls, or if nobody does."""
    trial = scratch_record(GAME)
    copy_record(trial, game)
    while trial.public.phase == CALL:
        core.apply(trial, CHICAGO if trial.public.turn == caller else PASS)
    finish_round(trial, caller, policy, policy, caller)
    return trial.public.best_seat


@compiled
def _play_rounds(
    rounds: np.ndarray,
    rules: RulesRecord,
    players: int,
    policy: CompiledPolicy,
    odds: Odds,
    root: int,
) -> None:
    game, means = scratch_record(GAME), scratch_record(MEANS)
    public = game.public
    for row in range(len(rounds)):
        out, key = rounds[row], subkey(root, row)
        core.set_up(game, rules, players, key)
        core.deal(game)
        while public.phase == DISCARD:
            own, position, draw = (
                game.seats[public.turn],
                position_of(public, public.turn),
                public.draw,
            )
            random_bits = subkey(key, -2 - game.taken - 128 * draw)
            if random_bits >> 44 & (_EXPLORATION - 1) == 0:
                action = below(random_bits, PLAY)
            elif odds.tables:
                table = points_table(position, key >> position & 1 == 1, draw)
                action = expected_points(odds, table, own.hand, means)
            else:
                action = next_action(game, policy, 0)
            core.apply(game, action)
            out.strengths[draw - 1, position], out.hands[position] = strength(own.hand), own.hand
        for seat in range(players):
            out.made_call[position_of(public, seat)] = _takes_tricks(game, seat, policy) == seat
        out.took_last_trick[position_of(public, _takes_tricks(game, -players, policy))] = 1


def _scoring_points(
    rules: Rules, players: int, strengths: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """Expected points at a scoring, given a sorted sample of the best rival's strength."""
    points = np.array([0, *rules.hand_points])
    lost_above = np.append(np.cumsum(points[rivals >> 26][::-1])[::-1], 0)
    won = points[strengths >> 26] * np.searchsorted(rivals, strengths, "left")
    lost = lost_above[np.searchsorted(rivals, strengths, "right")]
    return (won - lost / (players - 1)) / len(rivals)


def _final_points(
    rules: Rules, players: int, last_trick: np.ndarray, all_five: np.ndarray, hand: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The expected points of final hands without the right to call, and with it."""
    passing = rules.last_trick_points * (last_trick - (1 - last_trick) / (players - 1)) + hand
    made = rules.chicago_points + rules.last_trick_points * rules.chicago_adds_last_trick
    calling = all_five * (made + hand * rules.chicago_scores_hand)
    return passing, np.maximum(passing, calling - (1 - all_five) * rules.chicago_points)


def _odds_record(tables: np.ndarray | None) -> np.void:
    addresses = (classes().class_of.ctypes.data, 0 if tables is None else tables.ctypes.data)
    return np.array([addresses], ODDS)[0]


def _observe(rules: Rules, players: int, tables: np.ndarray | None) -> Arrays:
    """The statistics of rounds that are drawn by `tables`, or without any by `basic`."""
    rounds, basic = np.zeros(_ROUNDS, _ROUND), Basic()
    root = root_key(int(tables is not None), "odds tables")
    _play_rounds(rounds, rules_record(rules), players, basic.policy, _odds_record(tables), root)
    found = {}
    for draw in range(rules.draws):
        played = rounds["strengths"][:, draw, :players]
        rivals = [np.delete(played, seat, 1).max(1) for seat in range(players)]
        found[f"rivals {draw}"] = np.array(np.unique(rivals, return_counts=True), np.int32)
    for position in range(players):
        features = features_of(rounds["hands"][:, position].copy())
        for outcome in _OUTCOMES:
            found[f"{outcome} {position}"] = fitted_weights(features, rounds[outcome][:, position])
    return found


def _solve(rules: Rules, players: int, statistics: Arrays, report: Report) -> np.ndarray:
    solver = Solver()
    strengths = np.array([strength(hand) for hand in solver.hands.tolist()])
    features = features_of(solver.hands)
    tables = np.zeros((lookup.POKER_TABLES + lookup.BLOCK * players, CLASSES), np.float32)
    for table, least in enumerate(_LEAST_HANDS):
        tables[table] = solver.table(strengths >= hand_strength(least))
    *scorings, final_hand = (
        _scoring_points(rules, players, strengths, np.repeat(*statistics[f"rivals {draw}"]))
        for draw in range(rules.draws)
    )
    for position in range(players):
        last_trick, all_five = (
            probabilities(statistics[f"{outcome} {position}"], features) for outcome in _OUTCOMES
        )
        block = lookup.POKER_TABLES + lookup.BLOCK * position
        tables[block + lookup.LAST_TRICK_CHANCE] = solver.table(last_trick)
        tables[block + lookup.CHICAGO_CHANCE] = solver.table(all_five)
        finals = _final_points(rules, players, last_trick, all_five, final_hand)
        for calling, final in enumerate(finals):
            first = points_table(position, bool(calling), 1)
            tables[first : first + rules.draws] = solver.solve([*scorings, final])
        report((position + 1) / players)
    return tables


def fit_statistics(rules: Rules, players: int, report: Report) -> Arrays:
    return _observe(rules, players, _solve(rules, players, _observe(rules, players, None), report))


def _build(rules: Rules, players: int, report: Report) -> Arrays:
    statistics = cached_arrays("statistics of rounds", fit_statistics, rules, players)
    return {"tables": _solve(rules, players, statistics, report)}


@functools.lru_cache(maxsize=12)
def _tables(rules: Rules, players: int) -> np.ndarray:
    return cached_arrays("draw tables", _build, rules, players)["tables"]


def refuse_small_games(rules: Rules) -> None:
    if not has_full_size(rules):
        raise ValueError(
            "odds, champion and search's discards rest on tables for 52 cards and hands of five; "
            "these rules can be played by random, basic, heuristic, a model from ppo, a model "
            "trained under them, or search(discards=sampled, goal=points)"
        )


def odds_tables(rules: Rules, players: int) -> tuple[np.void, np.ndarray]:
    """An `ODDS` record, and the tables that must be kept alive while it is used."""
    refuse_small_games(rules)
    tables = _tables(one_round(rules), players)
    return _odds_record(tables), tables


def one_round(rules: Rules) -> Rules:
    """Only the rules that the tables depend on, so that games which agree on those share them."""
    return Rules(
        draws=rules.draws,
        hand_points=rules.hand_points,
        last_trick_points=rules.last_trick_points,
        chicago_points=rules.chicago_points,
        caller_leads=rules.caller_leads,
        chicago_adds_last_trick=rules.chicago_adds_last_trick,
        chicago_scores_hand=rules.chicago_scores_hand,
        no_draw_from=None,
        chicago_minimum=None,
        win_at_round_end=True,
    )

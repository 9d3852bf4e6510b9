"""A small network that corrects the fitted chance of winning to how a learner really fares.

Its inputs depend on one seat's score at a time. So for a game's rules its first layer becomes a
row for each seat and score, and compiled code only adds rows up.
"""

import functools
import itertools
from typing import Any, TypeAlias

import numpy as np

from chicago_env.cards.core import left_of
from chicago_env.cards.rules import Rules, rules_record
from chicago_env.cards.state import MAX_PLAYERS, Public
from chicago_env.jit import Struct, inlined, vectorised
from chicago_env.jit.intrinsics import scratch_record

WIDTH = 64
_NEEDS = 64  # seats that need more points than this look alike
# Its inputs rise from 0 to 1 between each two of these distances: to the target, to being barred
# from drawing, and to the right to call.
_STEPS = {
    "target": (*range(14), 16, 18, 20, 22, 26, 30, 34, 38, 42, 46, 52, _NEEDS),
    "no_draw_from": range(10),
    "chicago_minimum": range(7),
}
_OF_A_SCORE = sum(len(steps) - 1 for steps in _STEPS.values())
_PLACES = sum(range(2, MAX_PLAYERS + 1))  # each table size has weights of its own
_FLAGS = ("caller_leads", "open_card", "four_of_a_kind")
INPUTS = _PLACES * (_OF_A_SCORE + 1) + len(_FLAGS)

# The table between two rounds. Places count to the left from the seat whose chance it is.
STANDING = np.dtype([("needs", "i8", MAX_PLAYERS), ("dealer", "i8")], align=True)
Standing: TypeAlias = Any
CORRECTIONS = np.dtype(
    [
        ("by_need", "f4", (MAX_PLAYERS, _NEEDS, WIDTH)),
        ("by_dealer", "f4", (MAX_PLAYERS, WIDTH)),
        ("head", "f4", WIDTH),
        ("bias", "f4"),
    ],
    align=True,
)
_HIDDEN = np.dtype([("units", "f4", WIDTH)], align=True)


@inlined
def write_standing(public: Public, seat: int, who: int, points: int, out: Struct) -> None:
    """As `seat` would find it if the round ended now with `points` more for seat `who`."""
    for place in range(public.players):
        need = public.rules.target - public.scores[seat] - (points if seat == who else 0)
        out.needs[place] = min(max(need, 0), _NEEDS - 1)
        out.dealer = place if seat == public.dealer else out.dealer
        seat = left_of(public, seat)


@vectorised
def correction(network: Struct, standing: Standing, players: int) -> float:
    """What to add to the log of the odds."""
    hidden, total = scratch_record(_HIDDEN).units, network.bias
    for unit in range(WIDTH):
        hidden[unit] = network.by_dealer[standing.dealer, unit]
    for place in range(players):
        row = network.by_need[place, standing.needs[place]]
        for unit in range(WIDTH):
            hidden[unit] += row[unit]
    for unit in range(WIDTH):
        total += max(hidden[unit], np.float32(0)) * network.head[unit]
    return total


@functools.lru_cache(maxsize=64)
def _input_parts(rules: Rules, players: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A seat's inputs by its need, their columns by place, and all others by the dealer's place."""
    record, scores = rules_record(rules), rules.target - np.arange(_NEEDS)
    by_need = [
        np.interp(float(record[rule]) - scores, pair, (1, 0))
        for rule, steps in _STEPS.items()
        for pair in itertools.pairwise(steps)
    ]
    places = sum(range(2, players)) + np.arange(players)
    columns = places[:, None] * _OF_A_SCORE + np.arange(_OF_A_SCORE)
    by_dealer = np.zeros((players, INPUTS), np.float32)
    by_dealer[np.arange(players), _PLACES * _OF_A_SCORE + places] = 1
    by_dealer[:, -len(_FLAGS) :] = [bool(record[flag]) for flag in _FLAGS]
    return np.array(by_need, np.float32).T, columns, by_dealer


def inputs_of(rules: Rules, players: int, standings: np.ndarray) -> np.ndarray:
    by_need, columns, by_dealer = _input_parts(rules, players)
    inputs = by_dealer[standings["dealer"]]
    inputs[:, columns] = by_need[standings["needs"][:, :players]]
    return inputs


def packed(tensors: dict[str, np.ndarray], rules: Rules, players: int) -> np.ndarray:
    """An array of one `CORRECTIONS` record."""
    by_need, columns, by_dealer = _input_parts(rules, players)
    network, weights = np.zeros(1, CORRECTIONS), tensors["hidden.weight"].astype(float)
    # In double precision, which hides the last bits that vary with the BLAS library.
    network["by_need"][0, :players] = by_need @ weights[columns]
    network["by_dealer"][0, :players] = by_dealer @ weights + tensors["hidden.bias"]
    network["head"], network["bias"] = tensors["head.weight"][:, 0], tensors["head.bias"][0]
    return network

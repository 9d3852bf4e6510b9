"""The exact odds of the dice game, and the same figures from played games."""

import dataclasses
import math
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from chicago_env.checks import whole_number
from chicago_env.dice.game import play_games
from chicago_env.dice.rules import FACES, DiceRules, DiceRulesLike, as_dice_rules
from chicago_env.rng import root_key, subkeys

MAX_SIMULATED = 1_000_000_000
_CHUNK = 10_000


class TargetOdds(NamedTuple):
    target: int
    chance: Fraction  # of a hit in one turn, with all its rolls
    average_points: Fraction  # of one turn, the penalty for a miss included


@dataclasses.dataclass(frozen=True)
class DiceOdds:
    """One player's prospects. To score nothing is to hit no target in the whole match."""

    rules: DiceRules
    targets: tuple[TargetOdds, ...]
    mean_score: Fraction
    chance_of_nothing: Fraction


def dice_odds(rules: DiceRulesLike = None) -> DiceOdds:
    """The exact odds under these rules."""
    rules = as_dice_rules(rules)
    ways = Counter({0: 1})
    for _ in range(rules.dice):
        shifted = ({total + face: ways[total] for total in ways} for face in range(1, FACES + 1))
        ways = sum(map(Counter, shifted), Counter())
    misses = [(1 - Fraction(ways[t], ways.total())) ** rules.rolls for t in rules.targets]
    targets = _with_points(rules, [1 - miss for miss in misses])
    mean = rules.games * sum((row.average_points for row in targets), Fraction())
    return DiceOdds(rules, targets, mean, math.prod(misses, start=Fraction(1)) ** rules.games)


def simulated_odds(rules: DiceRulesLike, games: int, seed: int | None = 0) -> DiceOdds:
    """What both players of this many two-player matches really rolled."""
    rules = as_dice_rules(rules)
    games = whole_number("the number of games to simulate", games, 1, MAX_SIMULATED)
    root, turns = root_key(seed, "deals"), rules.games * len(rules.targets)
    hits, points, blanks = np.zeros(len(rules.targets), np.int64), 0, 0
    for start in range(0, games, _CHUNK):
        played = play_games(rules, 2, subkeys(root, np.arange(start, min(start + _CHUNK, games))))
        hits += played.hits
        points += int(played.scores.sum())
        blanks += int(np.count_nonzero(played.scores == -turns * rules.miss_penalty))
    seats = 2 * games
    targets = _with_points(rules, [Fraction(n, seats * rules.games) for n in hits.tolist()])
    return DiceOdds(rules, targets, Fraction(points, seats), Fraction(blanks, seats))


def _with_points(rules: DiceRules, chances: list[Fraction]) -> tuple[TargetOdds, ...]:
    return tuple(
        TargetOdds(target, chance, chance * target - (1 - chance) * rules.miss_penalty)
        for target, chance in zip(rules.targets, chances, strict=True)
    )

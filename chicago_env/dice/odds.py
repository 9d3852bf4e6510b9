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
    """One player's exact odds in the dice game, as `dice_odds` returns them.

    - `rules`: the `DiceRules` that they hold for.
    - `targets`: a named tuple `(target, chance, average_points)` for each target. The chance is
      that of a hit in one turn, with all its rolls, and the points count the penalty for a miss.
    - `mean_score`: the mean score of a match.
    - `chance_of_nothing`: the chance of hitting no target in the whole match.
    """

    rules: DiceRules
    targets: tuple[TargetOdds, ...]
    mean_score: Fraction
    chance_of_nothing: Fraction


def dice_odds(rules: DiceRulesLike = None) -> DiceOdds:
    """Return the exact odds of the dice game under these rules, as fractions.

    ```python
    from fractions import Fraction

    import chicago_env

    odds = chicago_env.dice_odds({"dice": 2})
    assert odds.mean_score == 7
    assert odds.targets[5] == (7, Fraction(1, 6), Fraction(7, 6))
    ```
    """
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

"""Points in lowest terms, so that rules with every value times ten look like the same game."""

import dataclasses
import functools
import math

from chicago_env.cards.rules import Rules, rules_record
from chicago_env.cards.state import ALWAYS, NEVER, Public, RulesRecord
from chicago_env.jit import compiled


@compiled
def unit_of(rules: RulesRecord) -> int:
    """The greatest common divisor of all points and thresholds; 1 in a game played for points."""
    if rules.hand_points[1] == 1 or rules.rounds:
        return 1
    unit = math.gcd(rules.target + 0, rules.chicago_points + 0)
    unit = math.gcd(unit, math.gcd(rules.last_trick_points + 0, rules.deuce_bonus + 0))
    for category in range(len(rules.hand_points)):
        unit = math.gcd(unit, rules.hand_points[category] + 0)
    unit = math.gcd(unit, rules.no_draw_from * (rules.no_draw_from != NEVER))
    return math.gcd(unit, rules.chicago_minimum * (rules.chicago_minimum != ALWAYS))


@compiled
def to_lowest_terms(public: Public) -> int:
    """Divide the rules and scores by their unit, in place, and return it."""
    rules, unit = public.rules, unit_of(public.rules)
    if unit == 1:
        return 1
    rules.target, rules.chicago_points = rules.target // unit, rules.chicago_points // unit
    rules.last_trick_points //= unit
    rules.deuce_bonus //= unit
    rules.no_draw_from //= 1 if rules.no_draw_from == NEVER else unit
    rules.chicago_minimum //= 1 if rules.chicago_minimum == ALWAYS else unit
    for category in range(len(rules.hand_points)):
        rules.hand_points[category] //= unit
    for source in range(len(public.awards)):
        public.awards[source] //= unit
    for seat in range(public.players):
        public.scores[seat] //= unit
        public.wiped[seat] //= unit
    return unit


@functools.lru_cache(maxsize=64)
def in_lowest_terms(rules: Rules) -> Rules:
    unit = 1 if 1 in rules.hand_points else unit_of(rules_record(rules))  # usually compiles nothing
    thresholds = ("target", "no_draw_from", "chicago_minimum")
    awards = ("last_trick_points", "deuce_bonus", "chicago_points")
    values = {name: getattr(rules, name) for name in (*thresholds, *awards)}
    divided = {name: value and value // unit for name, value in values.items()}
    hand_points = tuple(points // unit for points in rules.hand_points)
    return dataclasses.replace(rules, hand_points=hand_points, **divided)

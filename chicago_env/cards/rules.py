"""House rules of the card game."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from chicago_env.cards.state import ALWAYS, MAX_DRAWS, NEVER, RULES
from chicago_env.checks import flag, listed, one_of, whole_number

MAX_POINTS = 1_000_000
MAX_ROUNDS = 1_000_000_000

_RANGES = {
    "target": (1, MAX_POINTS),
    "draws": (1, MAX_DRAWS),
    "no_draw_from": (0, MAX_POINTS),
    "last_trick_points": (0, MAX_POINTS),
    "deuce_bonus": (0, MAX_POINTS),
    "chicago_points": (0, MAX_POINTS),
    "chicago_minimum": (0, MAX_POINTS),
    "max_rounds": (1, MAX_ROUNDS),
}
_WHEN_NONE = {"no_draw_from": NEVER, "chicago_minimum": ALWAYS}

PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "swedish": {"caller_leads": True, "no_draw_from": 42},
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Rules:
    """House rules. Each field is checked alone, and any mix of valid values is legal."""

    target: int = 52
    draws: int = 3
    no_draw_from: int | None = 46
    hand_points: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 7, 8, 52)
    last_trick_points: int = 5
    deuce_bonus: int = 0
    chicago_points: int = 15
    chicago_minimum: int | None = 15
    caller_leads: bool = False
    chicago_adds_last_trick: bool = False
    chicago_scores_hand: bool = True
    win_at_round_end: bool = False
    max_rounds: int = 100

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name == "hand_points":
                value = _checked_hand_points(value)
            elif name not in _RANGES:
                value = flag(name, value)
            elif value is not None or name not in _WHEN_NONE:
                value = whole_number(name, value, *_RANGES[name])
            object.__setattr__(self, name, value)

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Rules":
        """`standard` or `swedish`, with any fields changed."""
        fields = [field.name for field in dataclasses.fields(cls)]
        changes = {one_of("rule", field, fields): value for field, value in changes.items()}
        return cls(**PRESETS[one_of("rules preset", name, PRESETS)] | changes)


RulesLike = Rules | str | Mapping[str, Any] | None


def as_rules(rules: RulesLike) -> Rules:
    """Rules from a preset's name, or from a mapping of fields that may hold a `preset` too."""
    if isinstance(rules, Rules):
        return rules
    if rules is None or isinstance(rules, str):
        return Rules.preset("standard" if rules is None else rules)
    if isinstance(rules, Mapping):
        changes = {str(field): value for field, value in rules.items()}
        return Rules.preset(changes.pop("preset", "standard"), **changes)
    raise ValueError(f"rules must be Rules, a preset's name or a mapping of fields, not {rules!r}")


def _checked_hand_points(points: Any) -> tuple[int, ...]:
    values = listed("hand_points", points, "[1, 2, 3, 4, 5, 6, 7, 8, 52]")
    if len(values) != 9:
        raise ValueError(f"hand_points must list 9 numbers, pair to royal flush, not {points!r}")
    return tuple(whole_number("each of hand_points", value, 0, MAX_POINTS) for value in values)


@functools.lru_cache(maxsize=64)
def rules_record(rules: Rules) -> np.void:
    """The rules as compiled code reads them."""
    record = np.zeros(1, RULES)
    for name, value in vars(rules).items():
        if name == "hand_points":
            value = (0, *value)
        record[name] = _WHEN_NONE[name] if value is None else value
    return record[0]

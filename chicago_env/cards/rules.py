"""House rules of the card game."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from chicago_env.cards.notation import CARDS, RANKS, SUITS, mask_of
from chicago_env.cards.state import (
    ALWAYS,
    FOUR_OF_A_KIND_EFFECTS,
    HAND_SIZE,
    MAX_DRAWS,
    NEVER,
    RULES,
)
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
    "ranks": (2, len(RANKS)),
    "suits": (2, len(SUITS)),
    "hand_size": (2, HAND_SIZE),
    "rounds": (1, MAX_ROUNDS),
}
_WHEN_NONE = {"no_draw_from": NEVER, "chicago_minimum": ALWAYS, "rounds": 0}
# Files leave these out while they are standard, so the first release's rules are stored as then.
_LATER_FIELDS = ("open_card", "four_of_a_kind", "ranks", "suits", "hand_size", "rounds")

_SWEDISH = {"caller_leads": True, "no_draw_from": 42}
_CLUB = {
    "open_card": True,
    "four_of_a_kind": "choice",
    "hand_points": (1, 2, 3, 4, 5, 6, 8, 10, 52),
}
_ONE_ROUND = {"rounds": 1, "draws": 1, "last_trick_points": 2, "chicago_minimum": None}
PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "swedish": _SWEDISH,
    "swedish-club": _SWEDISH | _CLUB,
    "tiny": _ONE_ROUND | {"ranks": 3, "suits": 2, "hand_size": 2, "chicago_points": 4},
    "mini": _ONE_ROUND | {"ranks": 4, "suits": 3, "hand_size": 3, "chicago_points": 6},
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Rules:
    """House rules. Each field is checked alone. Any mix is legal if the deck serves the table."""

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
    open_card: bool = False
    four_of_a_kind: str = "points"
    ranks: int = 13
    suits: int = 4
    hand_size: int = 5
    rounds: int | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name == "hand_points":
                value = _checked_hand_points(value)
            elif name == "four_of_a_kind":
                value = one_of("effect of four_of_a_kind", value, FOUR_OF_A_KIND_EFFECTS)
            elif name not in _RANGES:
                value = flag(name, value)
            elif value is not None or name not in _WHEN_NONE:
                value = whole_number(name, value, *_RANGES[name])
            object.__setattr__(self, name, value)

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Rules":
        """A preset such as `swedish` or `tiny`, with any fields changed."""
        fields = [field.name for field in dataclasses.fields(cls)]
        changes = {one_of("rule", field, fields): value for field, value in changes.items()}
        name = name.replace("_", "-") if isinstance(name, str) else name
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


def deck_of(rules: Rules) -> int:
    lowest = len(SUITS) * (len(RANKS) - rules.ranks)
    return mask_of(card for card in range(lowest, len(CARDS)) if card & 3 < rules.suits)


def has_full_size(rules: Rules) -> bool:
    """Whether it is played with 52 cards and hands of five."""
    return (rules.ranks * rules.suits, rules.hand_size) == (len(CARDS), HAND_SIZE)


def has_customs(rules: Rules) -> bool:
    return rules.open_card or rules.four_of_a_kind != Rules.four_of_a_kind


def later_fields(rules: Any) -> dict[str, Any]:
    """The customs and the sizes in which either game's rules are not standard."""
    fields = vars(rules) if isinstance(rules, Rules) else {}
    return {n: v for n, v in fields.items() if n in _LATER_FIELDS and v != getattr(Rules, n)}


def stored_fields(rules: Any) -> dict[str, Any]:
    """Either game's rules as a file holds them."""
    later = _LATER_FIELDS if isinstance(rules, Rules) else ()
    return {n: value for n, value in vars(rules).items() if n not in later} | later_fields(rules)


@functools.lru_cache(maxsize=64)
def rules_record(rules: Rules) -> np.void:
    """The rules as compiled code reads them."""
    record = np.zeros(1, RULES)
    fields = vars(rules) | {
        "hand_points": (0, *rules.hand_points),
        "four_of_a_kind": FOUR_OF_A_KIND_EFFECTS.index(rules.four_of_a_kind),
        "deck": deck_of(rules),
    }
    for name in RULES.names or ():
        record[name] = _WHEN_NONE[name] if fields[name] is None else fields[name]
    return record[0]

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
    """The house rules of the card game.

    Wherever a function takes `rules`, you can give a `Rules`, a preset's name, or a mapping of
    these fields, which may also name a `preset`. Valid values can be mixed in any way that leaves
    enough cards: the deck needs `(players + 1) * hand_size` of them, and one more with `open_card`.
    Points and thresholds are whole numbers from 0 to 1,000,000.

    - `target`: the score that wins, at least 1.
    - `draws`: the draws in a round, 1 to 3. The best hand scores after each draw except the last.
    - `no_draw_from`: a player who starts a round with this score or more may not draw. This is
      called the 46 rule, though many tables use 42 or 45. `None` drops the rule.
    - `hand_points`: what each poker hand scores, from a pair up to a royal flush.
    - `last_trick_points`: what the last trick scores.
    - `deuce_bonus`: added to the last trick's points when a 2 wins it.
    - `chicago_points`: what a call of Chicago wins or loses.
    - `chicago_minimum`: the score needed to call. Set below `chicago_points`, it lets scores go
      negative. With `None`, anyone may call.
    - `caller_leads`: whether the caller leads to the first trick.
    - `chicago_adds_last_trick`: whether a successful call is paid the last trick's points too, in a
      single award.
    - `chicago_scores_hand`: whether the final hands score after a successful call.
    - `win_at_round_end`: if true, nobody wins in the middle of a round. Between rounds, the highest
      score at or above the target wins; if that is tied, all play on.
    - `max_rounds`: after this many rounds the game is truncated, and nobody wins. Random players
      lose their calls so often that they might otherwise never finish.
    - `open_card`: if true, a player who discards a single card is offered its replacement face up,
      at any draw **(our reading)**. They `take` it, or `refuse` it and get the next card unseen.
    - `four_of_a_kind`: what that hand does when it scores. With `"points"` it scores like any
      other. With `"both"`, each rival with a positive score also goes back to 0. With `"choice"`,
      its holder picks one of the two with the move `score` or `reset`.
    - `ranks`: the ranks in the deck, 2 to 13, counted from the ace down.
    - `suits`: the suits in the deck, 2 to 4, taken in the order clubs, diamonds, hearts, spades.
    - `hand_size`: the cards in a hand, and so the tricks in a round, 2 to 5. Hands of under five
      cards make no straights or flushes.
    - `rounds`: if set, the game ends after this many rounds at the latest, and is played for
      points. A seat's return is then its score less the mean of the others'. The highest score
      wins; a tie has no winner, and is not a truncation.

    `open_card` and `four_of_a_kind` are known as the table customs.

    ### Presets

    | preset | how it differs from the defaults |
    |---|---|
    | `standard` | not at all |
    | `swedish` | `caller_leads=True`, `no_draw_from=42` |
    | `swedish-club` | as `swedish`, with both table customs; see below |
    | `tiny` | one round with 6 cards and hands of two; see below |
    | `mini` | as `tiny`, with `ranks=4`, `suits=3`, `hand_size=3`, `chicago_points=6` |

    `swedish-club` sets `open_card=True` and `four_of_a_kind="choice"`, and pays 8 for four of a
    kind and 10 for a straight flush. `tiny` sets `ranks=3`, `suits=2`, `hand_size=2`, `rounds=1`,
    `draws=1`, `chicago_points=4`, `chicago_minimum=None` and `last_trick_points=2`.

    ```python
    import chicago_env

    rules = chicago_env.Rules.preset("swedish", deuce_bonus=5)
    assert chicago_env.cards_env(rules={"preset": "swedish", "deuce_bonus": 5}).rules == rules
    ```
    """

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
        """Return the rules of a preset, with any of the fields of `Rules` changed."""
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

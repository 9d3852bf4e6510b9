"""House rules of the dice game."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from chicago_env.checks import flag, one_of, whole_number

FACES = 6
MAX_DICE = 6
MAX_PLAYERS = 10_000

_RANGES = {
    "dice": (2, MAX_DICE),
    "rolls": (1, 10),
    "miss_penalty": (0, 1_000_000),
    "games": (1, 1_000),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class DiceRules:
    """The house rules of the dice game. Valid values can be mixed in any way.

    - `dice`: the dice in every roll, 2 to 6. Each possible total is the target of one round, so
      three dice make sixteen rounds, with targets 3 to 18.
    - `rolls`: a turn goes on until it hits the target or has used this many rolls, 1 to 10.
    - `countdown`: whether the targets come highest first.
    - `miss_penalty`: the points lost by a whole turn that does not hit **(our reading)**. Scores
      can go negative.
    - `games`: the games in a match, 1 to 1,000, whose scores are added. The start is rolled for
      once, and ties are rolled off only after the last game **(our reading)**.
    """

    dice: int = 2
    rolls: int = 1
    countdown: bool = False
    miss_penalty: int = 0
    games: int = 1

    def __post_init__(self) -> None:
        for name, span in _RANGES.items():
            object.__setattr__(self, name, whole_number(name, getattr(self, name), *span))
        object.__setattr__(self, "countdown", flag("countdown", self.countdown))

    @property
    def targets(self) -> tuple[int, ...]:
        """The targets of one game, in the order they are played."""
        rising = tuple(range(self.dice, FACES * self.dice + 1))
        return rising[::-1] if self.countdown else rising


DiceRulesLike = DiceRules | str | Mapping[str, Any] | None


def as_dice_rules(rules: DiceRulesLike) -> DiceRules:
    """Rules from the name `standard`, or from a mapping of fields that may hold a `preset` too."""
    if isinstance(rules, DiceRules):
        return rules
    if rules is None or isinstance(rules, str):
        rules = {} if rules is None else {"preset": rules}
    if not isinstance(rules, Mapping):
        raise ValueError(f"the dice game takes DiceRules or a mapping of its fields, not {rules!r}")
    changes = dict(rules)
    one_of("dice rules preset", changes.pop("preset", "standard"), ("standard",))
    fields = [field.name for field in dataclasses.fields(DiceRules)]
    return DiceRules(**{one_of("dice rule", name, fields): changes[name] for name in changes})


def checked_dice_players(players: object) -> int:
    return whole_number("players", players, 2, MAX_PLAYERS)

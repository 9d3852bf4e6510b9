"""Comparing the game that a model, a table or recorded play was made for with a job's game."""

import warnings
from collections.abc import Collection

from chicago_env.cards.rules import PRESETS, Rules

# Points that are given only when a round ends. In a game of one round they change what is best,
# but not which states there are.
_FINAL_POINTS = {
    "last_trick_points",
    "deuce_bonus",
    "chicago_points",
    "chicago_adds_last_trick",
    "chicago_scores_hand",
}
_FAR = 3  # times as many points, or as few


def differing_rules(own: Rules, rules: Rules) -> list[str]:
    """The round limit only stops games that would not end, so it changes no good move."""
    fields = (name for name in vars(own) if name != "max_rounds")
    return [name for name in fields if getattr(own, name) != getattr(rules, name)]


def warn_of_other_game(
    made: str, own: Rules, own_players: Collection[int], rules: Rules, players: int
) -> None:
    """`made` opens the warning, as in "runs/mine was trained"."""
    if players not in own_players:
        counts = " or ".join(map(str, own_players))
        _warn(f"{made} for {counts} players, and is now at a table of {players}", "players")
    if fields := differing_rules(own, rules):
        then, now = _written(own, fields), _written(rules, fields)
        _warn(f"{made} under the rules {then}, and now plays under {now}", "rules")


def warn_of_far_rules(name: str, own: Rules, rules: Rules) -> None:
    """For an agent that is shown what the awards are worth, and so copes with nearby rules."""

    def is_far(then: int, now: int) -> bool:
        return max(then, now) > _FAR * min(then, now)

    far = {
        "target": rules.target > _FAR * own.target,  # a short race is like the end of a long one
        "hand_points": any(map(is_far, own.hand_points[:-1], rules.hand_points[:-1])),
        "last_trick_points": is_far(own.last_trick_points, rules.last_trick_points),
        "deuce_bonus": rules.deuce_bonus > _FAR * own.last_trick_points,
        "chicago_points": is_far(own.chicago_points, rules.chicago_points),
    }
    if fields := [field for field in far if far[field]]:
        warnings.warn(
            f"{name} learned the game with {_written(own, fields)}, far from "
            f"{_written(rules, fields)}, so its moves and estimates may be poor; a run with "
            f"train.start={name} teaches it these rules",
            stacklevel=1,
        )


def check_table(name: str, own: Rules, rules: Rules, players: int) -> None:
    """A table of probabilities knows only the states of its own two-player game."""
    fields = differing_rules(own, rules)
    needs = [_written(own, fields)] if set(fields) - _FINAL_POINTS else []
    if needs := needs + ["2 players"] * (players != 2):
        presets = (preset for preset in PRESETS if not differing_rules(own, Rules.preset(preset)))
        advice = next((f"--rules {one}" for one in presets), "the --rules that it was made with")
        raise ValueError(
            f"{name} is a table for one small game, and needs {', '.join(needs)}; give {advice}"
        )
    warn_of_other_game(f"{name} was made", own, [2], rules, players)


def _written(rules: Rules, fields: list[str]) -> str:
    return ", ".join(f"{name}={getattr(rules, name)}" for name in fields)


def _warn(mismatch: str, setting: str) -> None:
    advice = f"set the same {setting} to see it at its best"
    warnings.warn(f"{mismatch}, so it may play badly; {advice}", stacklevel=1)

"""Results in words and rows, for the terminal and the report alike."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from chicago_env.cards.rules import PRESETS, Rules
from chicago_env.dice.rules import DiceRules

_SOURCE_TITLES = {
    "first_hand": "1st hand",
    "second_hand": "2nd hand",
    "last_trick": "last trick",
    "chicago": "calls",
    "final_hand": "final hand",
    "resets": "resets",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Iterable[object], last: str = "and") -> str:
    *first, final = map(str, names)
    return f"{', '.join(first)} {last} {final}" if first else final


def rules_phrase(game: str, rules: Mapping[str, Any], leaving_out: Collection[str] = ()) -> str:
    """The nearest preset, and each rule that differs from it."""

    def changes(preset: Any) -> list[str]:
        usual = {name: json.dumps(value) for name, value in vars(preset).items()}
        return [f"{name}={value}" for name, value in given.items() if value != usual.get(name)]

    cards = {name: Rules.preset(name) for name in PRESETS}
    presets: Mapping[str, Any] = cards if game == "cards" else {"standard": DiceRules()}
    fields = vars(presets["standard"]) | dict(rules)  # a file leaves out some that are standard
    given = {name: json.dumps(value) for name, value in fields.items() if name not in leaving_out}
    name = min(presets, key=lambda name: len(changes(presets[name])))
    changed = ", ".join(changes(presets[name]))
    return f"{name}{' dice' * (game == 'dice')} rules{' with ' * bool(changed)}{changed}"


def table_phrase(results: Mapping[str, Any]) -> str:
    return f"{results['players']} players, {rules_phrase(results['game'], results['rules'])}"


def headline(results: dict[str, Any]) -> str:
    game = "the card game" if results["game"] == "cards" else "the dice game"
    deals = count(results["deals"], "duplicate deal") if results["duplicate"] else "separate deals"
    return (
        f"{count(results['games'], 'game')} of {game} on {deals}; {table_phrase(results)}; "
        f"{results['format'].replace('_', ' ')}, seed {results['seed']}."
    )


def mishaps(results: dict[str, Any]) -> list[str]:
    """A sentence on truncated games and one on forfeits, if there were any."""
    sentences = []
    if results["truncated"]:
        sentences.append(
            f"Truncated: {count(results['truncated'], 'game')} reached the limit of "
            f"{count(results['rules']['max_rounds'], 'round')}, with no winner."
        )
    if results["forfeited"]:
        rows = (row for row in results["standings"] if row["forfeits"])
        culprits = ", ".join(f"{row['forfeits']:,} by {row['agent']}" for row in rows)
        sentences.append(f"Forfeited: {count(results['forfeited'], 'game')} ({culprits}).")
    return sentences


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def _unexplained(why: Mapping[str, Any]) -> float:
    """The first release left a forfeited game's last round out of the sources."""
    if "mean_points" not in why:
        return 0.0
    return round(why["mean_score"] - sum(why["mean_points"].values()), 6)


def point_rows(results: dict[str, Any]) -> list[dict[str, Any]]:
    """Each entrant's mean points in a game, by source."""
    has_rest = any(map(_unexplained, results["why"]))
    return [
        {"agent": why["agent"]}
        | {_SOURCE_TITLES[source]: mean for source, mean in why.get("mean_points", {}).items()}
        | ({"other": _unexplained(why)} if has_rest else {})
        | {"total": why["mean_score"]}
        for why in results["why"]
    ]


def habit_rows(results: dict[str, Any], times: dict[str, Any] | None) -> list[dict[str, str]]:
    seconds = (times or {}).get("seconds_per_move", {})
    return [
        {
            "agent": why["agent"],
            "successful calls": f"{why['calls_made']:,}",
            "failed calls": f"{why['calls_lost']:,}",
            "cards drawn a game": f"{why['mean_cards_drawn']:.1f}",
            "time a move": duration(seconds.get(why["agent"])),
        }
        for why in results["why"]
        if "calls" in why
    ]

"""Results in words and rows, for the terminal and the report alike."""

from typing import Any

_SOURCE_TITLES = {
    "first_hand": "1st hand",
    "second_hand": "2nd hand",
    "last_trick": "last trick",
    "chicago": "calls",
    "final_hand": "final hand",
}


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def headline(results: dict[str, Any]) -> str:
    game = "the card game" if results["game"] == "cards" else "the dice game"
    deals = _count(results["deals"], "duplicate deal") if results["duplicate"] else "separate deals"
    return (
        f"{_count(results['games'], 'game')} of {game} on {deals}; "
        f"{results['players']} players, {results['format'].replace('_', ' ')}, "
        f"seed {results['seed']}."
    )


def mishaps(results: dict[str, Any]) -> list[str]:
    """A sentence on truncated games and one on forfeits, if there were any."""
    sentences = []
    if results["truncated"]:
        sentences.append(
            f"Truncated: {_count(results['truncated'], 'game')} reached the limit of "
            f"{_count(results['rules']['max_rounds'], 'round')}, with no winner."
        )
    if results["forfeited"]:
        rows = (row for row in results["standings"] if row["forfeits"])
        culprits = ", ".join(f"{row['forfeits']:,} by {row['agent']}" for row in rows)
        sentences.append(f"Forfeited: {_count(results['forfeited'], 'game')} ({culprits}).")
    return sentences


def verdict(results: dict[str, Any]) -> str | None:
    """What the sequential test found; or, between two agents, what their interval shows."""
    test, standings = results["sequential"], results["standings"]
    if len(standings) != 2:
        return None
    if not test:
        meeting = results["head_to_head"]["matrix"][0][1]
        if meeting and meeting["ci95"][0] > 0.5:
            return f"{standings[0]['agent']} is better than {standings[1]['agent']} (95% level)."
        return "These games do not show that either is better (95% level)."
    first, second = (row["agent"] for row in sorted(standings, key=lambda row: row["entrant"]))
    finding = {
        "first": f"{first} is better than {second} (alpha {test['alpha']:g})",
        "second": f"{second} is better than {first} (alpha {test['alpha']:g})",
        "equal": f"they are within {100 * test['margin']:g} points (beta {test['beta']:g})",
        "undecided": "still undecided, so allow more games",
    }[test["verdict"]]
    low, high = test["ci95"]
    return (
        f"Sequential test: {finding}. The lead of {first} is {100 * test['lead']:+.1f} points; "
        f"allowing for the early stop, its 95% interval is {100 * low:+.1f} to {100 * high:+.1f}."
    )


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def point_rows(results: dict[str, Any]) -> list[dict[str, Any]]:
    """Each entrant's mean points in a game, by source."""
    return [
        {"agent": why["agent"]}
        | {_SOURCE_TITLES[source]: mean for source, mean in why.get("mean_points", {}).items()}
        | {"total": why["mean_score"]}
        for why in results["why"]
    ]


def habit_rows(results: dict[str, Any], times: dict[str, Any] | None) -> list[dict[str, str]]:
    seconds = (times or {}).get("seconds_per_move", {})
    return [
        {
            "agent": why["agent"],
            "calls made": f"{why['calls_made']:,}",
            "calls lost": f"{why['calls_lost']:,}",
            "cards drawn a game": f"{why['mean_cards_drawn']:.1f}",
            "time a move": duration(seconds.get(why["agent"])),
        }
        for why in results["why"]
        if "calls" in why
    ]

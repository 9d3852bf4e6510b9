"""What a tournament's results show, in a few sentences that claim no more."""

from typing import Any

from chicago_lab.statistics.measures import POINTS, WIN_RATE, measure_of, merit
from chicago_lab.tournaments.findings import (
    adjusted_row,
    finding,
    first_entrant,
    has_challenger,
    knows_wins_in_play,
    rests_on_forfeits,
    sequential_lead,
    top_two,
    wins_in_play,
)
from chicago_lab.tournaments.summary import count, listed

Row = dict[str, Any]

LUCK = "The dice game is pure luck: no agent plays it better than another."


def verdict(results: Row) -> str:
    if decided := _decided_by_forfeits(results):
        return " ".join([decided, *_help_given(results)])
    if results["game"] == "dice":
        sentences = [LUCK, *([_sequential(results)] if results["sequential"] else [])]
    elif results["sequential"]:
        sentences = [_sequential(results)]
    elif has_challenger(results):
        sentences = [_challenge(results)]
    else:
        sentences = [_pair(results) if len(results["standings"]) == 2 else _field(results)]
    return " ".join(
        [*sentences, *_forfeits(results), *_help_given(results), *_without_luck(results)]
    )


def _help_given(results: Row) -> list[str]:
    sentences, moves = [], {why["agent"]: why.get("moves") for why in results["why"]}
    for row in results["standings"]:
        agent, retries, fallbacks = row["agent"], row.get("retries"), row.get("fallbacks")
        if retries:
            sentences.append(f"{agent} was asked again {count(retries, 'time')}.")
        if fallbacks:
            sentences.append(
                f"The fallback {results['fallback']} made {fallbacks:,} of the "
                f"{count(moves[agent], 'move')} of {agent}, forced ones included, so "
                "the result is that of the two together."
            )
    return sentences


def _without_luck(results: Row) -> list[str]:
    """Among more than two agents, a share of the games does not say who beat whom."""
    first, second = sorted(results["standings"], key=lambda row: row["entrant"])[:2]
    if "adjusted" not in first or len(results["standings"]) > 2:
        return []
    measure, (low, high) = measure_of(first), first["adjusted"]["ci95"]
    even, figure = measure.even(results["players"]), adjusted_row(first)
    shown = "better than" if low > even else "worse than" if high < even else None
    so = f", so it is {shown or 'not shown to differ from'} {second['agent']}"
    # A truncated game leaves equal agents less than a fair share, and a forfeit is no play.
    so *= not (results["truncated"] or results["forfeited"])
    phrase = measure.phrase(figure, with_interval=True)
    return [f"With the luck taken out, {first['agent']} {phrase}{so}."]


def _pair(results: Row) -> str:
    first, second = top_two(results)
    if finding(results, first, second) > 0:
        return f"{first['agent']} is better than {second['agent']} (95% level)."
    tied = "They tied. " if merit(first) == merit(second) else ""
    return f"{tied}These games do not show that either is better (95% level)."


def _field(results: Row) -> str:
    first, second = top_two(results)
    title = measure_of(first).title
    best, next_best = (
        [row["agent"] for row in results["standings"] if merit(row) == merit(one)]
        for one in (first, second)
    )
    one, other = first["agent"], second["agent"]
    if len(best) > 1:
        opening = f"{listed(best)} tied for the highest {title}."
    else:
        tied = " tied for" * (len(next_best) > 1)
        opening = f"{one} has the highest {title}, and {listed(next_best)}{tied} the next."
    either = f"either of {one} and {other}" if len({*best, *next_best}) > 2 else "either"
    shown = {
        1: f"{one} is better than {other}",
        0: f"these games do not show that {either} is better",
        -1: f"{other} is better than {one}",
    }[finding(results, first, second)]
    return f"{opening} Head to head, {shown} (95% level)."


def _challenge(results: Row) -> str:
    challenger = first_entrant(results)
    rivals = [row for row in results["standings"] if row is not challenger]
    clauses = [
        f"{words} {listed(names)}"
        for sign, words in ((1, "better than"), (-1, "worse than"), (0, "not shown to differ from"))
        if (names := [r["agent"] for r in rivals if finding(results, challenger, r) == sign])
    ]
    return (
        f"{challenger['agent']} is {'; and '.join(clauses)} (each at the 95% level). "
        "The rivals did not meet each other."
    )


def _sequential(results: Row) -> str:
    test, (ahead, behind, figures) = results["sequential"], sequential_lead(results)
    better = f"{ahead['agent']} is better than {behind['agent']} (alpha {test['alpha']:g})"
    if results["game"] == "dice":
        better = f"it named {ahead['agent']}, which is a false alarm (alpha {test['alpha']:g})"
    margin = f"{100 * test['margin']:g} percentage points"
    shown = {
        "equal": f"their win rates are within {margin} (beta {test['beta']:g})",
        "undecided": f"still undecided when its {count(results['games'], 'game')} ran out",
    }.get(test["verdict"], better)
    lead, low, high = (f"{100 * figure:+z.1f}" for figure in figures)
    text = (
        f"Sequential test: {shown}. The lead of {ahead['agent']} is {lead} percentage points; "
        f"its 95% interval, which holds wherever the test stops, is {low} to {high}."
    )
    stricter = " That interval is held to a stricter level than the test was, so it "
    if test["verdict"] == "equal" and max(-figures[1], figures[2]) > test["margin"]:
        return f"{text}{stricter}reaches past the margin."
    return f"{text}{stricter}includes zero." if test["better"] and figures[1] <= 0 else text


def _leads_named(results: Row) -> list[tuple[Row, Row]]:
    """The better and the worse entrant of each pair that the verdict ranks."""
    if results["sequential"]:
        return [sequential_lead(results)[:2]] if results["sequential"]["better"] else []
    first, second = top_two(results)
    others = results["standings"] if has_challenger(results) else [second]
    signs = ((other, finding(results, first, other)) for other in others if other is not first)
    return [(first, other) if sign > 0 else (other, first) for other, sign in signs if sign]


def _in_play(results: Row, one: Row, other: Row) -> str:
    won, lost, _ = wins_in_play(results, one, other)
    whose = " that either" * (len(results["standings"]) > 2)
    if not won + lost:
        return (
            "Neither won a game against the other in play." if whose else "No game was won in play."
        )
    games = count(won + lost, "game")
    return (
        f"Of the {games}{whose} won in play{' at a shared table' * bool(whose)}, "
        f"{one['agent']} won {won:,} and {other['agent']} {lost:,}."
    )


def _decided_by_forfeits(results: Row) -> str | None:
    """The whole verdict on two entrants, where the winner would be none without the forfeits."""
    first, second = top_two(results)
    if len(results["standings"]) > 2 or measure_of(first) is POINTS or not second["forfeits"]:
        return None
    if (first, second) not in _leads_named(results):
        return None
    if results["game"] != "dice" and not rests_on_forfeits(results, first, second):
        return None
    ahead = (
        "is ahead" if wins_in_play(results, first, second)[2] <= 0.5 else "is clearly ahead only"
    )
    return (
        f"Forfeits decided this result: {first['agent']} {ahead} because {second['agent']} "
        f"forfeited {second['forfeits']:,} of the {count(results['games'], 'game')}. "
        + _in_play(results, first, second)
    )


def _forfeits(results: Row) -> list[str]:
    if not results["forfeited"]:
        return []
    opening = f"Forfeits decided {results['forfeited']:,} of the {count(results['games'], 'game')}"
    by_wins = measure_of(results["standings"][0]) is WIN_RATE
    if len(results["standings"]) == 2 and by_wins:
        return [f"{opening}.", _in_play(results, *top_two(results))]
    sentences = []
    for better, worse in _leads_named(results) if results["game"] == "cards" else ():
        if rests_on_forfeits(results, better, worse):
            lead = f"The lead of {better['agent']} over {worse['agent']}"
            if by_wins and knows_wins_in_play(results):
                sentences += [f"{lead} rests on forfeits.", _in_play(results, better, worse)]
            else:
                sentences.append(f"{lead} may rest on forfeits.")
    if not has_challenger(results) and (not by_wins or _first_place_in_reach(results)):
        return [*sentences, f"{opening}, and may have decided who came first."]
    return [*sentences, f"{opening}, and count in every figure here."]


def _first_place_in_reach(results: Row) -> bool:
    """At the most, each forfeit cost its entrant a win and gave the leader one."""
    leader, *others = results["standings"]
    least = (leader["wins"] - results["forfeited"] + leader["forfeits"]) / leader["games"]
    return any(row["win_rate"] + row["forfeits"] / row["games"] >= least for row in others)

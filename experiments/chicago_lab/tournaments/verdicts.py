"""What a tournament's results show, in a few sentences that claim no more."""

from typing import Any

from chicago_lab.statistics.intervals import rate_bounds
from chicago_lab.statistics.measures import POINTS, WIN_RATE, measure_of, merit
from chicago_lab.tournaments.summary import count, listed

Row = dict[str, Any]

LUCK = "The dice game is pure luck: no agent plays it better than another."


def has_challenger(results: Row) -> bool:
    """Whether the first entrant met several rivals, who never met each other."""
    return results["format"] == "challenger" and len(results["standings"]) > 2


def first_entrant(results: Row) -> Row:
    """The row of the trained policy, or of a tournament's first agent."""
    return next(row for row in results["standings"] if row["entrant"] == 0)


def top_two(results: Row) -> tuple[Row, Row]:
    """The two best entrants; or a challenger, and the rival that did best against it."""
    rows = results["standings"]
    if has_challenger(results):
        return first_entrant(results), next(row for row in rows if row["entrant"])
    return rows[0], rows[1]


def _meeting(results: Row, one: Row, other: Row) -> Row | None:
    place = results["head_to_head"]["agents"].index
    return results["head_to_head"]["matrix"][place(one["agent"])][place(other["agent"])]


def _finding(results: Row, one: Row, other: Row) -> int:
    """1 if `one` is shown to be better head to head, -1 if `other` is, and otherwise 0."""
    if (cell := _meeting(results, one, other)) is None:
        return 0
    measure = measure_of(cell)
    (low, high), even = measure.bounds(cell), measure.even(2)
    return (low > even) - (high < even)


def verdict(results: Row) -> str:
    if results["forfeited"] and (decided := _decided_by_forfeits(results)):
        return " ".join([decided, *_help_given(results)])
    if results["game"] == "dice":
        sentences = [_luck(results)]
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
    finding = "better than" if low > even else "worse than" if high < even else None
    finding = f"it is {finding}" if finding else "it is not shown to differ from"
    # Nobody wins a truncated game, which leaves less than a fair share for equal agents.
    so = "" if results["truncated"] else f", so {finding} {second['agent']}"
    phrase = measure.phrase(figure, with_interval=True)
    return [f"With the luck taken out, {first['agent']} {phrase}{so}."]


def adjusted_row(row: Row) -> Row:
    """A row's figure without luck, under the keys of the row's own measure."""
    measure = measure_of(row)
    return measure.fields(measure.value(row["adjusted"]), *row["adjusted"]["ci95"])


def _pair(results: Row) -> str:
    first, second = top_two(results)
    if _finding(results, first, second) > 0:
        return f"{first['agent']} is better than {second['agent']} (95% level)."
    tied = "They tied. " if merit(first) == merit(second) else ""
    return f"{tied}These games do not show that either is better (95% level)."


def _field(results: Row) -> str:
    first, second = top_two(results)
    title = measure_of(first).title
    level = [row["agent"] for row in results["standings"] if merit(row) == merit(first)]
    one, other = first["agent"], second["agent"]
    if len(level) > 1:
        opening = f"{listed(level)} tied for the highest {title}."
    else:
        opening = f"{one} has the highest {title}, and {other} the next."
    either = f"either of {one} and {other}" if len(level) > 2 else "either"
    finding = {
        1: f"{one} is better than {other}",
        0: f"these games do not show that {either} is better",
        -1: f"{other} is better than {one}",
    }[_finding(results, first, second)]
    return f"{opening} Head to head, {finding} (95% level)."


def _challenge(results: Row) -> str:
    challenger = first_entrant(results)
    rivals = [row for row in results["standings"] if row is not challenger]
    clauses = [
        f"{words} {listed(names)}"
        for sign, words in ((1, "better than"), (-1, "worse than"), (0, "not shown to differ from"))
        if (names := [r["agent"] for r in rivals if _finding(results, challenger, r) == sign])
    ]
    return (
        f"{challenger['agent']} is {'; and '.join(clauses)} (each at the 95% level). "
        "The rivals did not meet each other."
    )


def sequential_lead(results: Row) -> tuple[Row, Row, list[float]]:
    """The entrant that is ahead, the other, and the lead in win rate with the test's interval."""
    test = results["sequential"]
    first, second = sorted(results["standings"], key=lambda row: row["entrant"])
    lead, (low, high) = test["lead"], test["ci95"]
    return (
        (first, second, [lead, low, high]) if lead >= 0 else (second, first, [-lead, -high, -low])
    )


def _sequential(results: Row) -> str:
    test, (ahead, behind, figures) = results["sequential"], sequential_lead(results)
    better = f"{ahead['agent']} is better than {behind['agent']} (alpha {test['alpha']:g})"
    if results["game"] == "dice":
        better = f"it named {ahead['agent']}, which is a false alarm (alpha {test['alpha']:g})"
    finding = {
        "equal": f"they are within {100 * test['margin']:g} points (beta {test['beta']:g})",
        "undecided": "still undecided, so allow more games",
    }.get(test["verdict"], better)
    lead, low, high = (f"{100 * figure:+z.1f}" for figure in figures)
    return (
        f"Sequential test: {finding}. The lead of {ahead['agent']} is {lead} points of win rate; "
        f"allowing for the early stop, its 95% interval is {low} to {high}."
    )


def _luck(results: Row) -> str:
    return f"{LUCK} {_sequential(results)}" if results["sequential"] else LUCK


def _won_in_play(results: Row) -> tuple[int, int] | None:
    """Between two entrants, each one's wins less the other's forfeits."""
    first, second = top_two(results)
    if len(results["standings"]) > 2 or measure_of(first) is POINTS:
        return None
    return first["wins"] - second["forfeits"], second["wins"] - first["forfeits"]


def _in_play_sentence(results: Row, wins: tuple[int, int]) -> str:
    if not sum(wins):
        return "No game was won in play."
    one, other = (row["agent"] for row in top_two(results))
    won = count(sum(wins), "game")
    return f"Of the {won} won in play, {one} won {wins[0]:,} and {other} {wins[1]:,}."


def _decided_by_forfeits(results: Row) -> str | None:
    """The whole verdict, where the winner would be none without its rival's forfeits."""
    (first, second), wins = top_two(results), _won_in_play(results)
    test = results["sequential"]
    named = test["better"] if test else _finding(results, first, second) > 0
    if wins is None or not named or not second["forfeits"]:
        return None
    share = wins[0] / max(sum(wins), 1)
    low, _ = rate_bounds(share, wins[0] * (1 - share), sum(wins), games_per_deal=1)
    if low > first["games"] / (first["games"] + second["games"]) and results["game"] != "dice":
        return None
    return (
        f"Forfeits decided this result: {first['agent']} is ahead because {second['agent']} "
        f"forfeited {second['forfeits']:,} of the {count(results['games'], 'game')}. "
        + _in_play_sentence(results, wins)
    )


def _forfeits(results: Row) -> list[str]:
    if not results["forfeited"]:
        return []
    opening = f"Forfeits decided {results['forfeited']:,} of the {count(results['games'], 'game')}"
    if wins := _won_in_play(results):
        return [f"{opening}.", _in_play_sentence(results, wins)]
    leader = results["standings"][0]
    # At the most, each forfeit cost its entrant a win and gave the leader one.
    within_reach = measure_of(leader) is POINTS or any(
        WIN_RATE.value(row) + row["forfeits"] / row["games"]
        >= (leader["wins"] - results["forfeited"] + leader["forfeits"]) / leader["games"]
        for row in results["standings"][1:]
    )
    if within_reach:
        return [f"{opening}, and may have decided who came first."]
    return [f"{opening}, and count in every figure here."]

"""A tally as the plain data of `results.json` and `times.json`."""

from pathlib import Path
from typing import Any

import numpy as np

from chicago_agents.registry.paths import relocate
from chicago_env.cards.state import SOURCES
from chicago_lab.statistics.intervals import points_bounds, rate_bounds
from chicago_lab.statistics.measures import POINTS, merit
from chicago_lab.statistics.ratings import bradley_terry
from chicago_lab.storage import layout
from chicago_lab.tournaments.luck import UNIT, adjusted_figure, losses_figure
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.returns import ends_in_ties
from chicago_lab.tournaments.stopping import Stopping
from chicago_lab.tournaments.tally import Tally


def _rounded(values: Any, digits: int = 8) -> Any:
    """Without the last bits, in which machines may differ."""
    return (np.round(values, digits) + 0.0).tolist()


def _win_rate(plan: Plan, deals: int, wins: int, squares: int, games: int, seats: int) -> dict:
    """For an entrant with so many `games` and `seats` in each deal."""
    share = wins / (deals * games)
    if plan.settings.duplicate:
        spread = (squares * deals - wins**2) / deals / games**2
        bounds = rate_bounds(share, spread, deals, games)
    else:
        bounds = rate_bounds(share, wins * (1 - share), deals * games, 1)
    rate = wins / (deals * seats)
    low, high = _rounded(np.array(bounds) * games / seats)
    interval = [min(low, rate), max(high, rate)]
    return {"games": deals * seats, "wins": wins, "win_rate": rate, "ci95": interval}


def _points(plan: Plan, deals: int, total: float, squares: float, games: int, terms: int) -> dict:
    """The mean of so many `terms` in each deal, from the sum and the squares of the deals' sums."""
    assert plan.stakes is not None
    mean, spread = float(total / (deals * terms)), (squares - total**2 / deals) / terms**2
    low, high = _rounded(points_bounds(mean, spread, deals, games, plan.stakes))
    return POINTS.fields(mean, min(low, mean), max(high, mean))


def _without_winner(plan: Plan, count: Any) -> dict[str, int]:
    if ends_in_ties(vars(plan.rules)):
        return {"truncated": 0, "tied": int(count)}
    return {"truncated": int(count)} | ({"tied": 0} if plan.stakes else {})


def _variance_removed(plan: Plan, tally: Tally, entrant: int) -> float | None:
    """By how much an entrant's wins in a deal vary less than they would on separate deals."""
    deals, orders = tally.deals, plan.schedule.orders
    wins = tally["lineup_wins"][:, entrant]
    shares = wins / (deals * orders)
    separate = orders * float((shares * (1 - shares)).sum())
    if not plan.settings.duplicate or deals < 2 or separate == 0:
        return None
    squares = int(tally["win_squares"][entrant]) * deals - int(wins.sum()) ** 2
    return _rounded(1 - squares / (deals * (deals - 1)) / separate, 4)


def _standing(plan: Plan, tally: Tally, entrant: int) -> dict[str, Any]:
    schedule, deals = plan.schedule, tally.deals
    games, seats = int(schedule.games_a_deal[entrant]), int(schedule.seats_a_deal[entrant])
    wins, squares = int(tally["lineup_wins"][:, entrant].sum()), int(tally["win_squares"][entrant])
    row = {"agent": plan.labels[entrant]} | _win_rate(plan, deals, wins, squares, games, seats)
    if plan.stakes:
        sums = tally["lineup_returns"][:, entrant].sum(), tally["return_squares"][entrant]
        row |= _points(plan, deals, *sums, games, seats * (plan.players - 1))
    return row | {
        "entrant": entrant,
        **_without_winner(plan, tally["lineup_truncated"] @ schedule.copies[:, entrant]),
        "forfeits": int(tally["forfeits"][entrant]),
        "variance_removed": _variance_removed(plan, tally, entrant),
        **_help_given(plan, tally, entrant),
        **_adjusted_standing(plan, tally, entrant),
    }


def _help_given(plan: Plan, tally: Tally, entrant: int) -> dict[str, int]:
    lenient = plan.settings.retries or plan.fallback
    return {name: int(tally[name][entrant]) for name in ("retries", "fallbacks") if lenient}


def _adjusted(plan: Plan, deals: int, total: Any, squares: Any, games: int, seats: int) -> dict:
    return adjusted_figure(total * UNIT, squares * UNIT**2, deals, games, seats, plan.stakes)


def _adjusted_standing(plan: Plan, tally: Tally, entrant: int) -> dict[str, Any]:
    if not plan.settings.adjust_luck:
        return {}
    schedule = plan.schedule
    sums = tally["lineup_adjusted"][:, entrant].sum(), tally["adjusted_squares"][entrant]
    sizes = int(schedule.games_a_deal[entrant]), int(schedule.seats_a_deal[entrant])
    adjusted = _adjusted(plan, tally.deals, *sums, *sizes)
    if games := plan.measured.count(entrant) * schedule.orders * tally.deals:
        losses = tally["losses"][entrant] * UNIT
        adjusted["loss"] = losses_figure(losses, games, plan.rules)
    return {"adjusted": adjusted}


def _in_lineup(plan: Plan, tally: Tally, index: int, entrant: int) -> dict[str, Any]:
    at, deals, games = (index, entrant), tally.deals, plan.schedule.orders
    seats = games * int(plan.schedule.copies[at])
    wins, squares = int(tally["lineup_wins"][at]), int(tally["lineup_squares"][at])
    row = {"agent": plan.labels[entrant]} | _win_rate(plan, deals, wins, squares, games, seats)
    if plan.stakes:
        sums = tally["lineup_returns"][at], tally["lineup_return_squares"][at]
        row |= _points(plan, deals, *sums, games, seats * (plan.players - 1))
    # A checkpoint of an earlier release has not counted them all.
    if 0 < tally["forfeits"].sum() == tally["wins_by_forfeit"].sum():
        row["wins_by_forfeit"] = int(tally["wins_by_forfeit"][at])
    if plan.settings.adjust_luck:
        sums = tally["lineup_adjusted"][at], tally["lineup_adjusted_squares"][at]
        row["adjusted"] = _adjusted(plan, deals, *sums, games, seats)
    return row


def _lineup(plan: Plan, tally: Tally, index: int) -> dict[str, Any]:
    lineup = plan.schedule.lineups[index]
    return {
        "agents": [plan.labels[entrant] for entrant in lineup],
        "games": tally.deals * plan.schedule.orders,
        **_without_winner(plan, tally["lineup_truncated"][index]),
        "standings": [_in_lineup(plan, tally, index, one) for one in dict.fromkeys(lineup)],
    }


def _meeting(plan: Plan, tally: Tally, one: int, other: int) -> dict[str, Any] | None:
    share, schedule = _share(plan, tally, one, other), plan.schedule
    pairs = schedule.orders * schedule.copies[:, one] * schedule.copies[:, other]
    if not plan.stakes or one == other or not pairs.any():
        return share
    sums = tally["leads"][one, other], tally["lead_squares"][one, other]
    games = schedule.orders * int(np.count_nonzero(pairs))
    lead = _points(plan, tally.deals, *sums, games, int(pairs.sum()))
    return (share or {"share": None, "ci95": None}) | lead


def _share(plan: Plan, tally: Tally, one: int, other: int) -> dict[str, Any] | None:
    """Seat against seat: of the games that either won, the share that `one` did."""
    won, lost = int(tally["beat"][one, other]), int(tally["beat"][other, one])
    if won + lost == 0:
        return None
    schedule, deals = plan.schedule, int(tally["deals_decided"][one, other])
    a, b = one * schedule.entrants + other, other * schedule.entrants + one
    (aa, ab), (_, bb) = tally["beat_products"][np.ix_([a, b], [a, b])].tolist()
    # The spread of a ratio, with each deal weighted by how many of these games it had.
    total = won + lost
    spread = (lost**2 * aa - 2 * won * lost * ab + won**2 * bb) * deals**2 / total**4
    weight = int((schedule.copies[:, one] * schedule.copies[:, other]).max())
    bounds = rate_bounds(won / total, spread, deals, max(1.0, total / deals / weight))
    return {"share": _rounded(won / total), "ci95": _rounded(bounds)}


def _ratings(plan: Plan, tally: Tally) -> list[dict[str, Any]]:
    copies, anchor = plan.schedule.copies, plan.settings.anchor
    met = (copies.T @ copies > 0) & ~np.eye(len(plan.labels), dtype=bool)
    ratings, halves = bradley_terry(
        tally["beat"],
        tally["beat_products"],
        tally.deals,
        met,
        None if anchor is None else plan.labels.index(anchor),
    )
    rows = [
        {"agent": label, "elo": _rounded(elo, 2), "ci95": _rounded([elo - half, elo + half], 2)}
        for label, elo, half in zip(plan.labels, ratings, halves, strict=True)
    ]
    return sorted(rows, key=lambda row: -row["elo"])


def _why(plan: Plan, tally: Tally, entrant: int) -> dict[str, Any]:
    seats = tally.deals * int(plan.schedule.seats_a_deal[entrant])
    why = {"agent": plan.labels[entrant], "mean_score": _rounded(tally["score"][entrant] / seats)}
    if not plan.cards:
        return why
    calls, lost = int(tally["calls"][entrant]), int(tally["calls_lost"][entrant])
    points = dict(zip(SOURCES, tally["points"][entrant], strict=True))
    if getattr(plan.rules, "four_of_a_kind", "points") != "points":
        points["resets"] = tally["score"][entrant] - sum(points.values())  # nothing else moves it
    return why | {
        "mean_points": {source: _rounded(total / seats) for source, total in points.items()},
        "calls": calls,
        "calls_made": calls - lost,
        "calls_lost": lost,
        "mean_cards_drawn": _rounded(tally["cards_drawn"][entrant] / seats),
        "moves": int(tally["moves"][entrant]),
    }


def _placeless(name: str) -> str:
    """With files by their own names, so that a folder that has moved gives the same results."""
    return relocate(name, Path.cwd(), lambda path: Path(path.name), must_exist=True)


def results_of(plan: Plan, tally: Tally) -> dict[str, Any]:
    settings, schedule, described = plan.settings, plan.schedule, plan.describe()
    standings = [_standing(plan, tally, entrant) for entrant in range(schedule.entrants)]
    standings.sort(key=merit, reverse=True)
    order = [row["entrant"] for row in standings]
    games = tally.deals * schedule.slots
    test = settings.sequential and Stopping(schedule, settings.sequential)
    return {
        "version": layout.VERSION,
        "standings": standings,
        **{key: described[key] for key in ("game", "players", "rules", "seed", "format")},
        "duplicate": settings.duplicate,
        "games": games,
        "deals": tally.deals * len(schedule.lineups) if settings.duplicate else games,
        **_without_winner(plan, tally["lineup_truncated"].sum()),
        "forfeited": int(tally["forfeits"].sum()),
        **({"fallback": _placeless(plan.fallback.name)} if plan.fallback else {}),
        "mean_rounds": _rounded(tally["rounds"] / games),
        "sequential": test.describe(tally, plan.labels) if test else None,
        "anchor": settings.anchor,
        "ratings": _ratings(plan, tally),
        "head_to_head": {
            "agents": [plan.labels[entrant] for entrant in order],
            "matrix": [[_meeting(plan, tally, one, other) for other in order] for one in order],
        },
        "lineups": [_lineup(plan, tally, index) for index in range(len(schedule.lineups))],
        "why": [_why(plan, tally, entrant) for entrant in order],
    }


def seconds_per_move(plan: Plan, tally: Tally) -> dict[str, float | None]:
    """By label. Forced moves count, as do a plug-in's and a compiled part's shares of a mix."""
    times, moves = tally.times, tally["moves"]
    seconds = times["plugin_seconds"] / np.maximum(moves, 1)
    seconds += times["sampled_seconds"] / np.maximum(times["sampled_moves"], 1)
    return {label: float(each) or None for label, each in zip(plan.labels, seconds, strict=True)}

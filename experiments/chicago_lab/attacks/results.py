"""What the games of an attack add up to."""

import json
from typing import Any

import numpy as np

from chicago_agents.base.agent import DECISIONS
from chicago_env.cards.rules import Rules, stored_fields
from chicago_lab.attacks.games import Attack
from chicago_lab.statistics.intervals import Stakes, mean_interval, points_interval, rate_interval
from chicago_lab.statistics.measures import POINTS, WIN_RATE
from chicago_lab.storage import layout
from chicago_lab.tournaments.returns import stakes_of

KIND, SEARCHED = "attack", "searched"
# The least and the most of the exact exploitability that this attack finds on `tiny` and `mini`,
# from `benchmarks/attack.py`. Measure it again after any change to the search.
SHARE_ON_SMALL_GAMES = (0.96, 1.0)
_COSTLIEST = 5
_STAKES_OF_A_RACE = Stakes(award=0.25, most=np.inf)  # in the chance of winning

Row = dict[str, Any]


def _mean(values: Any) -> Row:
    mean, *bounds = (round(float(x), 8) for x in np.array(mean_interval(values), float))
    return {"mean": mean, "ci95": bounds}


def _gains(games: list[Row], price: str = "gain", keep: Any = None) -> np.ndarray:
    """Each game's sum over the changes that `keep` lets through."""
    return np.array([sum(one[price] for one in filter(keep, game["changes"])) for game in games])


def _adjusted(games: list[Row], price: str, rules: Rules) -> Row:
    """A few large prices make much of the sum, so the interval allows for an unseen one."""
    stakes = stakes_of(vars(rules))
    estimates = [game["baseline"] for game in games] + _gains(games, price)
    found = points_interval(estimates, 2, stakes or _STAKES_OF_A_RACE)
    mean, *bounds = (
        np.array(found).clip(*((-np.inf, np.inf) if stakes else (0, 1))).round(8).tolist()
    )
    return {(POINTS if stakes else WIN_RATE).key: mean, "ci95": bounds}


def _standing(games: list[Row], rules: Rules) -> Row:
    won = [game["won"] for game in games]
    row = {"agent": "best_response", "reply": SEARCHED, "games": len(games), "wins": sum(won)}
    row |= WIN_RATE.fields(*rate_interval(won, games_per_deal=1))
    if stakes := stakes_of(vars(rules)):
        row |= POINTS.fields(*points_interval([game["outcome"] for game in games], 1, stakes))
    return row | {"adjusted": _adjusted(games, "gain", rules)}


def _score_bands(rules: Rules) -> list[tuple[int | None, int | None]]:
    """Cut where the rules change what a seat may do, and half way to the target."""
    marks = {rules.chicago_minimum, rules.target // 2, rules.no_draw_from}
    cuts = [] if rules.rounds else sorted(mark for mark in marks if mark and mark < rules.target)
    return list(zip([None, *cuts], [*cuts, None], strict=True))


def _leaks(games: list[Row], decisions: tuple[str, ...], low: int | None, high: int | None) -> Row:
    def gain_in(kinds: tuple[str, ...]) -> Row:
        def keep(change: Row) -> bool:
            within = (low is None or change["score"] >= low) and (
                high is None or change["score"] < high
            )
            return within and change["decision"] in kinds

        return _mean(_gains(games, keep=keep))

    by_decision = {decision: gain_in((decision,)) for decision in decisions}
    return {"from": low, "below": high} | by_decision | {"all": gain_in(DECISIONS)}


def _costliest(games: list[Row]) -> list[Row]:
    changes = [
        {"game": number, "seat": game["seat"]} | change
        for number, game in enumerate(games)
        for change in game["changes"]
        if change["gain"] > 0
    ]
    return sorted(changes, key=lambda change: -change["gain"])[:_COSTLIEST]


def _beliefs(games: list[Row]) -> Row:
    sizes = [size for game in games for size in game["effective_sizes"]]
    low, median = np.quantile(sizes, [0.1, 0.5]).round().tolist() if sizes else (None, None)
    return {
        "searches": len(sizes),
        "median_effective_size": median,
        "tenth_percentile_effective_size": low,
        "unexplained": round(sum(game["unexplained"] for game in games) / max(len(sizes), 1), 8),
    }


def results_of(attack: Attack, name: str, games: list[Row], only_sampled: bool) -> Row:
    rules, decisions = attack.rules, attack.agent.decisions
    standing = _standing(games, rules)
    return {
        "version": layout.VERSION,
        "kind": KIND,
        "agent": name,
        "players": attack.players,
        "rules": json.loads(json.dumps(stored_fields(rules))),
        "seed": attack.seed,
        "samples": attack.agent.samples_for(rules),
        "decisions": list(decisions),
        "lower_bound": True,
        "share_on_small_games": list(SHARE_ON_SMALL_GAMES),
        "only_sampled": only_sampled,
        "standings": [standing],
        "best_response": standing,
        "on_real_cards": _adjusted(games, "gain_on_real_cards", rules),
        "leaks": _leaks(games, decisions, None, None),
        "leaks_by_score": [_leaks(games, decisions, *band) for band in _score_bands(rules)],
        "changes_per_game": sum(len(game["changes"]) for game in games) / len(games),
        "beliefs": _beliefs(games),
        "costliest": _costliest(games),
    }

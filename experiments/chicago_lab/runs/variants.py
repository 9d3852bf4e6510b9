"""A sweep's results: each variant against each rival, and the leads between like variants."""

import itertools
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from chicago_lab.configs.schema import Config
from chicago_lab.statistics.intervals import (
    Estimate,
    Stakes,
    mean_interval,
    paired_difference,
    points_interval,
    rate_interval,
)
from chicago_lab.statistics.measures import (
    POINTS,
    WIN_RATE,
    Measure,
    estimates,
    measure_of,
    measures_in,
    merit,
)
from chicago_lab.statistics.seeds import on_shared_deals
from chicago_lab.storage import layout
from chicago_lab.storage.results import read_results
from chicago_lab.tournaments.games_csv import read_deals
from chicago_lab.tournaments.returns import stakes_of
from chicago_lab.tournaments.verdicts import first_entrant

Row = dict[str, Any]

# Beyond this many like variants, each is compared only with the first.
_MOST_FOR_ALL_PAIRS = 8
_CONDITIONS = ("game", "players", "rules", "format", "duplicate")


class Variant:
    """One variant's finished runs, by seed. It is judged by their first entrant."""

    def __init__(self, name: str, config: Config, folders: dict[int, Path]) -> None:
        self.name, self.folders = name, folders
        self.results = [read_results(folder) for folder in folders.values()]
        self.rows = [first_entrant(results) for results in self.results]
        self.conditions = {key: self.results[0][key] for key in _CONDITIONS}
        self.conditions["deal_seeds"] = list(dict.fromkeys(one["seed"] for one in self.results))
        self.stakes = stakes_of(self.conditions["rules"])
        rivals = config.tournament.agents[config.train is None :]
        self.likeness = json.dumps([self.conditions, [rival.model_dump() for rival in rivals]])
        self.by_deal: dict[Measure, np.ndarray] = {}  # against all rivals, once `standing` has run

    def standing(self, top: Path) -> Row:
        deals = [read_deals(folder) for folder in self.folders.values()]
        schedule, measures = deals[0].schedule, measures_in(self.rows[0])

        def measured(lineups: list[int]) -> tuple[Row, dict[Measure, np.ndarray]]:
            seats = schedule.orders * int(schedule.copies[lineups, 0].sum())
            wins = [one.totals[WIN_RATE][:, lineups, 0] for one in deals]
            row = {"games": seats * sum(map(len, wins)), "wins": int(sum(map(np.sum, wins)))}
            tables = {}
            for measure in measures:
                sums = [one.totals[measure][:, lineups, 0].sum(axis=1) for one in deals]
                tables[measure] = self._table(sums) / seats
                # Whole sums first, so that equal results tie exactly.
                mean = float(np.mean([own.sum() / (seats * len(own)) for own in sums]))
                games = schedule.orders * len(lineups)
                row |= self._estimate(measure, mean, tables[measure], games)
            return row, tables

        against = self._lineups_by_rivals()
        overall, self.by_deal = measured(sorted(itertools.chain(*against.values())))
        if len(self.rows) == 1:
            overall |= estimates(self.rows[0])
        rivals = [
            {"rival": rival} | (overall if len(against) == 1 else measured(lineups)[0])
            for rival, lineups in against.items()
        ]
        return (
            {"agent": self.name}
            | overall
            | {"entrant": self.rows[0]["agent"], "rivals": rivals}
            | self.conditions
            | self._mishaps()
            | {"runs": self._runs(top)}
        )

    def _lineups_by_rivals(self) -> dict[str, list[int]]:
        """A table that it shared with several rivals is named for them all."""
        own, found = self.rows[0]["agent"], defaultdict(list)
        for index, lineup in enumerate(self.results[0]["lineups"]):
            if own in (agents := dict.fromkeys(lineup["agents"])):
                found[" + ".join(agent for agent in agents if agent != own)].append(index)
        return found

    def _table(self, by_seed: list[np.ndarray]) -> np.ndarray:
        """By seed and deal. Where nothing is trained, another seed only brings more deals."""
        shared = min(map(len, by_seed))  # a sequential test ends each run at a deal of its own
        table = np.array([own[:shared] for own in by_seed])
        return table.T.reshape(1, -1) if len(self.conditions["deal_seeds"]) > 1 else table

    def _estimate(self, measure: Measure, mean: float, table: np.ndarray, games: int) -> Row:
        if self.stakes and measure is POINTS:
            over_deals = points_interval(table.mean(axis=0), games, self.stakes)
            limits = -self.stakes.most, self.stakes.most
        else:
            over_deals, limits = rate_interval(table.mean(axis=0), games), (0.0, 1.0)
        _, low, high = _rounded(on_shared_deals(table, over_deals, limits))
        return measure.fields(mean, min(low, mean), max(high, mean))

    def _mishaps(self) -> Row:
        keys = [key for key in ("truncated", "tied", "forfeits") if key in self.rows[0]]
        totals = {key: sum(row[key] for row in self.rows) for key in keys}
        forfeited = sum(results["forfeited"] for results in self.results)
        return totals | {
            "rival_forfeits": forfeited - totals["forfeits"],
            "sequential": bool(self.results[0]["sequential"]),
        }

    def _runs(self, top: Path) -> list[Row]:
        return [
            {"seed": seed, "folder": folder.relative_to(top).as_posix()} | estimates(row)
            for (seed, folder), row in zip(self.folders.items(), self.rows, strict=True)
        ]


def _rounded(estimate: Estimate) -> list[float]:
    """Without the last bits, in which machines may differ."""
    return (np.round(np.array(estimate, float), 8) + 0.0).tolist()


def sweep_results(variants: list[Variant], top: Path) -> Row:
    groups: dict[str, list[Variant]] = defaultdict(list)
    for variant in variants:
        groups[variant.likeness].append(variant)
    numbers = {likeness: number for number, likeness in enumerate(groups)}
    standings = [one.standing(top) | {"group": numbers[one.likeness]} for one in variants]
    seeds = list(variants[0].folders)
    return {
        "version": layout.SWEEP_VERSION,
        "kind": "sweep",
        "seeds": seeds,
        "intervals_span": "seeds and deals" if len(seeds) > 1 else "deals",
        "standings": sorted(standings, key=lambda row: (measure_of(row).key, -merit(row))),
        "differences": [_lead(*pair) for group in groups.values() for pair in _pairs(group)],
    }


def _pairs(group: list[Variant]) -> list[tuple[Variant, Variant]]:
    if len(group) > _MOST_FOR_ALL_PAIRS:
        return [(group[0], other) for other in group[1:]]
    return list(itertools.combinations(group, 2))


def _lead(*pair: Variant) -> Row:
    ranking = measure_of(pair[0].rows[0])
    shared = min(one.by_deal[ranking].shape[1] for one in pair)
    first, second = sorted(pair, key=lambda one: -one.by_deal[ranking][:, :shared].mean())
    row: Row = {"first": first.name, "second": second.name, "deals": shared}
    for measure in first.by_deal:
        ahead, behind = (one.by_deal[measure][:, :shared] for one in (first, second))
        if first.stakes and measure is POINTS:
            prefix, most = "points_", 2 * first.stakes.most
            stakes = Stakes(first.stakes.award, most)
            over_deals = points_interval((ahead - behind).mean(axis=0), 2, stakes)
        else:
            prefix, most = "", 1.0
            over_deals = paired_difference(ahead.mean(axis=0), behind.mean(axis=0))
        by_seed = (ahead - behind).T.reshape(-1, len(first.folders)).mean(axis=0)
        lead, low, high = mean_interval(by_seed)
        over_seeds = None if low is None or high is None else [max(low, -most), min(high, most)]
        figures = {
            "difference": lead,
            "ci95": _rounded(on_shared_deals(ahead - behind, over_deals, (-most, most)))[1:],
            "ci95_deals": list(over_deals[1:]),
            "ci95_seeds": over_seeds,
        }
        row |= {prefix + key: figure for key, figure in figures.items()}
    return row

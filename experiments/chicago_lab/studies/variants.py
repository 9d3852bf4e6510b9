"""A variant's runs, and what they add up to against each rival."""

import itertools
import json
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from chicago_lab.statistics.intervals import Stakes, points_bounds, rate_bounds, rounded
from chicago_lab.statistics.measures import POINTS, WIN_RATE, Measure, measure_of, measures_in
from chicago_lab.statistics.seeds import Sample, across_seeds, spread_of
from chicago_lab.studies.runs import AgentNames, Run
from chicago_lab.tournaments.findings import equal_result, first_entrant, first_estimates
from chicago_lab.tournaments.returns import stakes_of

Row = dict[str, Any]

_CONDITIONS = ("game", "players", "rules", "format", "duplicate")


class Variant:
    """Finished runs whose configs differ only in the seed."""

    def __init__(self, runs: list[Run], names: AgentNames) -> None:
        self.runs, self.rows = runs, [first_entrant(run.results) for run in runs]
        self.settings, self.entrants = runs[0].settings(names), runs[0].entrants(names)
        self.is_trained, self.measure = runs[0].config.train is not None, measure_of(self.rows[0])
        self.conditions = {key: runs[0].results[key] for key in _CONDITIONS}
        self.conditions["deal_seeds"] = list(dict.fromkeys(run.results["seed"] for run in runs))
        self.stakes: Stakes | None = stakes_of(self.conditions["rules"])
        self.likeness = json.dumps([self.conditions, self.entrants[1:]])
        self._deals = [run.deals for run in runs]
        against = self._lineups_by_rivals()
        overall, self.samples = self._measured(sorted(itertools.chain(*against.values())))
        if len(runs) == 1:
            overall |= first_estimates(runs[0].results)
        self._figures = overall | {"entrant": self.entrants[0]}
        self._figures["rivals"] = [
            {"rival": rival} | (overall if len(against) == 1 else self._measured(lineups)[0])
            for rival, lineups in against.items()
        ]
        self._by_rival = {rival: self._by_run(lineups) for rival, lineups in against.items()}

    @property
    def equal_result(self) -> float:
        return equal_result(self._figures | self._mishaps(), self.conditions["players"])

    def standing(self, top: Path) -> Row:
        """Its row of the results that lie in the folder `top`."""
        runs = [
            {"seed": run.seed, "folder": _way_to(run.folder, top)}
            | first_estimates(run.results)
            | {"deal_seed": run.results["seed"]}
            | {"rivals": [{"rival": rival} | rows[index] for rival, rows in self._by_rival.items()]}
            for index, run in enumerate(self.runs)
        ]
        described = self.conditions | {"trained": self.is_trained} | self._mishaps()
        return self._figures | described | {"runs": runs}

    def _lineups_by_rivals(self) -> dict[str, list[int]]:
        """A table that it shared with several rivals is named for them all."""
        found = defaultdict(list)
        for index, lineup in enumerate(self._deals[0].schedule.lineups):
            if 0 in lineup:
                found[" + ".join(self.entrants[n] for n in sorted({*lineup} - {0}))].append(index)
        return found

    def _sums(self, measure: Measure, lineups: list[int]) -> tuple[list[np.ndarray], int]:
        """By run and deal, the sum over its seats in these line-ups; and how many those are."""
        schedule = self._deals[0].schedule
        sums = [one.totals[measure][:, lineups, 0].sum(axis=1) for one in self._deals]
        return sums, schedule.orders * int(schedule.copies[lineups, 0].sum())

    def _by_run(self, lineups: list[int]) -> list[Row]:
        """Each run's own figures in these line-ups."""
        wins, seats = self._sums(WIN_RATE, lineups)
        rows: list[Row] = [{"games": seats * len(own), "wins": int(own.sum())} for own in wins]
        for measure in measures_in(self.rows[0]):
            for row, own in zip(rows, self._sums(measure, lineups)[0], strict=True):
                row[measure.key] = float(own.sum() / row["games"])
        return rows

    def _measured(self, lineups: list[int]) -> tuple[Row, dict[Measure, list[Sample]]]:
        wins, seats = self._sums(WIN_RATE, lineups)
        row = {"games": seats * sum(map(len, wins)), "wins": int(sum(map(np.sum, wins)))}
        games, samples = self._deals[0].schedule.orders * len(lineups), {}
        for measure in measures_in(self.rows[0]):
            sums, _ = self._sums(measure, lineups)
            samples[measure] = [
                Sample(run.seed if self.is_trained else None, run.results["seed"], own / seats)
                for run, own in zip(self.runs, sums, strict=True)
            ]
            # Whole sums first, so that equal results tie exactly.
            mean = float(np.mean([own.sum() / (seats * len(own)) for own in sums]))
            low, high = self._bounds(measure, samples[measure], games)
            row |= measure.fields(mean, min(low, mean), max(high, mean))
        return row, samples

    def _bounds(self, measure: Measure, samples: list[Sample], games: int) -> list[float]:
        spread, limits = spread_of([(1, samples)]), (0.0, 1.0)
        sizes = spread.value, spread.squares, spread.deals, games
        over_deals: Any = rate_bounds(*sizes) if measure is WIN_RATE else None
        if self.stakes and measure is POINTS:
            over_deals = points_bounds(*sizes, self.stakes)
            limits = -self.stakes.most, self.stakes.most
        elif self.runs[0].results["sequential"]:
            # Only the test's own bounds hold after its stop. Their mean errs on the wide side.
            over_deals = np.mean([first_estimates(run.results)["ci95"] for run in self.runs], 0)
        return rounded(across_seeds(spread, over_deals, limits)[1:])

    def _mishaps(self) -> Row:
        keys = ("truncated", "tied", "forfeits", "retries", "fallbacks")
        totals = {key: sum(row[key] for row in self.rows) for key in keys if key in self.rows[0]}
        forfeited = sum(run.results["forfeited"] for run in self.runs)
        return totals | {
            "rival_forfeits": forfeited - totals["forfeits"],
            "sequential": bool(self.runs[0].results["sequential"]),
        }


def _way_to(folder: Path, top: Path) -> str:
    folder, top = folder.resolve(), top.resolve()
    return Path(os.path.relpath(folder, top) if folder.drive == top.drive else folder).as_posix()

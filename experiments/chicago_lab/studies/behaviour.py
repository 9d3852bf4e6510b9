"""What each variant's policy does, as rates with intervals across its seeds."""

import dataclasses
import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from chicago_agents.base.agent import DECISIONS, Agent
from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.registry.resolve import resolve
from chicago_lab.statistics.intervals import Z95, rate_bounds
from chicago_lab.statistics.seeds import Sample, across_seeds, spread_of
from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json
from chicago_lab.studies.cases import ALL_CALLS, Cases
from chicago_lab.studies.runs import Run
from chicago_lab.studies.watching import has_memory, watch
from chicago_lab.tournaments.plan import Plan
from chicago_lab.workers import Workers

Row = dict[str, Any]

GAMES = 1000
FEWEST_CASES = 10
_FEWEST_GAMES = 20
_SECONDS_A_RUN = 20
_MOVES_A_ROUND = 9
_CHAMPION = "champion"
_UNPLAYABLE = (ValueError, OSError, PluginError)


@dataclasses.dataclass
class Behaviour:
    """Of one variant. `rows` has a row for each figure, panel and case."""

    rows: list[Row] = dataclasses.field(default_factory=list)
    call_rates: list[Sample] = dataclasses.field(default_factory=list)
    decisions: Sequence[str] = DECISIONS  # those that are not its partner's
    rival: str = ""
    games: int = 0
    seeds: int = 0  # of its training
    reference: str = ""
    left_out: str = ""  # why it was not watched

    def overall(self, figure: str) -> Row | None:
        key = figure, ALL_CALLS
        return next((row for row in self.rows if (row["figure"], row["panel"]) == key), None)


def _affordable_games(run: Run) -> int:
    """By the stored times, so that a folder always gives the same report."""
    closing = run.config.tournament
    if closing.forfeit or closing.time_limit or closing.retries or closing.fallback:
        raise ValueError("its tournament allowed for faults; give --games to watch it all the same")
    path = run.folder / layout.TIMES
    times = read_json(path, layout.VERSION)["seconds_per_move"] if path.is_file() else {}
    moves = _MOVES_A_ROUND * run.results["mean_rounds"] * run.results["players"]
    seconds = moves * max(filter(None, times.values()), default=0)
    if seconds * _FEWEST_GAMES > _SECONDS_A_RUN:
        raise ValueError(
            f"a game takes up to {seconds:.0f} s; give --games to watch it all the same"
        )
    return GAMES if seconds * GAMES <= _SECONDS_A_RUN else int(_SECONDS_A_RUN / seconds)


def _totals(found: Iterable[Cases], games: int) -> dict[tuple[str, str, int, str], np.ndarray]:
    """For each case: by game, how often it came up, and the sums of outcomes and estimates."""
    totals: dict[Any, np.ndarray] = defaultdict(lambda: np.zeros((3, games), np.float32))
    for one in found:
        cells = one.kinds.astype(int) * games + one.games
        sums = [
            np.bincount(cells, weights, len(one.names) * games).reshape(-1, games)
            for weights in (None, one.outcomes, one.estimates)
        ]
        for kind, name in enumerate(one.names):
            totals[one.figure, one.panel, kind, name] += [each[kind] for each in sums]
    return totals


def _samples(runs: Sequence[Run], totals: np.ndarray) -> list[Sample]:
    """A ratio of sums varies as the mean of these terms does, one for each game."""
    counts, outcomes = totals[:, 0], totals[:, 1]
    mean = outcomes.sum() / counts.sum()
    terms = mean + (outcomes - mean * counts) / counts.mean()
    trained = runs[0].config.train is not None
    return [
        Sample(run.seed if trained else None, run.seed, own)
        for run, own in zip(runs, terms, strict=True)
    ]


def _estimate(figure: str, samples: list[Sample], totals: np.ndarray) -> Row:
    spread, cases = spread_of([(1, samples)]), int(totals[:, 0].sum())
    error, games = math.sqrt(spread.squares) / spread.deals, int(np.count_nonzero(totals[:, 0]))
    mean = float(totals[:, 1].sum() / cases)
    if figure == "calibration-points":
        bounds, limits = (mean - Z95 * error, mean + Z95 * error), (-math.inf, math.inf)
    else:
        bounds, limits = rate_bounds(mean, (error * games) ** 2, games, cases / games), (0.0, 1.0)
    figures = across_seeds(spread._replace(value=mean), bounds, limits)
    row = {"cases": cases} | dict(zip(("rate", "low", "high"), figures, strict=True))
    return row | ({"estimate": totals[:, 2].sum() / cases} if "calibration" in figure else {})


class Watcher:
    """`variants` has each one's folders. With `in_depth` it also checks estimates, and compares
    moves with those of `against`: a variant or an agent, and by default the champion."""

    def __init__(
        self,
        variants: Mapping[str, Sequence[Path]],
        games: int | None = None,
        against: str | None = None,
        in_depth: bool = True,
        workers: int = 1,
    ) -> None:
        self._variants, self._games, self._in_depth = variants, games, in_depth
        self._against, self._workers = against, workers
        if against is not None and against not in variants:
            try:
                self._agent = resolve(against)
            except ValueError as error:
                known = "; ".join(list(variants)[:10])
                raise ValueError(f"{error}. --against also takes a variant: {known}") from None

    def behaviours(self, names: Sequence[str]) -> dict[str, Behaviour]:
        with Workers(self._workers, None, self) as pool:
            return dict(zip(names, pool.map(Watcher.behaviour, names), strict=True))

    def behaviour(self, name: str) -> Behaviour:
        # The runs have already warned of agents that play under other rules than their own.
        with warnings.catch_warnings(action="ignore"), borrowed_globals():
            try:
                return self._watched([Run(folder) for folder in self._variants[name]])
            except _UNPLAYABLE as error:
                return Behaviour(left_out=str(error).splitlines()[0].rstrip(".?"))

    def _reference(self, run: Run, plan: Plan) -> tuple[str, Agent | None]:
        """The first of the candidates that can be asked about this run's positions."""
        first_variant = list(self._variants)[: len(self._variants) > 1]
        for name in [self._against] if self._against else [_CHAMPION, *first_variant]:
            try:
                if folders := self._variants.get(name):
                    # Another seed, so that a variant's row shows how far its own seeds disagree.
                    seeds = [Run(folder) for folder in folders]
                    later = (one for one in seeds if one.seed > run.seed)
                    agent = next(later, seeds[0]).plan().agents[0]
                else:
                    agent = self._agent if self._against else resolve(name)
                for part in agent.parts():
                    part.check_game(plan.rules, plan.players)
            except _UNPLAYABLE:
                continue
            if not has_memory(agent):
                return name, agent
        return "", None

    def _watched(self, runs: list[Run]) -> Behaviour:
        games, by_run = self._games or min(map(_affordable_games, runs)), []
        train = runs[0].config.train
        found = Behaviour(games=games, seeds=len(runs) * bool(train))
        for run in runs:
            plan = run.plan()
            found.reference, other = self._reference(run, plan) if self._in_depth else ("", None)
            by_run.append(_totals(watch(plan, games, run.seed, self._in_depth, other), games))
        found.decisions = train.decisions if train else DECISIONS
        found.rival = runs[0].config.tournament.agents[not train].label or plan.labels[1]
        for key in dict.fromkeys(key for own in by_run for key in list(own)):
            figure, panel, place, case = key
            totals = np.array([own[key] for own in by_run], float)
            if totals[:, 0].sum() >= FEWEST_CASES:
                samples = _samples(runs, totals)
                row = {"figure": figure, "panel": panel, "place": place, "case": case}
                found.rows.append(row | _estimate(figure, samples, totals))
                if (figure, panel) == ("calls", ALL_CALLS):
                    found.call_rates = samples
        return found

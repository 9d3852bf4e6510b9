"""Several seeds and variants of one config, summed up across seeds and on shared deals."""

import itertools
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

from chicago_lab.configs.experiment import MANY_RUNS, Experiment
from chicago_lab.configs.schema import Config
from chicago_lab.runs.batch import make_runs
from chicago_lab.runs.selection import first_entrant
from chicago_lab.statistics.intervals import mean_interval, paired_difference
from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json, write_json
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.games_csv import read_deal_rates

# Beyond this many variants, each is compared only with the first.
_MOST_FOR_ALL_PAIRS = 8


def seeded_run(parent: Experiment, config: Config, seed: int) -> Experiment:
    """One run of many. Trained policies all close on the deals of the parent's seed."""
    tournament = config.tournament
    if tournament.seed is None and config.train is not None:
        tournament = tournament.model_copy(update={"seed": parent.config.seed})
    config = config.model_copy(update=MANY_RUNS | {"seed": seed, "tournament": tournament})
    return Experiment(parent.name, config, objects=parent.objects)


def result_of(folder: Path) -> dict[str, Any]:
    return first_entrant(read_json(folder / layout.RESULTS, layout.VERSION))


def run_sweep(experiment: Experiment, folder: Path, how: Execution) -> dict[str, Any]:
    seeds = experiment.seeds()
    places = {
        name: [folder / _folder_name(number, name) / f"seed-{seed}" for seed in seeds]
        for number, name in enumerate(experiment.variants, 1)
    }
    runs = {
        place: seeded_run(experiment, config, seed)
        for name, config in experiment.variants.items()
        for place, seed in zip(places[name], seeds, strict=True)
    }
    for count, place in enumerate(make_runs(runs, how), 1):
        if how.progress:
            rate = result_of(place)["win_rate"]
            print(f"Run {count} of {len(runs)} wins {rate:.1%}: {place}", file=sys.stderr)

    standings = [_standing(name, seeds, places[name], folder) for name in places]
    results = {
        "version": layout.VERSION,
        "kind": "sweep",
        "seeds": seeds,
        "intervals_span": "seeds" if len(seeds) > 1 else "deals",
        "standings": sorted(standings, key=lambda row: -row["win_rate"]),
        "differences": _differences(places),
    }
    write_json(folder / layout.RESULTS, results)
    return results


def _folder_name(number: int, name: str) -> str:
    """Short, unique, and legal on every system."""
    return f"{number}-{re.sub(r'[^A-Za-z0-9_.]+', '-', name)[:40]}".strip("-.")


def _standing(name: str, seeds: list[int], places: list[Path], top: Path) -> dict[str, Any]:
    rows = [result_of(place) for place in places]
    rate, low, high = mean_interval([row["win_rate"] for row in rows])
    return {
        "agent": name,
        "games": sum(row["games"] for row in rows),
        "wins": sum(row["wins"] for row in rows),
        "win_rate": rate,
        "ci95": rows[0]["ci95"] if low is None or high is None else [max(low, 0), min(high, 1)],
        "runs": [
            {"seed": seed, "folder": place.relative_to(top).as_posix()}
            | {key: row[key] for key in ("win_rate", "ci95")}
            for seed, place, row in zip(seeds, places, rows, strict=True)
        ],
    }


def _differences(places: dict[str, list[Path]]) -> list[dict[str, Any]]:
    by_deal = {name: [read_deal_rates(run)[:, 0] for run in runs] for name, runs in places.items()}
    pairs = list(itertools.combinations(places, 2))
    found = []
    for pair in pairs if len(places) <= _MOST_FOR_ALL_PAIRS else pairs[: len(places) - 1]:
        shared = min(len(rates) for name in pair for rates in by_deal[name])
        tables = {name: np.array([rates[:shared] for rates in by_deal[name]]) for name in pair}
        better, worse = sorted(pair, key=lambda name: -tables[name].mean())
        first, second = tables[better], tables[worse]
        over_seeds = mean_interval((first - second).mean(axis=1))
        found.append(
            {
                "first": better,
                "second": worse,
                "deals": shared,
                "difference": over_seeds.value,
                "ci95_deals": list(paired_difference(first.mean(axis=0), second.mean(axis=0))[1:]),
                "ci95_seeds": None if over_seeds.low is None else list(over_seeds[1:]),
            }
        )
    return found

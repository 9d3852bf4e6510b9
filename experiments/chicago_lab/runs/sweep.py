"""Several seeds and variants of one config, each a run of its own."""

import re
import sys
from pathlib import Path
from typing import Any

from chicago_lab.configs.experiment import MANY_RUNS, Experiment
from chicago_lab.configs.schema import Config
from chicago_lab.runs.batch import make_runs
from chicago_lab.statistics.measures import measure_of
from chicago_lab.storage import layout
from chicago_lab.storage.folders import write_json
from chicago_lab.storage.results import read_results
from chicago_lab.studies.results import sweep_results
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.findings import first_entrant
from chicago_lab.tournaments.summary import count, listed


def seeded_run(parent: Experiment, config: Config, seed: int) -> Experiment:
    """One run of many. Trained policies all close on the deals of the parent's seed."""
    tournament = config.tournament
    if tournament.seed is None and config.train is not None:
        tournament = tournament.model_copy(update={"seed": parent.config.seed})
    config = config.model_copy(update=MANY_RUNS | {"seed": seed, "tournament": tournament})
    return Experiment(parent.name, config, objects=parent.objects, base=parent.base)


def outcome(folder: Path) -> str:
    """How a finished run did, for a line of progress."""
    results = read_results(folder)
    own = first_entrant(results)
    rivals = listed(row["agent"] for row in results["standings"] if row is not own)
    forfeits = f", with {count(results['forfeited'], 'forfeit')}" * bool(results["forfeited"])
    return f"{measure_of(own).phrase(own)} against {rivals}{forfeits}"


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
    for done, place in enumerate(make_runs(runs, how), 1):
        if how.progress:
            print(f"Run {done} of {len(runs)} {outcome(place)}: {place}", file=sys.stderr)

    results = sweep_results(places, folder)
    write_json(folder / layout.RESULTS, results)
    return results


def _folder_name(number: int, name: str) -> str:
    """Short, unique, and legal on every system."""
    return f"{number}-{re.sub(r'[^A-Za-z0-9_.]+', '-', name)[:40]}".strip("-.")

"""`chicago tune`: an Optuna search over a config's keys, with a run folder for each trial.

Trials are proposed a few at a time, from a seed and the results before them, so a search is the
same whether or not it was stopped, and on any number of workers.
"""

import dataclasses
import os
import sys
import warnings
from pathlib import Path
from typing import Any

from chicago_agents.registry.paths import relative_name
from chicago_env.files import write_atomically
from chicago_env.rng import root_key
from chicago_lab.configs.draft import CONFIG_FILE, Draft
from chicago_lab.configs.experiment import (
    MANY_RUNS,
    Experiment,
    Overrides,
    Source,
    checked,
    drafted,
    with_agents,
)
from chicago_lab.configs.reader import as_yaml
from chicago_lab.configs.schema import Tune
from chicago_lab.reports.build import report
from chicago_lab.runs.batch import make_runs
from chicago_lab.runs.folder import run_folder
from chicago_lab.runs.run import Out, folder_for
from chicago_lab.runs.sweep import outcome, seeded_run
from chicago_lab.runs.trials import Settings, TrialLog, is_whole, reported_settings, trial_folder
from chicago_lab.statistics.measures import measure_of, merit
from chicago_lab.storage import layout
from chicago_lab.storage.folders import write_json
from chicago_lab.storage.results import read_results
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.findings import first_entrant, first_estimates
from chicago_lab.tournaments.run import play_tournament

_RANDOM_TRIALS = 8  # before Optuna's TPE has enough to go on


def tune(
    config: Source,
    out: Out = None,
    *,
    overrides: Overrides = None,
    resume: bool = False,
    accept_changes: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Search a config's `tune.space` for the best settings, with Optuna's TPE sampler.

    It needs the extra `tune`, and takes the arguments of `chicago_lab.run`. It maximises the
    policy's win rate in the closing tournament, or its mean return in a game played for points. The
    shipped config `tune` is an example.

    ```yaml
    tune:
      trials: 16
      space:
        train.ppo.learning_rate: {low: 5e-4, high: 2e-2, log: true}
        train.ppo.minibatch: [256, 512, 1024]
    ```

    The best trial's own result flatters it, so its policy plays once more on fresh deals. That
    tournament's results are returned and saved as `results.json`, with the keys `best` and `trials`
    added. Of tied trials the first is kept. The folder also holds:

    - `trials/`: a run folder for each trial, linked from the search's report.
    - `best.yaml`: the best trial's config.
    - `search.json`: each trial's settings, and the version of Optuna that proposed them. Another
      version may propose other settings for the trials to come, but changes none that is listed.
      Without this file, the settings are read from the trials' own configs.

    `resume` goes on with a stopped search, and with a higher `tune.trials` extends a finished one.
    """
    experiment = checked_search(drafted(config, overrides))
    folder = folder_for(config, experiment.name, out, resume)
    how = Execution(resume, accept_changes, workers, ray, progress=progress)
    return tune_experiment(experiment, folder, how)


def checked_search(draft: Draft) -> Experiment:
    experiment = checked(draft)
    if experiment.config.tune is None:
        example = "tune: {space: {train.ppo.learning_rate: {low: 1e-4, high: 1e-2, log: true}}}"
        raise draft.error(("tune",), f"say what to search, as in '{example}'")
    if experiment.variants:
        raise draft.error(("tune",), "a search varies one run; remove seeds, grid and variants")
    _optuna()
    return experiment


def _optuna() -> Any:
    try:
        import optuna
    except ModuleNotFoundError:
        raise ValueError("chicago tune needs Optuna: pip install optuna") from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return optuna


def tune_experiment(
    experiment: Experiment, path: Path, how: Execution, repeating: Path | None = None
) -> dict[str, Any]:
    """The trials get the settings that they had in the search that it is `repeating`, if any."""
    with run_folder(experiment, path, "tune", how) as (folder, stored):
        trials, runs = _search(stored, folder, how, repeating or folder)
        if [trial["settings"] for trial in trials] == reported_settings(folder):  # nothing is new
            report(folder)
            return read_results(folder)
        best = max(trials, key=merit)
        winner = runs[folder / best["folder"]]
        _write_best(winner, folder)
        # The best of many win rates is too high, since it was chosen for its luck too.
        agent = winner.trained(folder / best["folder"])
        fresh = root_key(stored.config.seed, "tuned") % 2**32
        closing = winner.tournament(agent).model_copy(update={"seed": fresh})
        results = play_tournament(closing, None, how).results
        results |= {"kind": "tune", "best": best, "trials": trials}
        write_json(folder / layout.RESULTS, results)
        report(folder)
    return results


def _search(
    experiment: Experiment, folder: Path, how: Execution, logged_in: Path
) -> tuple[list[dict[str, Any]], dict[Path, Experiment]]:
    optuna, search, seed = _optuna(), experiment.config.tune, experiment.config.seed
    assert search is not None
    with warnings.catch_warnings(action="ignore"):  # Optuna 4 calls `constant_liar` experimental
        sampler = optuna.samplers.TPESampler(
            seed=root_key(seed, "tune") % 2**32, n_startup_trials=_RANDOM_TRIALS, constant_liar=True
        )
    study = optuna.create_study(direction="maximize", sampler=sampler)
    base = dataclasses.replace(Draft.of(folder / CONFIG_FILE), objects=experiment.objects)
    base = base.changed("tune", None, "")

    def run_with(settings: Settings, origin: str = "a trial") -> Experiment:
        draft = base
        for key, value in settings.items():
            draft = draft.changed(key, value, origin)
        return seeded_run(experiment, checked(draft).config, seed)

    log = TrialLog(logged_in, search.space, run_with)
    trials: list[dict[str, Any]] = []
    runs: dict[Path, Experiment] = {}
    while len(trials) < search.trials:
        asked = {}
        for number in range(len(trials) + 1, min(len(trials) + search.at_once, search.trials) + 1):
            place = trial_folder(folder, number)
            trial, settings = _ask(study, search, log, number)
            asked[place] = trial, settings
            runs[place] = run_with(settings, f"trial {number}")
        log.save(folder)
        for place in make_runs({place: runs[place] for place in asked}, how):
            (trial, settings), results = asked[place], read_results(place)
            row = first_entrant(results)
            if trials and measure_of(row) is not measure_of(trials[0]):
                raise ValueError("a search cannot compare wins with points; do not vary 'rounds'")
            study.tell(trial, merit(row))
            trials.append(
                {"trial": len(trials) + 1, "folder": place.relative_to(folder).as_posix()}
                | {
                    "settings": settings,
                    **first_estimates(results),
                    "forfeited": results["forfeited"],
                }
                | ({"stopped_after": results["games"]} if results["sequential"] else {})
            )
            if how.progress:
                print(f"Trial {len(trials)} of {search.trials} {outcome(place)}", file=sys.stderr)
    return trials, runs


def _ask(study: Any, search: Tune, log: TrialLog, number: int) -> tuple[Any, Settings]:
    """Optuna is asked even about a logged trial, so that its generator moves on as it did then."""
    trial = study.ask()
    proposed = _suggest(trial, search)
    settings = log.settings(number, proposed)
    if settings != proposed:
        study.tell(trial, state=_optuna().trial.TrialState.FAIL)  # which the sampler ignores
        study.enqueue_trial(
            {
                key: values.index(settings[key]) if isinstance(values, list) else settings[key]
                for key, values in search.space.items()
            }
        )
        _suggest(trial := study.ask(), search)
    return trial, settings


def _suggest(trial: Any, search: Tune) -> Settings:
    settings = {}
    for key, values in search.space.items():
        if isinstance(values, list):  # by index, since Optuna takes no lists or mappings as choices
            settings[key] = values[trial.suggest_categorical(key, range(len(values)))]
        else:
            suggest = trial.suggest_int if is_whole(values) else trial.suggest_float
            settings[key] = suggest(key, **values)
    return settings


def _write_best(winner: Experiment, folder: Path) -> None:
    config = with_agents(winner.config, lambda _, name: relative_name(name, folder))
    data = {key: value for key, value in config.model_dump().items() if key not in MANY_RUNS}
    data["tournament"]["seed"] = None
    if (imitate := data["train"]["imitate"]) and imitate["data"]:
        imitate["data"] = Path(os.path.relpath(imitate["data"], folder)).as_posix()
    write_atomically(folder / "best.yaml", as_yaml(data))

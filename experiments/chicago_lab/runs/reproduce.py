"""`chicago reproduce`: run a folder's config again, and compare weights and results."""

import contextlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from chicago_agents.models.model import MODEL_FILE, load_model
from chicago_lab.legacy.results import comparable_part
from chicago_lab.runs import provenance
from chicago_lab.runs.attack import ATTACK_FILE, attack_again
from chicago_lab.runs.folder import (
    RUN_FILE,
    config_edits,
    describe,
    lineage,
    stored_experiment,
)
from chicago_lab.runs.inputs import INPUTS
from chicago_lab.runs.run import Out, run_experiment
from chicago_lab.runs.tournament import play_into
from chicago_lab.runs.trials import reported_settings
from chicago_lab.runs.tune import tune_experiment
from chicago_lab.statistics.measures import measure_of, measures_in
from chicago_lab.storage import layout
from chicago_lab.storage.lineage import ACCEPTED, Lineage
from chicago_lab.storage.results import read_results
from chicago_lab.storage.training import read_run
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.settings import checked_settings
from chicago_lab.tournaments.store import read_description, stored_settings

EXIT_CODES = {"identical": 0, "agrees": 3, "differs": 1}


def reproduce(
    folder: str | os.PathLike[str],
    out: Out = None,
    *,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Run a finished folder's work again, and compare the weights and the results.

    - `folder`: that of a run, a sweep, a tuning search, a tournament or a search by `exploit`. It
      is only read. A tuning search's trials are repeated with the settings that they had. A
      tournament's folder holds no copies of its agents, so their paths must still lead to them from
      the working folder.
    - `out`: keep the new run here; by default it goes to a temporary folder.

    The result's `verdict` decides the exit status of `chicago reproduce`:

    | `verdict` | exit status | meaning |
    |---|---|---|
    | `identical` | 0 | The weights and results are the same, as on one machine and versions. |
    | `agrees` | 3 | Something differs, but each entrant's two 95% intervals overlap. |
    | `differs` | 1 | Some entrant's intervals do not overlap. |

    The result also has `same_results`, `weight_differences`, a `comparison` of each entrant `then`
    and `now`, and in `changed` each config key, part of the lab, agent, package and machine detail
    that has changed.

    Another CPU rounds differently, which in training acts like another seed. One run's intervals
    cover only the luck of its deals, so use the config key `seeds` for a claim that must hold
    elsewhere.
    """
    original, how = (
        Path(folder).expanduser(),
        Execution(workers=workers, ray=ray, progress=progress),
    )
    if not original.is_dir():
        raise ValueError(f"there is no folder {original}; give the one that --out named")
    is_run = (original / RUN_FILE).exists() or not (original / layout.SETTINGS).exists()
    is_attack = (original / ATTACK_FILE).exists()
    if is_attack:
        finish = "the same 'chicago exploit', and --resume"
    elif is_run:
        kind = read_run(original).get("kind")
        finish = f'chicago {"tune" if kind == "tune" else "run"} "{original}" --resume'
    else:
        finish = f'chicago tournament --resume --out "{original}"'
    if not (original / layout.RESULTS).is_file():
        raise ValueError(f"{original} is unfinished; finish it with: {finish}")
    markers = RUN_FILE, layout.SETTINGS, ATTACK_FILE
    if out and any(Path(out, name).expanduser().exists() for name in markers):
        raise ValueError(f"{out} already holds results; choose another folder")
    before = read_results(original)
    rates_before = _rates(before, original)
    with contextlib.ExitStack() as stack:
        again = Path(out or stack.enter_context(tempfile.TemporaryDirectory(prefix="chicago-")))
        repeat = attack_again if is_attack else _run_again if is_run else _play_again
        after, changed = repeat(original, again.expanduser(), how)
        weights = _weight_differences(original, again.expanduser())

    rates_after = _rates(after, again)
    pairs = {
        name: (rates_before.get(name), rates_after.get(name)) for name in rates_before | rates_after
    }
    standings = [
        {"agent": name, "then": then, "now": now, "agrees": _agree(then, now)}
        for name, (then, now) in pairs.items()
    ]
    described = read_run if is_run else read_description
    is_first_release = not is_attack and described(original)["version"] == 1
    comparable, corrections = comparable_part(before, is_first_release)
    same_results = _holds(json.loads(json.dumps(after)), comparable)
    if same_results and not weights:
        verdict = "identical"
    else:
        verdict = "agrees" if all(row["agrees"] for row in standings) else "differs"
    return {
        "verdict": verdict,
        "same_results": same_results,
        "weight_differences": weights,
        "changed": changed + corrections,
        "comparison": standings,
    }


def _holds(now: Any, then: Any) -> bool:
    """Whether all that was stored is there again. Results gain keys from release to release."""
    if isinstance(now, dict) and isinstance(then, dict):
        return all(key in now and _holds(now[key], value) for key, value in then.items())
    if isinstance(now, list) and isinstance(then, list):
        return len(now) == len(then) and all(map(_holds, now, then))
    return now == then


def _run_again(original: Path, again: Path, how: Execution) -> tuple[dict[str, Any], list[str]]:
    """The new results, and what has changed since the first."""
    run, experiment = read_run(original), stored_experiment(original)
    changed = provenance.differences(run, describe(experiment, str(run.get("kind"))))
    changed += [f"in config.yaml, {edit}" for edit in config_edits(original).values()]
    changed += _changes(lineage(experiment), run)
    if run.get("kind") != "tune" or experiment.config.tune is None:
        return run_experiment(experiment, again, how), changed
    if len(reported_settings(original)) < experiment.config.tune.trials:  # stopped while extended
        raise ValueError(
            f'{original} is unfinished; finish it with: chicago tune "{original}" --resume'
        )
    return tune_experiment(experiment, again, how, repeating=original), changed


def _play_again(original: Path, again: Path, how: Execution) -> tuple[dict[str, Any], list[str]]:
    """The same for a tournament's folder, which names its agents but holds no copies of them."""
    plan = Plan(checked_settings(**stored_settings(original)))
    changed = _changes(plan.lineage(), read_description(original))
    return play_into(plan, again, how).results, changed


def _changes(now: Lineage, stored: dict[str, Any]) -> list[str]:
    midway = [f"it was resumed although {change}" for change in stored.get(ACCEPTED, ())]
    return midway + now.changes(stored)


def _rates(results: dict[str, Any], folder: Path) -> dict[str, dict[str, Any]]:
    try:
        return {
            str(row["agent"]): {
                key: figure
                for one in measures_in(row)
                for key, figure in one.fields(
                    float(one.value(row)), float(one.bounds(row)[0]), float(one.bounds(row)[1])
                ).items()
            }
            for row in results["standings"]
        }
    except (KeyError, TypeError, ValueError, IndexError):
        raise ValueError(
            f"{folder / layout.RESULTS} is damaged: it has no valid standings"
        ) from None


def _agree(then: Any, now: Any) -> bool:
    """Whether the rates are no further apart than their two margins, as when intervals overlap."""
    if then is None or now is None:
        return False
    if (measure := measure_of(then)) is not measure_of(now):
        return False
    (low, under), (high, over) = sorted((measure.value(s), measure.bounds(s)) for s in (then, now))
    reach = (under, under[1] - low), (over, high - over[0])
    # A margin is capped by its interval's width, in case a rate was edited and its interval not.
    return high - low <= sum(min(max(margin, 0), ends[1] - ends[0]) for ends, margin in reach)


def _weight_differences(original: Path, again: Path) -> list[str]:
    found = []
    for path in sorted(again.rglob(MODEL_FILE)):
        place = path.relative_to(again)
        if INPUTS in place.parts:
            continue
        try:
            then, now = load_model(original / place), load_model(path)
        except ValueError as error:
            found.append(str(error))
            continue
        forms = [{name: t.shape for name, t in model.tensors.items()} for model in (then, now)]
        if (then.describe(), forms[0]) != (now.describe(), forms[1]):
            found.append(f"{place.as_posix()} describes another network or game")
        elif gap := max((_gap(then.tensors[k], now.tensors[k]) for k in now.tensors), default=0):
            found.append(f"the weights in {place.as_posix()} differ by up to {gap:.3g}")
    return found


def _gap(then: np.ndarray, now: np.ndarray) -> float:
    """A user's class may store flags, counts or infinities."""
    differing = then != now
    return float(np.abs(then[differing].astype(float) - now[differing]).max(initial=0))

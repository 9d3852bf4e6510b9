"""The settings that each trial of a search was given.

They are stored before the trial starts, since another Optuna may propose others from the same seed.
"""

import contextlib
import importlib.metadata
import json
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from chicago_lab.configs.experiment import Experiment
from chicago_lab.runs.folder import started_config
from chicago_lab.runs.inputs import Inputs, changed_keys
from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json, write_json
from chicago_lab.storage.results import read_results

SEARCH_FILE, SEARCH_VERSION = "search.json", 1

# A value for each dotted key of `tune.space`.
Settings = dict[str, Any]
# For each of those keys, a list of choices or a range.
Space = dict[str, Any]


def trial_folder(search: Path, number: int) -> Path:
    return search / "trials" / str(number)


def is_whole(span: dict[str, Any]) -> bool:
    return isinstance(span["low"], int) and isinstance(span["high"], int)


def reported_settings(search: Path) -> list[Settings]:
    """Of the trials that `results.json` covers, if there is one."""
    path = search / layout.RESULTS
    try:
        return [row["settings"] for row in read_results(search)["trials"]] if path.exists() else []
    except (KeyError, TypeError):
        raise ValueError(f"{path} is damaged: it has no valid trials") from None


class TrialLog:
    """A search's `search.json`. `run_with` gives the run that some settings make."""

    def __init__(
        self, search: Path, space: Space, run_with: Callable[[Settings], Experiment]
    ) -> None:
        self._search, self._space, self._run_with = search, space, run_with
        path = search / SEARCH_FILE
        self._trials: Any = read_json(path, SEARCH_VERSION).get("trials") if path.exists() else []
        if not isinstance(self._trials, list) or not all(
            isinstance(trial, dict) and _within(trial.get("settings"), space)
            for trial in self._trials
        ):
            raise ValueError(f"{path} is damaged; delete it, and the trials' own configs are read")
        self._reported = reported_settings(search)

    def settings(self, number: int, proposed: Settings) -> Settings:
        """Those that the trial has had, or for a new one `proposed`. Numbers come in order."""
        if number > len(self._trials):
            earlier = self._from_earlier_release(number, proposed)
            version = None if earlier else importlib.metadata.version("optuna")
            self._trials.append({"settings": earlier or proposed, "optuna": version})
        return self._trials[number - 1]["settings"]

    def save(self, folder: Path) -> None:
        write_json(folder / SEARCH_FILE, {"version": SEARCH_VERSION, "trials": self._trials})

    def _from_earlier_release(self, number: int, proposed: Settings) -> Settings | None:
        """The first two releases kept no log, so there the trial's own config has the last word."""
        reported = self._reported[number - 1] if number <= len(self._reported) else None
        reported = reported if _within(reported, self._space) else None
        folder = trial_folder(self._search, number)
        if (config := started_config(folder)) is None:
            return reported
        if settings := _settings_behind(config, reported or proposed, self._space, self._run_with):
            return settings
        raise ValueError(
            f"no settings of tune.space give the config of {folder}; "
            "undo any edit to it, or delete that folder to have the trial run again"
        )


def _within(settings: Any, space: Space) -> bool:
    def allowed(value: Any, values: Any) -> bool:
        if isinstance(values, list):
            return value in values
        is_number = isinstance(value, int if is_whole(values) else int | float)
        return is_number and values["low"] <= value <= values["high"]

    same_keys = isinstance(settings, dict) and settings.keys() == space.keys()
    return same_keys and all(allowed(settings[key], space[key]) for key in space)


def _settings_behind(
    config: dict[str, Any],
    guess: Settings,
    space: Space,
    run_with: Callable[[Settings], Experiment],
) -> Settings | None:
    """The settings that give exactly this stored config.

    A value cannot be looked up by its key, since a config expands presets and keeps an agent's
    settings in its name. So each key in turn takes the value that leaves the fewest words unlike.
    """

    def mismatch(settings: Settings) -> tuple[float, list[str]]:
        """How many words are unlike, and those of the stored config among them."""
        try:
            made = Inputs(run_with(settings)).config_data() | {"version": config["version"]}
        except ValueError:  # values that do not go together
            return math.inf, []
        stored, now = _words(changed_keys(made, config)), _words(changed_keys(config, made))
        return len(stored ^ now), [word for *_, word in sorted(stored - now)]

    for key in [*space] * 2:  # a choice for one key may move the words of another
        count, missing = mismatch(guess)
        if not count:
            return guess
        values = space[key] if isinstance(space[key], list) else _numbers(missing, space[key])
        options = (guess | {key: value} for value in [guess[key], *values])
        guess = min((one for one in options if _within(one, space)), key=lambda s: mismatch(s)[0])
    return None if mismatch(guess)[0] else guess


def _words(values: dict[str, Any]) -> set[tuple[str, int, str]]:
    """Each name or number in the values, with its key and its position."""
    found = {key: re.findall(r"[\w.+-]+", json.dumps(value)) for key, value in values.items()}
    return {(key, *placed) for key, words in found.items() for placed in enumerate(words)}


def _numbers(words: list[str], span: dict[str, Any]) -> Iterator[float]:
    for word in words:
        with contextlib.suppress(ValueError, OverflowError):
            yield int(float(word)) if is_whole(span) else float(word)

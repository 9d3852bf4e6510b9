"""Finding finished runs, and reading what each was set to do."""

import contextlib
import dataclasses
import functools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import DECISIONS
from chicago_agents.base.names import BUILT_INS, split_name
from chicago_agents.legacy.names import as_stored
from chicago_agents.registry.paths import relocate
from chicago_env.cards.rules import as_rules
from chicago_lab.configs.draft import CONFIG_FILE, Draft
from chicago_lab.configs.experiment import MANY_RUNS, Experiment, with_agents
from chicago_lab.configs.learners.base import LEARNERS
from chicago_lab.configs.schema import MAX_RUNS, TRAINED, Config
from chicago_lab.statistics.measures import WIN_RATE
from chicago_lab.storage import layout
from chicago_lab.storage.results import read_results
from chicago_lab.storage.training import RUN_FILE, TRAINING_FILE, read_run
from chicago_lab.tournaments.games_csv import Deals, read_deals
from chicago_lab.tournaments.plan import Plan, distinct
from chicago_lab.tournaments.schedule import Schedule
from chicago_lab.tournaments.settings import checked_settings
from chicago_lab.tournaments.store import read_description, stored_settings

Settings = dict[str, Any]

_TABLE_KEYS = ("game", "players", "rules", "seed")


class AgentNames:
    """One name for each agent in a study, and another for a file that was edited between runs."""

    def __init__(self) -> None:
        self._by_identity: dict[str, str] = {}
        self.cautions: list[str] = []

    def of(self, label: str, name: str, fingerprint: str | None) -> str:
        if (identity := fingerprint or name) not in self._by_identity:
            shown = self._by_identity[identity] = distinct([*self._by_identity.values(), label])[-1]
            if shown != label:
                what = "has other code, weights or settings" if fingerprint else f"is {name}"
                self.cautions.append(f"The name {label} stands for several agents: {shown} {what}.")
        return self._by_identity[identity]


class Run:
    """The folder of one finished run or tournament. It is judged by its first entrant."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.results = folder, read_results(folder)
        self.is_run = (folder / RUN_FILE).is_file()

    @functools.cached_property
    def config(self) -> Config:
        if self.is_run:  # as it was started, where the folder says, since its file may be edited
            return Draft.of(
                read_run(self.folder).get("config") or self.folder / CONFIG_FILE
            ).config()
        stored = stored_settings(self.folder)
        table = {key: stored.pop(key) for key in _TABLE_KEYS}
        return Draft.of(table | {"tournament": stored}).config()

    @functools.cached_property
    def lineage(self) -> dict[str, Any]:
        """Its `parts`, and its `agents`' fingerprints by name."""
        if self.is_run:
            stored = read_run(self.folder)
        else:
            stored = read_description(self.folder)
            stored["agents"] = {n: stored["agents"].get(at) for at, n in stored["names"].items()}
        return stored if stored["version"] > 1 else {}  # the first release hashed its own source

    @functools.cached_property
    def deals(self) -> Deals:
        deals = read_deals(self.folder)
        if len(deals.totals[WIN_RATE]) * deals.schedule.slots != self.results["games"]:
            raise ValueError(f"{self.folder / layout.GAMES} does not hold the games of its results")
        return deals

    @property
    def seed(self) -> int:
        return self.config.seed if self.config.train else self.results["seed"]

    def _name(self, names: AgentNames, name: str, label: str | None = None) -> str:
        meant = as_stored(name, "config", self.config.version)
        is_built_in = split_name(name)[0].lower() in BUILT_INS and not re.search(
            "inputs|[/:]", name
        )
        fingerprint = None if is_built_in else self.lineage.get("agents", {}).get(name)
        if not label and fingerprint and name == "inputs":  # a model's copy has lost its own name
            label = f"model {fingerprint[:6]}"
        return names.of(label or meant.removeprefix("inputs/"), meant, fingerprint)

    def entrants(self, names: AgentNames) -> list[str]:
        """In the order of their numbers. No rival is numbered for being the first entrant too."""
        listed = [self._name(names, one.agent, one.label) for one in self.config.tournament.agents]
        first, *rivals = [TRAINED] * bool(self.config.train) + listed
        return [first, *distinct(rivals)]

    def settings(self, names: AgentNames) -> Settings:
        """By dotted key, all that bears on its results but the seeds."""
        config, (first, *rivals) = self.config, self.entrants(names)
        data = with_agents(config, lambda _, name: self._name(names, name)).model_dump(
            exclude={"version", "seed", *MANY_RUNS}
        )
        data |= {"players": config.table_size, "entrant": first, "rivals": rivals}
        if config.game == "cards":  # a file leaves out some rules that are standard
            data["rules"] = vars(as_rules(config.rules))
        usual = Schedule(len(rivals) + 1, config.table_size, "auto", 1).format
        closing = data["tournament"] | {"games": config.tournament.games_wanted}
        closing["format"] = "auto" if self.results["format"] == usual else self.results["format"]
        unused = {"agents", "players", "seed", "records", "anchor", "adjust_luck"}
        data["tournament"] = {key: value for key, value in closing.items() if key not in unused}
        if train := data.pop("train"):
            idle = LEARNERS.keys() - {train["algorithm"]}
            idle |= {"partner"} if len(train["decisions"]) == len(DECISIONS) else set()
            train = {key: value for key, value in train.items() if key not in idle}
            train["players"] = None if config.players == [config.table_size] else config.players
            train["opponents"] = [
                one["agent"] if one["weight"] == 1 else one for one in train["opponents"]
            ]
            data["train"] = train
        parts = self.lineage.get("parts", {})
        return _flat(data) | {f"version of {part}": version for part, version in parts.items()}

    def plan(self) -> Plan:
        """Of its tournament, with the agents loaded."""
        if not self.is_run:
            # Such a folder has no copies of its agents.
            plan = Plan(checked_settings(**stored_settings(self.folder)))
            for change in plan.lineage().changed_agents(read_description(self.folder)):
                raise ValueError(f"{change} since its tournament")
            return plan
        base = self.folder.absolute()
        config = with_agents(self.config, lambda _, name: relocate(name, base))
        experiment = Experiment(base.name, config, base=base)
        return Plan(experiment.tournament(config.train and experiment.trained(base)))


def _flat(section: dict[str, Any], prefix: str = "") -> Settings:
    flat: Settings = {}
    for key, value in section.items():
        if isinstance(value, dict):
            flat |= {prefix + key: "set"} | _flat(value, f"{prefix}{key}.")  # beside a null
        elif isinstance(value, list | tuple):
            flat[prefix + key] = value[0] if len(value) == 1 else list(value)
        else:
            flat[prefix + key] = value
    return flat


@dataclasses.dataclass
class Found:
    runs: list[Run] = dataclasses.field(default_factory=list)
    variant_names: dict[Path, str] = dataclasses.field(default_factory=dict)  # from sweeps
    cautions: list[str] = dataclasses.field(default_factory=list)


def _in_natural_order(name: str) -> list[Any]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def is_job(folder: Path) -> bool:
    """Whether a command has filled it, or begun to."""
    return any(
        (folder / name).is_file()
        for name in (RUN_FILE, layout.SETTINGS, layout.RESULTS, TRAINING_FILE)
    )


def _job_folders(top: Path) -> Iterator[Path]:
    for place, inner, _ in os.walk(top):
        inner.sort(key=_in_natural_order)
        if is_job(Path(place)):
            yield Path(place)


def holds_runs(top: Path) -> bool:
    return any((folder / layout.SETTINGS).is_file() for folder in _job_folders(top))


@contextlib.contextmanager
def leaving_out_if_damaged(folder: Path, cautions: list[str]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cautions.append(f"{folder} is left out: {str(error).rstrip('.')}.")
    except (LookupError, TypeError, AttributeError, StopIteration) as error:
        cautions.append(f"{folder} is left out, since its files are damaged: {error!r}.")


def _take(folder: Path, found: Found) -> None:
    if not (folder / layout.RESULTS).is_file():
        found.cautions.append(f"{folder} is unfinished; finish it with --resume to have all of it.")
        return
    run = Run(folder)
    if (kind := run.results.get("kind")) == "sweep":
        for row in run.results["standings"]:
            found.variant_names |= {folder / one["folder"]: row["agent"] for one in row["runs"]}
    elif kind is None and (folder / layout.SETTINGS).is_file():
        found.runs.append(run)
    elif kind not in ("tune", "study"):
        found.cautions.append(f"{folder} is left out, since it holds no tournament to compare.")


def find_runs(folders: Sequence[Path]) -> Found:
    """In these folders and below them. A search's trials count as runs."""
    found, seen = Found(), set()
    for top in folders:
        if not holds_runs(top):
            raise ValueError(
                f"{top} holds no finished run or tournament; give a folder that --out named, "
                "and finish a stopped one with --resume"
            )
        for folder in _job_folders(top):
            if folder.resolve() not in seen:
                seen.add(folder.resolve())
                with leaving_out_if_damaged(folder, found.cautions):
                    _take(folder, found)
            if len(found.runs) > MAX_RUNS:
                raise ValueError(f"a study holds at most {MAX_RUNS:,} runs; name fewer folders")
    return found

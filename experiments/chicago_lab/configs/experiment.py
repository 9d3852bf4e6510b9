"""A config that has been checked in full, with its variants and the agents that it names."""

import dataclasses
import itertools
import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pydantic

from chicago_agents.algorithms.protocol import SELF, SNAPSHOTS
from chicago_agents.base.agent import Agent
from chicago_agents.base.names import BUILT_INS, join_name
from chicago_agents.legacy.names import as_stored
from chicago_agents.models.agent import ModelAgent
from chicago_agents.plugins.classes import ALGORITHM, NETWORK, UserClass, user_class
from chicago_agents.registry.paths import offering_modules, relocate
from chicago_agents.registry.resolve import resolve
from chicago_agents.registry.stored import stored_agent
from chicago_env.cards.rules import Rules, as_rules, later_fields
from chicago_lab.configs.draft import COMMAND_LINE, Draft
from chicago_lab.configs.fields import Mistake, is_class
from chicago_lab.configs.learners.base import LEARNERS
from chicago_lab.configs.reader import Key, folded
from chicago_lab.configs.schema import (
    MAX_RUNS,
    TRAINED,
    Config,
    Range,
    Train,
)
from chicago_lab.datasets.reading import check_data, is_data
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.settings import TournamentSettings, checked_settings

Source = str | os.PathLike[str] | Mapping[str, Any]
Overrides = Mapping[str, Any] | Iterable[str] | None

MANY_RUNS = {"seeds": None, "grid": None, "variants": None, "tune": None}

_ROLES = {"algorithm": ALGORITHM, "kind": NETWORK}
_AGENT_KEYS = (
    ("train", "algorithm"),
    ("train", "network", "kind"),
    ("train", "partner"),
    ("train", "start"),
    ("train", "imitate", "agent"),
    ("train", "opponents", "*", "agent"),
    ("train", "selection", "rivals", "*"),
    ("tournament", "agents", "*", "agent"),
    ("tournament", "fallback"),
)


def with_agents(config: Config, change: Callable[[Key, str], str]) -> Config:
    """The config with the name of each agent and class put through `change`, with its key."""

    def walk(node: Any, pattern: tuple[str, ...], key: Key) -> Any:
        if node is None or not pattern:
            is_own = "opponents" in key and str(node).lower() in (SELF, SNAPSHOTS)
            is_own |= key[-1] in _ROLES and not is_class(node)
            return node if node is None or is_own else change(key, node)
        if pattern[0] == "*":
            return [walk(item, pattern[1:], (*key, index)) for index, item in enumerate(node)]
        return node | {pattern[0]: walk(node[pattern[0]], pattern[1:], (*key, pattern[0]))}

    data = config.model_dump()
    for pattern in _AGENT_KEYS:
        data = walk(data, pattern, ())
    return Config.model_validate(data)


@dataclasses.dataclass(frozen=True)
class Experiment:
    """The paths in its configs are absolute. `variants` is empty unless it is a sweep."""

    name: str
    config: Config
    variants: dict[str, Config] = dataclasses.field(default_factory=dict)
    objects: dict[str, Agent] = dataclasses.field(default_factory=dict)
    base: Path | None = None  # the config's folder, which may hold copies of its modules

    def agent(self, name: str) -> Agent:
        if name.startswith("<object ") and name not in self.objects:
            raise ValueError(
                f"{name} was a Python object, which no config can hold; name it as file.py:Class"
            )
        if name in self.objects:
            return self.objects[name]
        with offering_modules(self.base):
            agent = resolve(self.meaning(name))
        agent.name = name
        return agent

    def meaning(self, name: str) -> str:
        """The name as it must be written outside this config."""
        return as_stored(name, "config", self.config.version)

    def named(self, key: Key, name: str) -> Agent | UserClass:
        """What a name stands for at this key."""
        role = _ROLES.get(str(key[-1]))
        with offering_modules(self.base):
            return self.agent(name) if role is None else user_class(name, role)

    def all_named(self) -> dict[str, Agent | UserClass]:
        keys: dict[str, Key] = {}
        for config in self.configs():
            with_agents(config, lambda key, name: keys.setdefault(name, key) and name)  # type: ignore[arg-type,return-value]
        return {name: self.named(key, name) for name, key in keys.items()}

    def configs(self) -> list[Config]:
        return [self.config, *self.variants.values()]

    def seeds(self) -> list[int]:
        seed, seeds = self.config.seed, self.config.seeds or 1
        return seeds if isinstance(seeds, list) else list(range(seed, seed + seeds))

    def trained(self, folder: Path) -> Agent:
        """The policy that was trained in this config's run folder."""
        assert self.config.train is not None
        return stored_agent(resolve, folder, partner=self.agent(self.config.train.partner))

    def tournament(self, trained: Any = None) -> TournamentSettings:
        """The closing tournament, which the trained policy enters first."""
        config, block = self.config, self.config.tournament
        agents = [{"agent": self.agent(one.agent), "label": one.label} for one in block.agents]
        if config.train is not None:
            agents.insert(0, {"agent": trained, "label": TRAINED})
        seed = config.seed if block.seed is None else block.seed
        table: dict[str, Any] = {
            "game": config.game,
            "players": config.table_size,
            "rules": config.rules,
        }
        table["fallback"] = block.fallback and self.agent(block.fallback)
        return checked_settings(**block.model_dump() | table | {"agents": agents, "seed": seed})

    def start(self) -> ModelAgent | None:
        train = self.config.train
        if train is None or train.start is None:
            return None
        start = self.agent(train.start)
        if not isinstance(start, ModelAgent) or start.model.shape.kind == "table":
            raise ValueError(f"{start.name} is not a model; to learn its moves, use 'imitate'")
        if (kind := start.model.shape.kind) not in train.learner.model_kinds:
            maker = next(name for name, one in LEARNERS.items() if kind in one.model_kinds)
            raise ValueError(
                f"{start.name} can go on only by the algorithm that made it, {maker}; "
                "set 'algorithm' to that, or use 'imitate' with ppo"
            )
        return start


def drafted(source: Source, overrides: Overrides = None) -> Draft:
    return overridden(Draft.of(source), overrides)


def overridden(draft: Draft, overrides: Overrides) -> Draft:
    """With a mapping of dotted keys to values, or texts of the form `key=value`, applied."""
    if isinstance(overrides, Mapping):
        for key, value in overrides.items():
            draft = draft.changed(key, draft.plain(value), COMMAND_LINE)
        return draft
    for setting in [overrides] if isinstance(overrides, str) else overrides or ():
        draft = draft.with_setting(setting)
    return draft


def checked(draft: Draft) -> Experiment:
    """Check every key, agent and variant. An error gives the file, the line and the key."""
    config = _checked_run(draft)
    variants = {
        name: _checked_run(variant).model_copy(update=MANY_RUNS)
        for name, variant in _variants(draft, config).items()
    }
    if config.tune is not None:
        config = config.model_copy(
            update={"tune": config.tune.model_copy(update={"space": _space(draft, config)})}
        )
    experiment = Experiment(draft.name, config, variants, draft.objects, draft.base)
    if len(variants) * len(experiment.seeds()) > MAX_RUNS:
        raise draft.error(("seeds",), f"one config makes at most {MAX_RUNS:,} runs")
    return experiment


def _checked_run(draft: Draft) -> Config:
    config = draft.config()
    entrants = [
        entrant.model_copy(update={"label": entrant.label or _label(draft, entrant.agent)})
        for entrant in config.tournament.agents
    ]
    tournament = config.tournament.model_copy(update={"agents": entrants})
    config = config.model_copy(update={"tournament": tournament})

    def locate(key: Key, name: str) -> str:
        try:
            if draft.origin(key) == COMMAND_LINE:  # a path typed at the prompt may start there
                name = relocate(name, Path.cwd(), must_exist=True)
            name = relocate(name, draft.base)
            Experiment(draft.name, config, {}, draft.objects, draft.base).named(key, name)
        except (ValueError, OSError) as error:
            raise draft.error(draft.written(key), error) from None
        return name

    config = with_agents(_with_data_located(draft, config), locate)
    experiment = Experiment(draft.name, config, {}, draft.objects, draft.base)
    if config.train is None and len(entrants) < 2:
        why = "a config needs a 'train' section, or a tournament of two or more agents"
        raise draft.error(("tournament", "agents"), why)
    try:
        Plan(experiment.tournament(trained="basic"))
    except ValueError as error:
        raise draft.error(("tournament",), error) from None
    if config.train is not None:
        _check_training(draft, experiment, config.train)
    return config


def _with_data_located(draft: Draft, config: Config) -> Config:
    """What there is to imitate may be written as a bare path, like an agent's."""
    if config.train is None or (imitate := config.train.imitate) is None:
        return config
    key: Key = ("train", "imitate", "data" if imitate.data else "agent")
    path = Path(imitate.data or imitate.agent or "").expanduser()
    typed_here = draft.origin(key) == COMMAND_LINE and os.path.lexists(path)
    path = (path if typed_here else draft.base / path).absolute()
    if imitate.agent and (imitate.agent.lower() in BUILT_INS or not is_data(path)):
        return config
    try:
        check_data(path, as_rules(config.rules), config.players)
    except (ValueError, OSError) as error:
        raise draft.error(draft.written(key), error) from None
    imitate = imitate.model_copy(update={"agent": None, "data": path.as_posix()})
    return config.model_copy(update={"train": config.train.model_copy(update={"imitate": imitate})})


def _label(draft: Draft, name: str) -> str:
    return draft.objects[name].name if name in draft.objects else name


def _check_rules(draft: Draft, experiment: Experiment, train: Train, rules: Rules) -> None:
    """What cannot handle the rules says so before there is a folder."""
    try:
        train.learner.check(train, rules)
    except Mistake as error:
        raise draft.error(("train", *error.key), error) from None
    if train.reward == "chance" and rules.rounds and "reward" not in train.learner.ignored_keys:
        raise draft.error(
            ("train", "reward"), "a game with 'rounds' is played for points; use 'lead'"
        )

    def check(key: Key, name: str) -> str:
        named = experiment.named(key, name)
        for part in named.parts() if isinstance(named, Agent) else ():
            own = part.model.rules if isinstance(part, ModelAgent) else None
            if not (later_fields(rules) or later_fields(own)):
                continue
            try:
                with warnings.catch_warnings(action="ignore"):  # the run gives them
                    part.check_game(rules, experiment.config.players[0])
            except ValueError as error:
                raise draft.error(draft.written(key), error) from None
        return name

    with_agents(experiment.config, check)


def _check_training(draft: Draft, experiment: Experiment, train: Train) -> None:
    rules = as_rules(experiment.config.rules)
    _check_rules(draft, experiment, train, rules)
    try:
        start = experiment.start()
    except ValueError as error:
        raise draft.error(("train", "start"), error) from None
    try:
        if train.network and not is_class(train.network.kind):
            train.learner.shape(train.network, rules)
    except ValueError as error:
        raise draft.error(("train", "network"), error) from None
    if start and train.network and not train.learner.fits(train.network, start.model, rules):
        why = f"the starting model has another network, {start.model.shape}"
        raise draft.error(("train", "network"), f"{why}; leave this key out, or set it to null")
    out_of_reach = (rules.chicago_minimum or 0) >= rules.target and not rules.win_at_round_end
    never = {"discard": rules.no_draw_from == 0, "call": out_of_reach, "trick": False}
    if all(never[decision] for decision in train.decisions):
        raise draft.error(("train", "decisions"), "under these rules nobody gets to make them")
    if train.device not in ("cpu", "auto"):
        import torch

        try:
            torch.device(train.device)  # whether there is one is for the machine that trains to say
        except RuntimeError:
            why = f"torch cannot use {train.device!r}; name a device such as 'cpu' or 'cuda'"
            raise draft.error(("train", "device"), why) from None


def _varied(draft: Draft, written_at: Key, key: str, value: Any) -> Draft:
    if folded(tuple(key.split(".")))[0] in ("seed", "version", *MANY_RUNS):
        raise draft.error(written_at, "this key cannot vary; several seeds go under 'seeds'")
    return draft.changed(key, value, draft.origin(written_at))


def _variants(draft: Draft, config: Config) -> dict[str, Draft]:
    """Each named variant, crossed with each point of the grid."""
    if not (config.seeds or config.grid or config.variants):
        return {}
    grid, named = config.grid or {}, config.variants or {"": None}
    for key, values in grid.items():
        if not values or len(set(map(repr, values))) < len(values):
            raise draft.error(("grid", key), "must list one or more values, each once")
    if len(named) * math.prod(map(len, grid.values())) > MAX_RUNS:
        raise draft.error(("grid",), f"one config makes at most {MAX_RUNS:,} runs")
    last_words = [key.rpartition(".")[2] for key in grid]
    shown = last_words if len(set(last_words)) == len(grid) else list(grid)
    variants = {}
    for (name, changes), point in itertools.product(
        named.items(), itertools.product(*grid.values())
    ):
        variant = draft
        for key, value in _flattened(changes or {}).items():
            variant = _varied(variant, ("variants", name, key), key, value)
        for key, value in zip(grid, point, strict=True):
            variant = _varied(variant, ("grid", key), key, value)
        settings = join_name("", dict(zip(shown, point, strict=True)))[1:-1]
        variants[", ".join(filter(None, (name, settings))) or TRAINED] = variant
    return variants


def _flattened(changes: dict[str, Any]) -> dict[str, Any]:
    """Nested sections as dotted keys, so that a variant changes only the keys that it names."""
    flat: dict[str, Any] = {}
    for key, value in changes.items():
        last = key.rpartition(".")[2].lower()
        if isinstance(value, dict) and last in ("train", "selection", "tournament", *LEARNERS):
            flat |= _flattened({f"{key}.{inner}": item for inner, item in value.items()})
        else:
            flat[key] = value
    return flat


def _space(draft: Draft, config: Config) -> dict[str, Any]:
    """The search space, with each choice and each end of a range tried in the config."""
    if config.tune is None or config.train is None:
        raise draft.error(("tune",), "a search needs a 'train' section to tune")
    space: dict[str, Any] = {}
    for key, values in config.tune.space.items():
        at = ("tune", "space", key)
        if isinstance(values, list) and values:
            tried = space[key] = [_located(value, draft.base) for value in values]
        elif isinstance(values, dict):
            try:
                span = Range.model_validate(values)
            except pydantic.ValidationError as errors:
                raise draft.error(*draft.explain(errors, at)) from None
            if span.low >= span.high or (span.log and span.low <= 0):
                raise draft.error(at, "low must be below high, and above 0 on a log scale")
            if _holds_fractions(_checked_run(_varied(draft, at, key, span.low)), key):
                span = span.model_copy(update={"low": float(span.low), "high": float(span.high)})
            space[key], tried = span.model_dump(), [span.low, span.high]
        else:
            raise draft.error(at, "must be a list of choices, or a range such as {low: 1, high: 4}")
        for value in tried:
            _checked_run(_varied(draft, at, key, value))
    return space


def _holds_fractions(config: Config, key: str) -> bool:
    node: Any = config.model_dump()
    for part in folded(tuple(key.split("."))):
        node = node[0] if isinstance(node, list) and str(part).isdecimal() else node
        node = node.get(part, node) if isinstance(node, dict) else node
    return isinstance(node[0] if isinstance(node, list) else node, float)


def _located(choice: Any, base: Path) -> Any:
    return relocate(choice, base, must_exist=True) if isinstance(choice, str) else choice

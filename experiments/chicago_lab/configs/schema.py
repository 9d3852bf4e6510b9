"""Every key of a config. The JSON Schema and the docs' reference are made from these classes."""

# mypy: disable-error-code="valid-type"

import functools
from typing import Annotated, Any, ClassVar, Literal

import pydantic
from pydantic import Field, WithJsonSchema

from chicago_agents.base.agent import DECISIONS
from chicago_agents.envs.single_seat import checked_decisions
from chicago_agents.networks.shapes import MAX_LAYERS, MAX_WIDTH
from chicago_env.cards.rules import as_rules
from chicago_env.cards.start import checked_players
from chicago_env.dice.rules import checked_dice_players
from chicago_lab.configs.fields import (
    AGENT_FORMS,
    AgentName,
    Entry,
    Mistake,
    Rate,
    Section,
    full_rules,
    is_class,
    lower_case,
    one_or_more,
    rules_schema,
    word_or_class,
    written_as,
)
from chicago_lab.configs.learners.base import LEARNERS, Learner
from chicago_lab.configs.learners.custom import CUSTOM
from chicago_lab.configs.learners.ppo import MAX_ROLLOUT, PPO
from chicago_lab.tournaments.settings import MAX_ENTRANTS, Number, TournamentOptions, Whole

CONFIG_VERSION = 4
MAX_STEPS = 10**13
MAX_RUNS = 1000
TRAINED = "trained"

Seed = Annotated[Whole, Field(ge=0, lt=2**128)]
Width = Annotated[Whole, Field(ge=1, le=MAX_WIDTH)]
Decision = Literal["discard", "call", "trick"]


def _choice(*words: str) -> Any:
    return Annotated[Literal[words], pydantic.BeforeValidator(lower_case)]


def _decisions(value: Any) -> Any:
    listed = value.replace(",", " ").split() if isinstance(value, str) else value
    return checked_decisions(DECISIONS if lower_case(value) == "all" else listed)


class Opponent(Entry):
    weight: Number = Field(1, ge=0, le=1e9, description="Its share of the rivals' seats.")


class Entrant(Entry):
    label: str | None = Field(
        None, coerce_numbers_to_str=True, description="Its name in the standings."
    )


class Network(Section):
    short_form: ClassVar[str] = "kind"

    kind: word_or_class("cards", "mlp") = Field(
        "cards",
        description="`mlp`; `cards`, which adds one scorer shared by the hand's cards; or your own "
        "`file.py:Class`, whose settings the other keys then are.",
    )
    hidden: one_or_more(Width, MAX_LAYERS) = Field([128, 64], description="The trunk's widths.")
    card_width: Width = Field(
        32, description="The card scorer's width; at most 256 in policy iteration."
    )
    activation: _choice("relu", "tanh") = Field("relu", description="`relu` or `tanh`.")
    history: bool = Field(
        False,
        description="Also read the round card by card. Under PPO, table customs imply it.",
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        kinds = (
            [data[k] for k in data if str(k).lower() == "kind"] if isinstance(data, dict) else []
        )
        if kinds and is_class(kinds[0]):
            return {"kind": data}
        return cls.folded_keys(data)

    @pydantic.model_serializer(mode="wrap")
    def _without_unused_keys(self, dump: Any) -> Any:
        return {"kind": self.kind} if is_class(self.kind) else dump(self)


class Imitate(Section):
    short_form: ClassVar[str] = "agent"

    agent: AgentName | None = Field(
        None, description="The teacher, which labels the states the pupil reaches."
    )
    data: str | None = Field(
        None, description="In its place, a Parquet file or a folder of game records."
    )
    steps: Whole = Field(500_000, ge=1, le=MAX_STEPS, description="Decisions to label.")
    learning_rate: Rate = Field([4e-3, 2e-4], description="Adam's step size; a schedule.")
    minibatch: Whole = Field(512, ge=2, le=MAX_ROLLOUT, description="Decisions per gradient step.")
    epochs: Whole = Field(1, ge=1, le=1000, description="Passes over each rollout.")

    @pydantic.model_validator(mode="after")
    def _has_one_source(self) -> "Imitate":
        if (self.agent is None) == (self.data is None):
            raise Mistake((), "name either an 'agent' or the 'data' to learn from")
        return self


class Selection(Section):
    rivals: one_or_more(AgentName, MAX_ENTRANTS - 1, AGENT_FORMS) = Field(
        "basic", description="A checkpoint plays as one seat among copies of each."
    )
    games: Whole = Field(2000, ge=1, le=10**9, description="Games per rival and player count.")
    keep: _choice("best", "last") = Field(
        "best", description="`best` or `last`. With few games, the best may only be the luckiest."
    )
    exploitability: bool = Field(
        True, description="In a small game, also measure each one exactly."
    )


_NAMED = sorted(LEARNERS.keys() - {CUSTOM}, reverse=True)
# A section for each learner that has settings, under its name.
_SECTIONS: dict[str, Any] = {
    name: (section, Field(default_factory=dict, description=section.__doc__))
    for name in _NAMED
    if (section := LEARNERS[name].settings)
}
_LearnerKeys: Any = pydantic.create_model("LearnerKeys", __base__=Section, **_SECTIONS)


class _SharedKeys(Section):
    algorithm: word_or_class(*_NAMED) = Field(
        PPO, description=f"{', '.join(f'`{n}`' for n in _NAMED)}, or your own `file.py:Class`."
    )
    steps: Whole = Field(
        2_000_000,
        ge=0,
        le=MAX_STEPS,
        description="Decisions to learn from, rounded up to whole updates.",
    )
    decisions: written_as(list[Decision], _decisions, list[Decision] | str) = Field(
        list(DECISIONS), description="What the policy decides: any of `discard`, `call`, `trick`."
    )
    partner: AgentName = Field("basic", description="Makes the seat's other decisions.")
    opponents: one_or_more(Opponent, 100, AGENT_FORMS) = Field(
        "basic", description="A pool of agents, each with a `weight`; also `self` and `snapshots`."
    )
    snapshots: Whole = Field(
        8, ge=1, le=100, description="How many of the latest checkpoints `snapshots` stands for."
    )
    reward: _choice("chance", "win", "lead", "points") = Field(
        "chance",
        description="`win`, or the change in `lead`, `points` or `chance` of winning. "
        "With `rounds` the default is `lead`.",
    )
    episode: _choice("auto", "round", "game") = Field(
        "auto", description="`round` or `game`. `auto` is `game` for the reward `win` alone."
    )
    network: Network | None = Field(None, description="By default `start`'s, or else `cards`.")
    start: AgentName | None = Field(
        None, description="A model, run folder, `ppo` or `champion` to go on from."
    )
    imitate: Imitate | None = Field(
        None,
        description="An agent or a dataset to learn before PPO; or your algorithm's teacher.",
    )
    checkpoints: Whole = Field(10, ge=1, le=1000, description="How many to save and evaluate.")
    selection: Selection = Field(default_factory=dict, description="How the best one is chosen.")  # type: ignore[assignment]
    device: Annotated[str, pydantic.BeforeValidator(lower_case)] = Field(
        "cpu", description="`cpu`, `auto`, or a torch device such as `cuda:0` or `mps`."
    )
    threads: Whole = Field(1, ge=1, le=256, description="Torch's threads; they affect rounding.")


class Train(_LearnerKeys, _SharedKeys):
    @property
    def learner(self) -> Learner:
        return LEARNERS.get(self.algorithm) or LEARNERS[CUSTOM]

    @pydantic.model_validator(mode="after")
    def _complete(self) -> "Train":
        if not sum(opponent.weight for opponent in self.opponents):
            raise Mistake(("opponents",), "at least one opponent needs a weight above 0")
        if self.episode == "round" and self.reward == "win":
            why = "with the reward 'win' only a game's last round would count; use 'game'"
            raise Mistake(("episode",), why)
        if not self.steps and (self.imitate is None or is_class(self.algorithm)):
            raise Mistake(("steps",), "must be at least 1, unless there is an agent to imitate")
        self._refuse_unused_keys()
        if self.network is None and self.start is None and not is_class(self.algorithm):
            object.__setattr__(self, "network", Network())  # type: ignore[call-arg]
        return self

    def _refuse_unused_keys(self) -> None:
        others = (name for name in _SECTIONS if name != self.algorithm)
        for key in (*others, *self.learner.ignored_keys):
            section, _, name = key.rpartition(".")
            if (owner := getattr(self, section) if section else self) is None:
                continue
            field, value = type(owner).model_fields[name], getattr(owner, name)
            if value != (type(value)() if field.default_factory else field.default):
                why = f"has no effect on the algorithm {self.algorithm}; leave it out"
                raise Mistake(tuple(key.split(".")), why)


class Tournament(Section, TournamentOptions):
    agents: one_or_more(Entrant, MAX_ENTRANTS, AGENT_FORMS) = Field(
        "basic", description="The entrants, each with an optional `label`. `trained` joins them."
    )
    fallback: AgentName | None = Field(None, description="The agent that then moves for it.")
    players: Whole | None = Field(None, description="By default the config's, or its first.")
    seed: Seed | None = Field(None, description="Of its deals; by default the config's.")


class Range(Section):
    low: Whole | Number = Field(description="The least value.")
    high: Whole | Number = Field(description="The greatest value.")
    log: bool = Field(False, description="Search on a logarithmic scale.")


class Tune(Section):
    trials: Whole = Field(20, ge=1, le=MAX_RUNS, description="How many runs to try.")
    at_once: Whole = Field(4, ge=1, le=MAX_RUNS, description="Trials proposed at a time.")
    space: dict[str, Any] = Field(
        min_length=1, description="By dotted key: a list of choices, or `{low, high, log}`."
    )


class Config(Section):
    """A Chicago Lab experiment."""

    version: Whole = Field(CONFIG_VERSION, ge=1, description="Of the config format.")
    seed: Seed = Field(0, description="Decides every deal, and all chance in training.")
    game: _choice("cards", "dice") = Field("cards", description="`cards` or `dice`.")
    players: one_or_more(Whole, 16) = Field(2, description="Seats; a list trains on them all.")
    rules: Annotated[Any, WithJsonSchema(rules_schema())] = Field(
        None, description="A preset's name, or a mapping of house rules and maybe a `preset`."
    )
    train: Train | None = Field(None, description="Without it, the run is only a tournament.")
    tournament: Tournament = Field(default_factory=dict, description="The closing tournament.")  # type: ignore[assignment]
    seeds: Annotated[Whole, Field(ge=1, le=MAX_RUNS)] | list[Seed] | None = Field(
        None, description="Repeat the run for a list of seeds, or for this many from `seed` up."
    )
    grid: dict[str, list[Any]] | None = Field(
        None, description="By dotted key, its values. Every combination is run."
    )
    variants: dict[str, dict[str, Any] | None] | None = Field(
        None, description="By name, the dotted keys that a variant changes."
    )
    tune: Tune | None = Field(None, description="The search that `chicago tune` makes.")

    @pydantic.field_validator("rules")
    @classmethod
    def _full_rules(cls, rules: Any, info: pydantic.ValidationInfo) -> dict[str, Any]:
        return full_rules(info.data.get("game", "cards"), rules)

    @pydantic.model_validator(mode="after")
    def _fits_together(self) -> "Config":
        check: Any = checked_dice_players
        if self.game == "cards":
            check = functools.partial(checked_players, rules=(rules := as_rules(self.rules)))
            train = self.train
            by_default = train and "reward" not in train.model_fields_set
            if rules.rounds and train and by_default and "reward" not in train.learner.ignored_keys:
                object.__setattr__(train, "reward", "lead")
        counts = [(("players",), count) for count in self.players]
        for key, count in [*counts, (("tournament", "players"), self.table_size)]:
            try:
                check(count)
            except ValueError as error:
                raise Mistake(key, str(error)) from None
        if self.train is None and len(counts) > 1:
            raise Mistake(("players",), "a tournament has one size; put several under 'grid'")
        if self.train is not None and self.game == "dice":
            raise Mistake(
                ("train",), "the dice game has no decisions, so there is nothing to train"
            )
        if self.train is not None and self.train.ppo.games < len(counts):
            raise Mistake(("train", "ppo", "games"), "must be at least one for each player count")
        if isinstance(self.seeds, list) and not 0 < len(set(self.seeds)) == len(self.seeds):
            raise Mistake(("seeds",), "must list one or more seeds, each once")
        # The trained policy always enters, so naming it changes nothing.
        rivals = [one for one in self.tournament.agents if one.agent.lower() != TRAINED]
        if self.train is not None and rivals:
            object.__setattr__(self.tournament, "agents", rivals)
        return self

    @property
    def table_size(self) -> int:
        """Of the closing tournament."""
        chosen = self.tournament.players
        return self.players[0] if chosen is None else chosen


def json_schema() -> dict[str, Any]:
    schema = Config.model_json_schema()
    for section in (Network, Imitate):
        name = section.__name__
        schema["$defs"][name] = {"anyOf": [schema["$defs"][name], {"type": "string"}]}
    own = {"properties": {"kind": {"type": "string", "pattern": ":"}}, "required": ["kind"]}
    schema["$defs"]["Network"]["anyOf"].append({"type": "object"} | own)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema

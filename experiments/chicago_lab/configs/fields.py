"""The kinds of value in a config, each with the short forms that people write."""

import typing
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar

import pydantic
from pydantic import BeforeValidator, Field
from pydantic.fields import FieldInfo

from chicago_agents.base.names import join_name, split_name
from chicago_env.cards.rules import PRESETS, Rules, as_rules, stored_fields
from chicago_env.checks import suggestion
from chicago_env.dice.rules import DiceRules, as_dice_rules
from chicago_lab.configs.reader import Key, folded, scalar
from chicago_lab.tournaments.settings import Number

_FLAG_WORDS = {"yes": True, "on": True, "no": False, "off": False}
# What SB3's users will write first.
_OTHER_NAMES = {
    "total_timesteps": "steps",
    "timesteps": "steps",
    "n_envs": "games",
    "n_steps": "rollout",
    "batch_size": "minibatch",
    "n_epochs": "epochs",
    "lr": "learning_rate",
    "ent_coef": "entropy",
    "vf_coef": "value_weight",
    "net_arch": "hidden",
    "opponent": "opponents",
}


class Mistake(ValueError):
    """A bad value at `key`, which starts from the part of the config that is being checked."""

    def __init__(self, key: Key, why: str) -> None:
        super().__init__(why)
        self.key = key


class Section(pydantic.BaseModel):
    """A mapping of known keys. A bare value stands for the key `short_form`, if there is one."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True
    )
    short_form: ClassVar[str | None] = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        return cls.folded_keys(data)

    @classmethod
    def folded_keys(cls, data: Any) -> Any:
        if cls.short_form and isinstance(data, str):
            return {cls.short_form: data}
        if data is None:  # a heading with all its lines commented out
            return {}
        if not isinstance(data, Mapping):
            return data
        known = {folded((str(key),))[0]: value for key, value in data.items()}
        for key in known:
            if key not in cls.model_fields:
                raise Mistake((key,), f"unknown key; {cls._hint(str(key))}")
        return known

    @classmethod
    def _hint(cls, key: str) -> str:
        meant = _OTHER_NAMES.get(key, key)
        found = [name for name in all_keys(cls) if name.rpartition(".")[2] == meant]
        return (
            f"did you mean {min(found, key=len)!r}?" if found else suggestion(key, cls.model_fields)
        )


def all_keys(section: type[pydantic.BaseModel]) -> dict[str, FieldInfo]:
    """The fields of a section and of the sections in it, by dotted key."""
    keys = {}
    for name, field in section.model_fields.items():
        keys[name] = field
        for kind in (field.annotation, *typing.get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section) and not issubclass(kind, Entry):
                keys |= {f"{name}.{key}": inner for key, inner in all_keys(kind).items()}
    return keys


def written_as(kind: Any, read: Callable[[Any], Any], forms: Any) -> Any:
    """The type `kind`, which `read` makes of any of the `forms` that editors should accept."""
    return Annotated[kind, BeforeValidator(read, json_schema_input_type=forms)]


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def one_or_more(kind: Any, longest: int, forms: Any = None) -> Any:
    list_of: Any = list
    listed: Any = Annotated[list_of[kind], Field(min_length=1, max_length=longest)]
    return written_as(listed, as_list, list_of[forms or kind] | (forms or kind))


def lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def schedule(highest: float) -> Any:
    return one_or_more(Annotated[Number, Field(ge=0, le=highest)], 100)


Rate = schedule(1)


def agent_name(value: Any) -> str:
    """A name, or a mapping of `agent` and its settings, as a name that carries the settings."""
    if isinstance(value, Mapping):
        settings = {("agent" if k.lower() == "agent" else k): v for k, v in value.items()}
        if "agent" not in settings:
            raise ValueError("give the agent's name under the key 'agent', beside its settings")
        name, inline = split_name(agent_name(settings.pop("agent")))
        for key, setting in settings.items():
            is_agent = isinstance(setting, Mapping) and "agent" in setting
            inline[key] = agent_name(setting) if is_agent else setting
        return join_name(name, inline)
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"must be an agent's name, not {value!r}")
    return value.strip()


AGENT_FORMS: Any = str | dict[str, Any]
AgentName = written_as(str, agent_name, AGENT_FORMS)


def is_class(name: Any) -> bool:
    """Whether a value that may be one of a few words names a user's class instead."""
    return isinstance(name, str) and ":" in name


def word_or_class(*words: str) -> Any:
    """One of the words, or a class: its name, or a mapping of `kind` and its settings."""

    def read(value: Any) -> str:
        if isinstance(value, Mapping):
            value = {"agent" if k.lower() == "kind" else k: v for k, v in value.items()}
            value = agent_name(value) if "agent" in value else value
        if is_class(value):
            return value.strip()
        word = folded((value,))[0] if isinstance(value, str) else None
        if word not in words:
            hint = suggestion(value, words)
            raise ValueError(f"{value!r} is unknown; {hint} (or name a class, as in mine.py:Mine)")
        return str(word)

    return written_as(str, read, AGENT_FORMS)


class Entry(Section):
    """An agent in a list. Keys other than the entry's own are the agent's settings."""

    agent: AgentName = Field(description="The agent's name.")  # type: ignore[valid-type]

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, cls):
            return data
        if not isinstance(data, Mapping):
            return {"agent": agent_name(data)}
        own = {k: v for k, v in data.items() if k.lower() in cls.model_fields.keys() - {"agent"}}
        agent = agent_name({key: value for key, value in data.items() if key not in own})
        return {"agent": agent} | {key.lower(): value for key, value in own.items()}


def _rule_value(value: Any, words: Mapping[str, Any]) -> Any:
    """A number or a flag may be in quotes, as it may elsewhere in a config."""
    if isinstance(value, list):
        return [_rule_value(item, words) for item in value]
    if isinstance(value, str) and value:
        return words.get(value.lower(), scalar(value))
    return value


def full_rules(game: str, rules: Any) -> dict[str, Any]:
    """Every field of the game's rules. Each is checked alone, so that an error has its key."""
    read: Any = as_rules if game == "cards" else as_dice_rules
    if isinstance(rules, Mapping):
        flags = {key for key, value in vars(read(None)).items() if isinstance(value, bool)}
        rules = {folded((key,))[0]: value for key, value in rules.items()}
        for key, value in rules.items():
            if key != "preset":
                rules[key] = _rule_value(value, _FLAG_WORDS if key in flags else {"none": None})
            try:
                read({key: rules[key]})
            except ValueError as error:
                raise Mistake((key,), str(error)) from None
    fields = stored_fields(read(rules))
    return {key: list(v) if isinstance(v, tuple) else v for key, v in fields.items()}


def rules_schema() -> dict[str, Any]:
    preset = {"enum": list(PRESETS)}
    forms: list[Any] = [preset, {"type": "null"}]
    for rules in (Rules, DiceRules):
        fields = pydantic.TypeAdapter(rules).json_schema()["properties"] | {"preset": preset}
        forms.append({"type": "object", "properties": fields, "additionalProperties": False})
    return {"anyOf": forms}

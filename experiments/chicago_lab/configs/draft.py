"""A config before it is checked, which remembers where each of its values was written."""

import copy
import dataclasses
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pydantic

from chicago_agents.base.agent import Agent
from chicago_agents.plugins.classes import learner_name
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules
from chicago_env.checks import suggestion
from chicago_env.dice.rules import DiceRules
from chicago_lab.configs.fields import Mistake
from chicago_lab.configs.reader import MAX_DEPTH, Key, dotted, folded, read_file, read_text
from chicago_lab.configs.schema import CONFIG_VERSION, Config
from chicago_lab.tournaments.settings import Sequential

SHIPPED = Path(__file__).with_name("shipped")
CONFIG_FILE = "config.yaml"
COMMAND_LINE = "--set"

# The key that a bare word stands for, when a deeper key is then set beside it.
_SHORT_FORMS = {"rules": "preset", "network": "kind", "algorithm": "kind"}


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}


def _find(name: str) -> Path:
    path, shipped = Path(name).expanduser(), shipped_configs()
    for candidate in (path, path / CONFIG_FILE):
        # A folder that an earlier run left under a shipped config's name must not hide it.
        if candidate.is_file() and not (candidate != path and name.lower() in shipped):
            return candidate
    if name.lower() in shipped:
        return shipped[name.lower()]
    if path.is_dir():
        raise ValueError(f"the folder {path} has no {CONFIG_FILE}; name a config file")
    hint = suggestion(path.stem, shipped)
    raise ValueError(f"there is no config file {name}, nor a shipped config of that name; {hint}")


@dataclasses.dataclass
class Draft:
    name: str
    data: dict[str, Any]
    base: Path  # what its paths are relative to
    origins: dict[Key, str]  # by folded key
    objects: dict[str, Agent] = dataclasses.field(default_factory=dict)  # by their stand-in names

    @classmethod
    def of(cls, source: str | os.PathLike[str] | Mapping[str, Any]) -> "Draft":
        """From a file, a run folder, a shipped config's name, or a mapping."""
        if isinstance(source, Mapping):
            draft = cls("run", {}, Path.cwd(), {(): "the config"})
            draft.data = draft.plain(source)
            return draft
        path = _find(os.fspath(source))
        data, lines = read_file(path)
        if not isinstance(data, dict):
            raise ValueError(f"{path}, line 1: a config is a mapping of keys, such as 'seed: 0'")
        origins = {key: f"{path}, line {line}" for key, line in lines.items()}
        base = Path.cwd() if path.parent == SHIPPED else path.absolute().parent
        return cls(base.name if path.name == CONFIG_FILE else path.stem, data, base, origins)

    def plain(self, value: Any, depth: int = 0) -> Any:
        """Python's values as a config's. An agent object gets a name that stands in for it."""
        if depth > MAX_DEPTH:
            raise ValueError(f"a config nests at most {MAX_DEPTH} deep")
        if isinstance(value, Rules | DiceRules):
            value = dataclasses.asdict(value)
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if isinstance(value, Mapping):
            return {str(key): self.plain(inner, depth + 1) for key, inner in value.items()}
        if isinstance(value, list | tuple | range):
            return [self.plain(inner, depth + 1) for inner in value]
        if value is None or isinstance(value, str | int | float | os.PathLike):
            return os.fspath(value) if isinstance(value, os.PathLike) else value
        if learner := learner_name(value):
            return learner
        agent = resolve(value)
        word = re.sub(r"\W+", "_", agent.name)
        name = f"<object {len(self.objects) + 1} {word}>"
        self.objects[name] = agent
        return name

    def origin(self, key: Key) -> str:
        key = folded(key)
        return next(
            self.origins[key[:n]] for n in range(len(key), -1, -1) if key[:n] in self.origins
        )

    def error(self, key: Key, why: object) -> ValueError:
        return ValueError(f"{self.origin(key)}: {dotted(key) + ': ' if key else ''}{why}")

    def changed(self, dotted_key: str, value: Any, origin: str) -> "Draft":
        """A copy with one value replaced."""
        parts = [part.strip() for part in dotted_key.split(".")]
        if not all(parts) or len(parts) > MAX_DEPTH:
            raise ValueError(f"{origin}: {dotted_key!r} is not a key such as 'train.steps'")
        key = tuple(int(part) if part.isdecimal() else part for part in parts)
        try:
            data = _replaced(self.data, key, copy.deepcopy(value), "")
        except IndexError:
            raise ValueError(f"{origin}: {dotted_key}: that list has no such place") from None
        key = folded(key)
        origins = {known: at for known, at in self.origins.items() if known[: len(key)] != key}
        origins = dict.fromkeys((key[:n] for n in range(1, len(key) + 1)), origin) | origins
        return dataclasses.replace(self, data=data, origins=origins)

    def with_setting(self, setting: str) -> "Draft":
        """A copy with a `key=value` from the command line, the value being YAML."""
        key, equals, text = setting.partition("=")
        if not equals:
            raise ValueError(f"{COMMAND_LINE} takes key=value, such as seed=1, not {setting!r}")
        return self.changed(key, read_text(text, f"{COMMAND_LINE} {key}").data, COMMAND_LINE)

    def config(self) -> Config:
        version = self.data.get("version")
        if isinstance(version, int) and version > CONFIG_VERSION:
            why = f"this release reads up to version {CONFIG_VERSION}; upgrade chicago-lab"
            raise self.error(("version",), why)
        try:
            return Config.model_validate(self.data)
        except pydantic.ValidationError as errors:
            raise self.error(*self.explain(errors)) from None

    def explain(self, errors: pydantic.ValidationError, within: Key = ()) -> tuple[Key, str]:
        """The key of the first mistake, and what is wrong with it."""
        first = errors.errors()[0]
        # Of the forms that a value may take, the one that got deepest was meant.
        error = max((e for e in errors.errors() if e["loc"][:1] == first["loc"][:1]), key=_depth)
        key, cause = (*within, *error["loc"]), error.get("ctx", {}).get("error")
        if error["type"] == "missing":
            return key, "this key is needed"
        if isinstance(cause, Mistake):
            return (*self.written(key), *cause.key), str(cause)
        if error["type"] == "extra_forbidden":  # in the one mapping that is not a `Section`
            return key, f"unknown key; {suggestion(key[-1], Sequential.model_fields)}"
        if cause is not None:
            return self.written(key), str(cause)
        why = re.sub(r"^\w+ should", "must", error["msg"]).split(", unable")[0]
        why = re.sub(r"a valid dictionary.*", "a mapping of keys", why).replace("a valid", "a")
        why = re.sub(r" after validation.*|, got a number.*", "", why)
        why = why.replace("a integer", "a whole number").replace("a boolean", "true or false")
        return self.written(key), f"{why}, not {repr(error['input'])[:80]}"

    def written(self, key: Key) -> Key:
        """The key without the steps that pydantic adds for short forms and unions."""
        node: Any = self.data
        written: list[str | int] = []
        for part in key:
            if isinstance(node, dict):
                node = {folded((name,))[0]: inner for name, inner in node.items()}
                if folded((part,))[0] in node:
                    node, written = node[folded((part,))[0]], [*written, part]
            elif isinstance(node, list) and isinstance(part, int):
                node, written = node[part], [*written, part]
        return tuple(written)


def _depth(error: Any) -> int:
    return len(error["loc"]) if error["loc"][:1] == ("seeds",) else 0


def _replaced(node: Any, key: Key, value: Any, name: str | int) -> Any:
    if not key:
        return value
    if isinstance(key[0], int):
        items = list(node) if isinstance(node, list) else [node]
        items[key[0]] = _replaced(items[key[0]], key[1:], value, key[0])
        return items
    if isinstance(node, list):
        raise IndexError(key[0])
    if isinstance(node, str):
        node = {_SHORT_FORMS.get(str(name), "agent"): node}
    mapping = dict(node) if isinstance(node, dict) else {}
    spelt = next((known for known in mapping if folded((known,)) == folded(key[:1])), key[0])
    mapping[spelt] = _replaced(mapping.get(spelt), key[1:], value, folded(key)[0])
    return mapping

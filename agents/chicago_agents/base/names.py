"""Agent names with settings, such as `mixed(call=heuristic(boldness=2), trick=bot.py:Bot)`."""

import json
import re
from typing import Any

MAX_NAME_LENGTH = 4096
MAX_NESTING = 16

# Each is imported on demand, so that naming one built-in does not load them all.
BUILT_INS = {
    "random": "scripted.random:Random",
    "basic": "scripted.basic:Basic",
    "heuristic": "scripted.heuristic.agent:Heuristic",
    "odds": "bots.odds:Odds",
    "search": "bots.search:Search",
    "ppo": "bots.ppo:Ppo",
    "champion": "bots.champion:Champion",
    "best_response": "bots.best_response:BestResponse",
    "program": "programs.agent:Program",
    "mixed": "bots.mixed:NamedMixed",
}
# The latest of each that takes a `version`.
VERSIONS = {"ppo": 2, "champion": 3, "search": 2, "heuristic": 2, "odds": 2}

_SETTING = re.compile(r"\s*([A-Za-z_]\w*)\s*=(.*)", re.DOTALL)
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|(?<==)\s*'[^']*'|[()\[\]{},]""")
_WORDS = {"true": True, "false": False, "none": None, "null": None}


def split_name(text: str) -> tuple[str, dict[str, Any]]:
    """The bare name and its settings. A value is a number, true, false, none, JSON or text."""
    if len(text) > MAX_NAME_LENGTH:
        raise ValueError(f"an agent's name is limited to {MAX_NAME_LENGTH:,} characters")
    text = text.strip()
    opening = _opening(text)
    if opening is None:
        return text, {}
    settings: dict[str, Any] = {}
    for item in _split_items(text[opening + 1 : -1]):
        setting = _SETTING.fullmatch(item)
        if setting is None:
            raise ValueError(f"write each setting in {text!r} as key=value, not {item.strip()!r}")
        if setting[1] in settings:
            raise ValueError(f"the setting {setting[1]!r} is repeated in {text!r}")
        settings[setting[1]] = _value(setting[2].strip())
    return text[:opening].strip(), settings


def _opening(text: str) -> int | None:
    """Where the settings start. Brackets that close before the end are part of a path."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        if token[0] == "(":
            start, depth = start if depth else token.start(), depth + 1
        elif token[0] == ")" and depth:
            depth -= 1
            if depth == 0 and token.end() == len(text):
                inside = text[start + 1 : -1]
                return start if "=" in inside or not inside.strip() else None
    if depth and "=" in text[start:]:
        raise ValueError(f"the settings in {text!r} lack their closing bracket")
    return None


def join_name(name: str, settings: dict[str, Any]) -> str:
    """The inverse of `split_name`."""
    listed = ", ".join(f"{key}={_text(value)}" for key, value in settings.items())
    return f"{name}({listed})" if settings else name


def _text(value: Any) -> str:
    if isinstance(value, str) and _is_bare(value):
        return value
    return json.dumps(value, default=str)


def _is_bare(text: str) -> bool:
    """Whether text reads back as itself without quotes, also with another setting after it."""
    balanced = text.count("(") == text.count(")") and text.count('"') % 2 == 0
    return balanced and _value(text.strip()) == text and _split_items(f"{text},x") == [text, "x"]


def _split_items(text: str) -> list[str]:
    items, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth > MAX_NESTING:
            raise ValueError(f"an agent's settings may nest at most {MAX_NESTING} deep")
        if token[0] == "," and depth == 0:
            items.append(text[start : token.start()])
            start = token.end()
    return [item for item in (*items, text[start:]) if item.strip()]


def _value(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    for read in (int, float, json.loads):
        try:
            return read(text)
        except ValueError:
            continue
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text

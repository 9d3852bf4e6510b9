"""Saying how stored settings have changed."""

import json
from typing import Any

_MISSING = object()
# Their order decides the numbers of a sweep's folders, and what a search draws.
_ORDERED = ("variants", "tune.space")


def edits(then: Any, now: Any, key: str = "") -> dict[str, str]:
    """By dotted key, a phrase for each value that is not as it was."""
    if not (isinstance(then, dict) and isinstance(now, dict)):
        return {} if then == now else {key: f"{key} was {_shown(then)} and is now {_shown(now)}"}
    found: dict[str, str] = {}
    for name in then | now:
        inner = f"{key}.{name}" if key else name
        found |= edits(then.get(name, _MISSING), now.get(name, _MISSING), inner)
    if key in _ORDERED and then.keys() == now.keys() and list(then) != list(now):
        found[key] = f"{key} is in another order"
    return found


def refuse_edits(path: Any, found: dict[str, str]) -> None:
    if found:
        raise ValueError(
            f"cannot resume, since {path} was edited: {'; '.join(list(found.values())[:5])}. "
            "Put that back as it was, or start again in another folder"
        )


def _shown(value: Any) -> str:
    return "missing" if value is _MISSING else json.dumps(value, ensure_ascii=False)[:80]

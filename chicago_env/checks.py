"""Checks on arguments, with messages that name the argument and the fix."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Set
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or int(value) < low
        or (high is not None and int(value) > high)
    ):
        span = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be true or false, not {value!r}")
    return bool(value)


def listed(name: str, values: Any, example: str) -> list[Any]:
    """The items of a list, tuple, array or iterator. Text, mappings and sets have no such order."""
    try:
        if not isinstance(values, str | bytes | Mapping | Set):
            return list(values)
    except TypeError:
        pass
    raise ValueError(f"{name} must be a list such as {example}, not {values!r}")


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    """The choice that `value` spells, in any letter case."""
    if not isinstance(value, str) or value.lower() not in choices:
        raise ValueError(f"unknown {name} {value!r}; {suggestion(value, choices)}")
    return value.lower()


def suggestion(word: object, known: Iterable[str]) -> str:
    """The end of an error message: the nearest known name, or else all of them."""
    names = list(known)
    nearest = difflib.get_close_matches(str(word).lower(), names, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"


class Fixed:
    """A setting that only a constructor gives, since a later value would have no effect."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, owner: Any, value: Any) -> None:
        if self._name in vars(owner):
            raise AttributeError(
                f"{self._name} is fixed when an environment is made; make another to change it"
            )
        vars(owner)[self._name] = value

    if TYPE_CHECKING:  # without it, reading the setting is as quick as any attribute

        def __get__(self, owner: Any, kind: Any = None) -> Any: ...

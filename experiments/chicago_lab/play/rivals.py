"""Telling rivals apart by what they are, since a name can be respelled or given to another."""

import functools
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from chicago_agents.base.agent import Agent
from chicago_env.records.record import checked_names
from chicago_env.rendering.labels import short_labels
from chicago_lab.play.saved import earlier_names, without_fingerprint

# The first is the one that the browser advises a newcomer to try.
BUILT_IN_RIVALS = ("basic", "champion", "search", "odds", "heuristic", "ppo", "random")
EARLIER_RIVALS = {old for name in BUILT_IN_RIVALS for old in earlier_names(name)}
LABEL_WIDTH = 32
_DIGITS_NOTED, _DIGITS_SHOWN = 12, 6


def fingerprints_of(agents: Iterable[Agent]) -> dict[str, str]:
    """By name. A built-in has none, since its name says what it is, until it has a new version."""
    return {
        agent.name: agent.fingerprint()[:_DIGITS_NOTED]
        for agent in agents
        if agent.name not in BUILT_IN_RIVALS or without_fingerprint(agent.name) != agent.name
    }


def _opening(name: str) -> str:
    return f'The rival "{checked_names([name], 1)[0]}" has the fingerprint '


def newcomers(fingerprints: Mapping[str, str], note: str) -> str:
    """Sentences on the rivals that are new to a record's note, which outlasts the saved game."""
    return " ".join(
        f"{_opening(name)}{own}."
        for name, own in fingerprints.items()
        if own not in Rival.noted(name, note).fingerprints[-1:]
    )


def as_played(name: str, note: str) -> str:
    """The rival of a finished game, whose record does not say which release played it."""
    return name if Rival.noted(name, note).fingerprints else without_fingerprint(name)


@functools.lru_cache(maxsize=1000)
def plain_name(name: str) -> str:
    """The same for `runs/strong` and `./runs/strong/`."""
    path, bracket, settings = name.partition("(")
    return os.path.normpath(path) + bracket + settings


class Rival(NamedTuple):
    name: str
    # Empty where the name says what it is, or in an earlier release's game. Several if it changed
    # in mid-game.
    fingerprints: tuple[str, ...]

    @classmethod
    def noted(cls, name: str, note: str) -> "Rival":
        found = re.findall(rf"{re.escape(_opening(name))}([0-9a-f]+)\.", note) if note else ()
        return cls(name, tuple(found))

    @property
    def identity(self) -> tuple[str, ...]:
        return self.fingerprints or ("named", plain_name(self.name))


def rival_labels(latest_first: Iterable[Rival]) -> dict[tuple[str, ...], str]:
    """By identity: its latest name, with what tells it from any other of that name."""
    latest: dict[tuple[str, ...], Rival] = {}
    for rival in dict.fromkeys(latest_first):
        latest.setdefault(rival.identity, rival)
    uses = Counter(plain_name(rival.name) for rival in latest.values())
    names = short_labels([rival.name for rival in latest.values()], LABEL_WIDTH)
    labels = {}
    for name, (identity, rival) in zip(names, latest.items(), strict=True):
        which = ", then ".join(each[:_DIGITS_SHOWN] for each in rival.fingerprints) or "earlier"
        alone = uses[plain_name(rival.name)] == 1 and len(rival.fingerprints) < 2
        labels[identity] = name if alone else f"{name} [{which}]"
    return labels

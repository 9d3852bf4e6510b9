"""Agents' names as earlier releases stored them, when they meant earlier versions."""

from chicago_agents.base.names import join_name, split_name

# By release, the version that a plain name meant, where there has since been a later one.
_SCRIPTED = {"search": 1, "heuristic": 1, "odds": 1}
_MEANT = {1: _SCRIPTED | {"ppo": 1, "champion": 1}, 2: _SCRIPTED | {"champion": 2}}
# By format, the release of each earlier version.
_RELEASES = {
    "config": {1: 1, 2: 1, 3: 2},
    "model": {1: 1, 2: 1, 3: 2},
    "tournament": {1: 1, 2: 1, 3: 2},
    "saved game": {1: 1, 2: 2},
}
# The settings by which built-ins and models name other agents. A plug-in's are its own affair.
_NAMING = ("discard", "call", "trick", "playout", "discards", "partner")


def as_stored(name: str, stored_in: str, version: int) -> str:
    """What a name from this version of a format must now say, to mean the same agent."""
    release = _RELEASES[stored_in].get(version)
    return name if release is None else as_released(name, release)


def earlier_meanings(name: str) -> list[str]:
    return [as_released(name, release) for release in _MEANT]


def as_released(name: str, release: int) -> str:
    bare, settings = split_name(name)
    pinned = dict(settings)
    for key in () if bare.rpartition(":")[2].isidentifier() and ":" in bare else _NAMING:
        if isinstance(settings.get(key), str):
            pinned[key] = as_released(settings[key], release)
    if bare.lower() in _MEANT[release]:
        pinned.setdefault("version", _MEANT[release][bare.lower()])
    return name if pinned == settings else join_name(bare, pinned)

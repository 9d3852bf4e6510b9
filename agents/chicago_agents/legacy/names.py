"""Agents' names as they were stored before agents had versions."""

from chicago_agents.base.names import VERSIONS, join_name, split_name

# The settings by which built-ins and models name other agents. A plug-in's are its own affair.
_NAMING = ("discard", "call", "trick", "playout", "discards", "partner")


def as_first_released(name: str) -> str:
    """What a name from before agents had versions must now say, to mean the same agent."""
    bare, settings = split_name(name)
    pinned = dict(settings)
    for key in () if bare.rpartition(":")[2].isidentifier() and ":" in bare else _NAMING:
        if isinstance(settings.get(key), str):
            pinned[key] = as_first_released(settings[key])
    if bare.lower() in VERSIONS:
        pinned.setdefault("version", 1)
    return name if pinned == settings else join_name(bare, pinned)

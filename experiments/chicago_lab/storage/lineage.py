"""What a folder's results rest on, and whether that has changed since it was started."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_agents.base.names import BUILT_INS
from chicago_agents.base.versions import (
    ACT_BATCH,
    CHANCE_OF_WINNING,
    CHANGES,
    POLICY_SEARCH,
    VALUE_MODEL,
    changes_since,
    version_of,
)
from chicago_agents.models.value_agent import ValueAgent
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.classes import UserClass
from chicago_lab.legacy.fingerprints import first_fingerprint

ACCEPTED = "accepted_changes"


class Lineage:
    """Some agents by name, and the parts of the lab that they and their job use."""

    def __init__(self, agents: Mapping[str, Agent | UserClass], parts: Iterable[str]) -> None:
        self._agents = agents
        members = [
            m for agent in agents.values() if isinstance(agent, Agent) for m in agent.members()
        ]
        kinds = {type(member).name for member in members}
        for member in (member for member in members if isinstance(member, ValueAgent)):
            kinds |= {"odds", CHANCE_OF_WINNING}  # its networks read their tables
            kinds |= set() if member.shape.inputs_version == 1 else {VALUE_MODEL}
        if any(member.samples_posterior for member in members):
            kinds.add(POLICY_SEARCH)
        if any(isinstance(member, Plugin) and member.batched for member in members):
            kinds.add(ACT_BATCH)
        self._parts = sorted({*parts, *kinds & CHANGES.keys()})

    def describe(self) -> dict[str, Any]:
        return {
            "parts": {part: version_of(part) for part in self._parts},
            "agents": {name: agent.fingerprint() for name, agent in self._agents.items()},
        }

    def changed_agents(self, stored: dict[str, Any]) -> list[str]:
        # The first release recorded no parts, and later formats have a version 1 too.
        same = _same_as_in_version_1 if stored["version"] == 1 and "parts" not in stored else _same
        then = stored.get("agents", {})
        changed = (n for n, a in self._agents.items() if n in then and not same(a, then[n]))
        return [f"the agent {name} has changed" for name in changed]

    def changes(self, stored: dict[str, Any]) -> list[str]:
        """A part that the stored description does not list was at its first version."""
        then = stored.get("parts", {})
        found = [text for part in self._parts for text in changes_since(part, then.get(part, 1))]
        return found + self.changed_agents(stored)

    def carried_on(self, stored: dict[str, Any], folder: Path, accept: bool) -> dict[str, Any]:
        """The fields to store for going on in a folder. Changes are refused, or put on record."""
        changes = self.changes(stored)
        if changes and not accept:
            raise ValueError(
                f"cannot resume {folder}: {'; '.join(changes)}. Put that back as it was, start "
                "again in another folder, or add --accept-changes to go on and have it recorded"
            )
        accepted = [*stored.get(ACCEPTED, ()), *changes]
        return self.describe() | ({ACCEPTED: accepted} if accepted else {})


def is_built_in(agent: Agent) -> bool:
    return all(type(m).name in BUILT_INS and not m.files() for m in agent.members())


def _same(agent: Any, fingerprint: str) -> bool:
    return agent.fingerprint() == fingerprint


def _same_as_in_version_1(agent: Any, fingerprint: str) -> bool:
    """A built-in's name says all about it, while its hash then moved with any edit to the lab."""
    return is_built_in(agent) or first_fingerprint(agent) == fingerprint


def checked_lineage(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    """The content of a `run.json` or `tournament.json`, once it is known to be safe to compare."""
    kinds = {"parts": dict, "agents": dict, ACCEPTED: list}
    if not all(isinstance(stored.get(key, kind()), kind) for key, kind in kinds.items()) or not all(
        type(version) is int and version > 0 for version in stored.get("parts", {}).values()
    ):
        raise ValueError(f"{path} is damaged: it does not say what the folder was made with")
    return stored

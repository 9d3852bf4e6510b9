"""An agent put together from three others."""

import hashlib
from typing import Any

from chicago_agents.agent import DECISIONS, Agent, Player


class Mixed(Agent):
    """Takes its discards, calls and tricks from three other agents.

    discard, call, trick: any agent's name
    """

    name = "mixed"

    def __init__(self, discard: Any = "basic", call: Any = "basic", trick: Any = "basic") -> None:
        from chicago_agents.registry import resolve

        # One agent given twice stays one, so a plug-in keeps one memory for both decisions.
        given = (discard, call, trick)
        firsts = [given.index(part) for part in given]
        agents = {first: resolve(given[first]) for first in sorted(set(firsts))}
        self._parts = tuple(agents[first].parts()[phase] for phase, first in enumerate(firsts))

    def parts(self) -> tuple[Agent, ...]:
        return self._parts

    def new_player(self, seed: int | None) -> Player:
        players = {part: part.new_player(seed) for part in dict.fromkeys(self._parts)}
        by_decision = zip(DECISIONS, self._parts, strict=True)
        return MixedPlayer({decision: players[part] for decision, part in by_decision})

    def fingerprint(self) -> str:
        return hashlib.sha256("".join(p.fingerprint() for p in self._parts).encode()).hexdigest()


class MixedPlayer:
    def __init__(self, players: dict[str, Player]) -> None:
        self._players = players

    def as_agent(self) -> Mixed:
        """The same players as an agent again, so that the compiled ones stay compiled."""
        return Mixed(**self._players)

    def act(self, view: Any) -> str | int:
        return self._players.get(view.phase, self._players["discard"]).act(view)

    def round_over(self, view: Any) -> None:
        for player in {id(player): player for player in self._players.values()}.values():
            if hasattr(player, "round_over"):
                player.round_over(view)

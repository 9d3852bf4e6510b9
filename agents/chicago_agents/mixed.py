"""An agent put together from three others."""

import hashlib
from typing import Any

from chicago_agents.agent import DECISIONS, Agent, Player


class Mixed(Agent):
    """Takes its discards, calls and tricks from three other agents."""

    name = "mixed"

    def __init__(self, discard: Any = "basic", call: Any = "basic", trick: Any = "basic") -> None:
        from chicago_agents.registry import resolve

        # One name given twice is one agent, so a plug-in keeps one memory for both decisions.
        named = {part: resolve(part) for part in (discard, call, trick) if isinstance(part, str)}
        agents = [named[p] if isinstance(p, str) else resolve(p) for p in (discard, call, trick)]
        self._parts = tuple(agent.parts()[phase] for phase, agent in enumerate(agents))

    def parts(self) -> tuple[Agent, ...]:
        return self._parts

    def new_player(self, seed: int | None) -> Player:
        players = {part: part.new_player(seed) for part in dict.fromkeys(self._parts)}
        return MixedPlayer(dict(zip(DECISIONS, map(players.__getitem__, self._parts), strict=True)))

    def fingerprint(self) -> str:
        return hashlib.sha256("".join(p.fingerprint() for p in self._parts).encode()).hexdigest()


class MixedPlayer:
    def __init__(self, players: dict[str, Player]) -> None:
        self._players = players

    def act(self, view: Any) -> str | int:
        return self._players.get(view.phase, self._players["discard"]).act(view)

    def round_over(self, view: Any) -> None:
        for player in {id(player): player for player in self._players.values()}.values():
            if hasattr(player, "round_over"):
                player.round_over(view)

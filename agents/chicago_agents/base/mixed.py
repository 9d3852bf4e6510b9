"""An agent put together from three others."""

from typing import Any

from chicago_agents.base.agent import DECISIONS, Agent, Player


class Mixed(Agent):
    """Takes its discards, calls and tricks from three other agents."""

    name = "mixed"

    def __init__(self, *by_decision: Agent) -> None:
        self._parts = tuple(agent.parts()[phase] for phase, agent in enumerate(by_decision))

    def parts(self) -> tuple[Agent, ...]:
        return self._parts

    def new_player(self, seed: int | None) -> Player:
        players = {part: part.new_player(seed) for part in dict.fromkeys(self._parts)}
        by_decision = zip(DECISIONS, self._parts, strict=True)
        return MixedPlayer({decision: players[part] for decision, part in by_decision})

    def identity(self) -> dict[str, Any]:
        return dict(zip(DECISIONS, self._parts, strict=True))


class MixedPlayer:
    def __init__(self, players: dict[str, Player]) -> None:
        self.players = players

    def act(self, view: Any) -> str | int:
        return self.players.get(view.phase, self.players["discard"]).act(view)

    def round_over(self, view: Any) -> None:
        for player in {id(player): player for player in self.players.values()}.values():
            if hasattr(player, "round_over"):
                player.round_over(view)

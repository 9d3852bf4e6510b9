"""An agent put together from three others."""

from typing import Any

import numpy as np

from chicago_agents.base.agent import DECISION_OF_PHASE, DECISIONS, Agent, Player, checked_view
from chicago_agents.base.batches import knowledge_behind, step_of, whole_numbers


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
        return self.players.get(checked_view(view).phase, self.players["discard"]).act(view)

    def act_batch(self, step: Any) -> np.ndarray:
        knowledge, rules = knowledge_behind(step)
        actions = np.zeros(len(knowledge), np.int64)
        asked = DECISION_OF_PHASE[knowledge["public"]["phase"]]
        for index, decision in enumerate(DECISIONS):
            if len(rows := np.flatnonzero(asked == index)):
                player: Any = self.players[decision]
                if not hasattr(player, "act_batch"):
                    raise ValueError(f"{type(player).__name__} has no act_batch; ask it by views")
                answer = player.act_batch(step_of(knowledge.take(rows), rules))
                actions[rows] = whole_numbers(answer, len(rows))
        return actions

    def move_values(self, view: Any) -> dict[str, float]:
        """The estimates of the part that makes this decision, if it has any."""
        player: Any = self.players.get(view.phase, self.players["discard"])
        self.value_unit = getattr(player, "value_unit", "points")
        return player.move_values(view) if hasattr(player, "move_values") else {}

    def round_over(self, view: Any) -> None:
        for player in {id(player): player for player in self.players.values()}.values():
            if hasattr(player, "round_over"):
                player.round_over(view)

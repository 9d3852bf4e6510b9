"""An agent put together from three others."""

import functools
from typing import Any

import numpy as np

from chicago_agents.base.agent import DECISION_OF_PHASE, DECISIONS, Agent, checked_view
from chicago_agents.base.batches import Batch
from chicago_agents.base.policy import WIN_CHANCE, Policy
from chicago_env.cards.state import ACTIONS
from chicago_env.cards.view import View


class Mixed(Agent):
    """Takes its discards, calls and tricks from three other agents."""

    name = "mixed"

    def __init__(self, *by_decision: Agent) -> None:
        self._parts = tuple(agent.parts()[phase] for phase, agent in enumerate(by_decision))

    def parts(self) -> tuple[Agent, ...]:
        return self._parts

    def new_player(self, seed: int | None) -> "MixedPlayer":
        players = {part: part.new_player(seed) for part in dict.fromkeys(self._parts)}
        return MixedPlayer(dict(zip(DECISIONS, map(players.get, self._parts), strict=True)))

    def identity(self) -> dict[str, Any]:
        return dict(zip(DECISIONS, self._parts, strict=True))


class MixedPlayer(Policy):
    """It has one `value_unit`, so it leaves out the values of a part that has another."""

    def __init__(self, players: dict[str, Any]) -> None:
        self.players = players

    @functools.cached_property
    def only_sampled(self) -> bool:  # type: ignore[override]
        return any(player.only_sampled for player in self.players.values())

    @functools.cached_property
    def value_unit(self) -> str | None:  # type: ignore[override]
        units = [player.value_unit for player in self.players.values() if player.value_unit]
        return WIN_CHANCE if WIN_CHANCE in units else next(iter(units), None)

    def part_for(self, view: View) -> Policy:
        return self.players.get(view.phase, self.players["discard"]).part_for(view)

    def act(self, view: Any) -> str:
        return self.part_for(checked_view(view)).act(view)

    def actions(self, batch: Batch) -> np.ndarray:
        actions = np.zeros(len(batch.knowledge), np.int64)
        for player, rows in self._rows_by_player(batch):
            actions[rows] = player.actions(batch.rows(rows))
        return actions

    def probabilities(self, batch: Batch) -> np.ndarray:
        probabilities = np.zeros((len(batch.knowledge), ACTIONS))
        for player, rows in self._rows_by_player(batch):
            probabilities[rows] = player.probabilities(batch.rows(rows))
        return probabilities

    def values(self, batch: Batch) -> np.ndarray:
        values = super().values(batch)
        for player, rows in self._rows_by_player(batch):
            if player.value_unit == self.value_unit:
                values[rows] = player.values(batch.rows(rows))
        return values

    def _rows_by_player(self, batch: Batch) -> list[tuple[Policy, np.ndarray]]:
        asked = DECISION_OF_PHASE[batch.knowledge["public"]["phase"]]
        rows = (np.flatnonzero(asked == index) for index in range(len(DECISIONS)))
        return [(self.players[d], own) for d, own in zip(DECISIONS, rows, strict=True) if len(own)]

    def round_over(self, view: Any) -> None:
        for player in {id(player): player for player in self.players.values()}.values():
            if hasattr(player, "round_over"):
                player.round_over(view)

"""A plug-in in many games at once."""

from collections.abc import Callable

import numpy as np

from chicago_agents.base.agent import DECISIONS, Agent
from chicago_agents.base.batches import Batch
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.base.mixed import MixedPlayer
from chicago_agents.base.policy import Policy
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller
from chicago_agents.plugins.player import PluginPlayer
from chicago_env.cards.rules import Rules
from chicago_env.rng import root_key


class Seats(Policy):
    """A batched plug-in has one player for all seats, and any other one for each game and seat.

    `build` makes the player for a table and a seat.
    """

    def __init__(self, plugin: Plugin, build: Callable[[int, int], PluginPlayer]) -> None:
        self.plugin, self._build, self._batched = plugin, build, plugin.batched
        self._players: dict[tuple[int, int], tuple[int, PluginPlayer]] = {}  # each with its game

    def player(self, table: int = 0, seat: int = 0, game: int = 0) -> PluginPlayer:
        place, game = ((0, 0), 0) if self._batched else ((table, seat), game)
        if place not in self._players or self._players[place][0] != game:
            self._players[place] = game, self._build(table, seat)
        return self._players[place][1]

    @property
    def only_sampled(self) -> bool:  # type: ignore[override]
        return self.player().only_sampled

    def actions(self, batch: Batch) -> np.ndarray:
        if self._batched:
            return self.player().actions(batch)
        if batch.tables is None or batch.games is None:  # unrelated positions: nothing to remember
            return np.array([self._build(0, view.seat).move(view) for view in batch.views()])
        rows = zip(batch.tables.tolist(), batch.games.tolist(), batch.views(), strict=True)
        return np.array([self.player(table, v.seat, game).move(v) for table, game, v in rows])

    def probabilities(self, batch: Batch) -> np.ndarray:
        sampled = self.only_sampled
        return super().probabilities(batch) if sampled else self.player().probabilities(batch)


def seeded_parts(
    agent: Agent, rules: Rules, players: int, seed: int | None, purpose: str
) -> dict[str, Policy]:
    """A policy for each of the agent's decisions. Ask them inside `borrowed_globals`."""
    caller, policies = Caller(seeding=True, key=root_key(seed, purpose)), dict[Agent, Policy]()
    for part in dict.fromkeys(agent.parts()):
        part.check_game(rules, players)
        if isinstance(part, Plugin):
            policies[part] = Seats(part, lambda *_, part=part: PluginPlayer.built(part, caller))
        elif isinstance(part, CompiledAgent):  # a model's own `new_player` would add its partner
            policies[part] = CompiledAgent.new_player(part, seed)
    return {decision: policies[p] for decision, p in zip(DECISIONS, agent.parts(), strict=True)}


def memoryless_policy(agent: Agent, rules: Rules, players: int, seed: int | None) -> Policy:
    """The agent, to be asked about positions in any order."""
    refuse_recurrent(agent)
    parts = seeded_parts(agent, rules, players, seed, "asking")
    return MixedPlayer(parts) if len(set(parts.values())) > 1 else parts["discard"]


class Remembers(ValueError):
    """An agent's moves depend on more than its view."""

    def __init__(self, name: str, evidence: str) -> None:
        super().__init__(
            f"{name} has a memory: {evidence}. An exact best response or an OpenSpiel policy needs "
            "moves that follow from the view alone; let it read the past from the view, or train "
            "a best response by leaving out --exact"
        )
        self.name = name


def refuse_recurrent(agent: Agent) -> None:
    for part in agent.parts():
        if isinstance(part, Plugin) and part.recurrent:
            raise Remembers(part.name, "it has initial_memory")

"""The agent of a model of values, which can also search and give its estimates."""

from collections.abc import Callable
from typing import Any

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.base.compiled import CompiledAgent, decide
from chicago_agents.base.lineup import Lineup
from chicago_agents.base.per_rules import PerRulesAgent, Prepared, settings_for
from chicago_agents.estimates.beliefs.tendencies import habits_for
from chicago_agents.estimates.lookahead import (
    LOOKAHEAD,
    MAX_SAMPLES,
    TALLY,
    estimate,
    leader,
    look_ahead,
)
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.first_networks import as_stored
from chicago_agents.models.model import Model, checksum
from chicago_agents.models.shapes import ValueShape
from chicago_agents.models.values.brain import Brain, Weights
from chicago_agents.models.values.network import BRAIN, THOUGHT, think, value_after_draw
from chicago_agents.scripted.heuristic.agent import Heuristic
from chicago_env.cards.knowledge import unseen_cards
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS, ROUND_OVER
from chicago_env.cards.view import View, knowledge_in
from chicago_env.chance import subkey, subkeys
from chicago_env.checks import whole_number
from chicago_env.jit import Struct, addressable, compiled
from chicago_env.jit.intrinsics import clear_record, record_at, scratch_record

_SETTINGS = np.dtype([("search", LOOKAHEAD), ("brain", BRAIN)], align=True)

# By phase: how many points behind the networks' choice a move may be and still be searched.
_MARGINS = np.array([0.0, 3.0, 0.7, 0.0, 0.0])
assert len(_MARGINS) == ROUND_OVER, "each phase with a decision needs a margin"
# The networks' own estimate counts for this many samples.
_TRUST = 100.0
# Samples behind the level of the chances that `move_values` gives.
_LEVEL_SAMPLES = 200


@compiled
def _deliberate(know: Struct, settings: Struct, key: int, work: Struct, tally: Struct) -> int:
    """The best action. `tally` is left with the estimates that led to it."""
    best, phase = think(know, settings.brain, work), know.public.phase
    legal = work.sound
    search, close = settings.search, 0
    for action in range(ACTIONS):
        if (legal >> action) & 1 and work.values[action] >= work.values[best] - _MARGINS[phase]:
            close |= 1 << action
    tally.count = 0
    if not _MARGINS[phase] or close == 1 << best or search.samples == 0:
        return best
    clear_record(tally)
    tally.prior_count = _TRUST
    for action in range(ACTIONS):
        if (close >> action) & 1:
            tally.prior[action] = work.inputs.unit * (work.values[action] - work.values[best])
    tally.remaining = look_ahead(know, search, close, key, True, tally)
    return leader(tally, tally.remaining)


@addressable
def _searching_policy(know: Struct, directory: int, key: int) -> int:
    settings = record_at(settings_for(directory, know.public), _SETTINGS)
    return _deliberate(know, settings, key, scratch_record(THOUGHT), scratch_record(TALLY))


@addressable
def _instant_policy(know: Struct, directory: int, key: int) -> int:
    """The same without samples, which spares compiling the search."""
    return decide(record_at(settings_for(directory, know.public), _SETTINGS).search.own, know, key)


@compiled
def _chance_after_discard(know: Struct, brain: Struct, action: int, key: int) -> float:
    work, total = scratch_record(THOUGHT), 0.0
    for sample in range(_LEVEL_SAMPLES):
        value = value_after_draw(know, brain, action, unseen_cards(know), subkey(key, sample), work)
        total += work.inputs.base + work.inputs.unit * value
    return total / _LEVEL_SAMPLES


class ValueAgent(ModelAgent, PerRulesAgent):
    """Its `temperature` is in points. With `samples`, it searches close calls and cards."""

    value_unit = "win chance"

    def __init__(
        self, model: Model, temperature: float = 0, partner: Agent | None = None, samples: int = 0
    ) -> None:
        ModelAgent.__init__(self, model, temperature, partner)
        PerRulesAgent.__init__(self, samples=whole_number("samples", samples, 0, MAX_SAMPLES))
        assert isinstance(model.shape, ValueShape)
        self.shape, self.searches = model.shape, samples > 0
        if self.searches and temperature:
            raise ValueError("a search plays its best move; give samples or temperature, not both")

    def identity(self) -> dict[str, Any]:
        identity = super().identity()
        if identity.pop("first"):  # as stored fingerprints have it
            identity["weights"] = checksum(as_stored(self.model.tensors))
        return identity

    def policy_function(self) -> Callable[..., int]:
        return _searching_policy if self.searches else _instant_policy

    def probabilities(self, knowledge: np.ndarray) -> np.ndarray | None:
        return None if self.temperature else super().probabilities(knowledge)

    def brain(self, rules: Rules, players: int) -> Brain:
        weights = Weights(self.shape, self.model.tensors)
        # What it has learned of the chance of winning holds only in the games that it has played.
        corrects = self.model.knows(rules) and players in self.model.players
        return Brain(weights, rules, players, self.temperature, corrects)

    def prepare(self, rules: Rules, players: int) -> Prepared:
        brain, settings = self.brain(rules, players), np.zeros(1, _SETTINGS)
        search = settings["search"]
        # In its look-ahead `heuristic` stands in for a partner that is a plug-in.
        parts = [p if isinstance(p, CompiledAgent) else Heuristic() for p in self.parts()]
        own = [brain.policy if p is self else p.policy_for(rules, players) for p in parts]
        rollout = Lineup([own] * players)
        search["winning"] = brain.record["context"]["winning"]
        search["own"] = search["rivals"] = rollout.policy if self.partner else brain.policy
        if self.settings["samples"]:
            search["habits"] = habits_for(rules, players)
        search["samples"] = self.settings["samples"]
        settings["brain"] = brain.record
        return settings, (brain, rollout, parts)

    def move_values(self, view: View) -> dict[str, float]:
        """The chance of winning the game after each legal move. Its own move has the highest."""
        if not view.moves:
            return {}
        settings, know = self.prepared(view.rules, len(view.scores))[0], knowledge_in(view)[0]
        work, tally = np.zeros(1, THOUGHT)[0], np.zeros(1, TALLY)[0]
        key = subkeys(self.next_key(), np.arange(1))[0]  # as `act` derives it
        best = _deliberate(know, settings, key, work, tally)
        behind = work["inputs"]["unit"] * (work["values"].astype(float) - work["values"][best])
        for action in view.moves.values() if tally["count"] else ():
            if tally["remaining"] >> action & 1:
                behind[action] = estimate(tally, action) - estimate(tally, best)
            elif tally["dropped_behind"][action]:
                behind[action] = tally["dropped_behind"][action]
        level = self._chance_after(view, settings, best, key)
        return {
            move: float(np.clip(level + min(behind[action], 0), 0, 1))
            for move, action in view.moves.items()
        }

    def _chance_after(self, view: View, settings: np.void, action: int, key: int) -> float:
        know = knowledge_in(view)[0]
        if view.phase in ("discard", "open"):
            return _chance_after_discard(know, settings["brain"], action, key)
        search, tally = np.array([settings["search"]])[0], np.zeros(1, TALLY)[0]
        search["samples"] = _LEVEL_SAMPLES
        search["habits"] = habits_for(view.rules, len(view.scores))
        look_ahead(know, search, 1 << action, key, False, tally)
        return estimate(tally, action) if tally["count"] else 1 / len(view.scores)

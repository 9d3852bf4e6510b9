"""The agent of a value network, which can also search and give its estimates."""

from collections.abc import Callable
from typing import Any

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.base.batches import BatchLike, as_batch
from chicago_agents.base.compiled import (
    ACTION,
    ANSWER,
    PROBABILITIES,
    VALUES,
    CompiledAgent,
    CompiledPolicy,
)
from chicago_agents.base.lineup import Lineup
from chicago_agents.base.per_rules import PerRulesAgent, Prepared, settings_for
from chicago_agents.base.policy import POINTS, WIN_CHANCE
from chicago_agents.beliefs.posterior import ROUGH, sampler_under
from chicago_agents.estimates.draws.tables import refuse_small_games
from chicago_agents.estimates.winning import refuse_rounds
from chicago_agents.legacy.opponent_model import opponent_model_for
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import Model
from chicago_agents.models.softmax import softmax_policy, softmax_probabilities
from chicago_agents.models.values import (
    EVALUATION,
    VALUE_MODEL,
    Evaluation,
    SeatedValues,
    ValueModel,
    evaluate,
    value_after_draw,
)
from chicago_agents.networks.graph import Weights
from chicago_agents.networks.shapes import ValueShape
from chicago_agents.scripted.heuristic.agent import Heuristic
from chicago_agents.search.lookahead import (
    LOOKAHEAD,
    MAX_SAMPLES,
    TALLY,
    Tally,
    estimate,
    leader,
    look_ahead,
)
from chicago_env.cards.knowledge import actions_open, legal_masks, unseen_cards
from chicago_env.cards.rewards import lead_of
from chicago_env.cards.rules import Rules, has_full_size
from chicago_env.cards.state import ACTIONS, CHOICE, DISCARD, OPEN, PASS, ROUND_OVER, Knowledge
from chicago_env.checks import whole_number
from chicago_env.jit import Struct, addressable, compiled
from chicago_env.jit.intrinsics import clear_record, copy_record, record_at, scratch_record
from chicago_env.rng import root_key, subkey

# The model comes first, since the softmax's functions get this record's address.
_SETTINGS = np.dtype([("model", VALUE_MODEL), ("search", LOOKAHEAD)], align=True)

# By phase: how many points behind the network's choice a move may be and still be searched.
_MARGINS = np.array([0.0, 3.0, 0.7, 0.0, 0.0])
assert len(_MARGINS) == ROUND_OVER, "each phase with a decision needs a margin"
# In a search, the network's own estimate counts for this many samples.
_PRIOR_SAMPLES = 100.0
# The network gives only the differences between moves, so the best move's own chance of winning
# is sampled. The key is fixed, so that a position has the same values in any batch.
_LEVEL_SAMPLES, _LEVEL_KEY = 200, root_key(0, "level of values")


@compiled
def _search(know: Knowledge, settings: Struct, key: int, work: Evaluation, tally: Tally) -> int:
    """The best action. `tally` is left with the estimates that led to it."""
    best, margin = evaluate(know, settings.model, work), _MARGINS[know.public.phase]
    values, close = work.scores.by_action, 0
    for action in range(ACTIONS):
        if (work.scores.candidates >> action) & 1 and values[action] >= values[best] - margin:
            close |= 1 << action
    tally.count = 0
    if not margin or close == 1 << best or settings.search.samples == 0:
        return best
    clear_record(tally)
    tally.prior_count = _PRIOR_SAMPLES
    for action in range(ACTIONS):
        if (close >> action) & 1:
            tally.prior[action] = work.point_value * (values[action] - values[best])
    tally.remaining = look_ahead(know, settings.search, close, key, True, tally)
    return leader(tally, tally.remaining)


@addressable
def _searching_policy(know: Knowledge, directory: int, key: int) -> int:
    settings = record_at(settings_for(directory, know.public), _SETTINGS)
    return _search(know, settings, key, scratch_record(EVALUATION), scratch_record(TALLY))


@addressable
def _instant_policy(know: Knowledge, directory: int, key: int) -> int:
    return softmax_policy(know, settings_for(directory, know.public), key)


@addressable
def _probabilities(know: Knowledge, directory: int, answer: int) -> int:
    return softmax_probabilities(know, settings_for(directory, know.public), answer)


@compiled
def _chance_after(know: Knowledge, settings: Struct, action: int) -> float:
    if know.public.phase in (DISCARD, OPEN):
        work, total, unseen = scratch_record(EVALUATION), 0.0, unseen_cards(know)
        for sample in range(_LEVEL_SAMPLES):
            key = subkey(_LEVEL_KEY, sample)
            value = value_after_draw(know, settings.model, action, unseen, 0, key, work)
            total += work.win_chance + work.point_value * value
        return total / _LEVEL_SAMPLES
    search, tally = scratch_record(LOOKAHEAD), scratch_record(TALLY)
    copy_record(search, settings.search)
    clear_record(tally)
    search.samples = _LEVEL_SAMPLES
    look_ahead(know, search, 1 << action, _LEVEL_KEY, False, tally)
    return estimate(tally, action) if tally.count else 1 / know.public.players


@addressable
def _win_chances(know: Knowledge, directory: int, address: int) -> int:
    """The chance of winning the game after each legal move. Its best move has the highest.

    With `rounds`, it is what the rest of the round adds to the seat's lead.
    """
    settings = record_at(settings_for(directory, know.public), _SETTINGS)
    answer, work, tally = (
        record_at(address, ANSWER),
        scratch_record(EVALUATION),
        scratch_record(TALLY),
    )
    best, values = _search(know, settings, answer.key, work, tally), work.scores.by_action
    public, level, least, most = know.public, _chance_after(know, settings, best), 0.0, 1.0
    if public.rules.rounds:
        level, least, most = level - lead_of(public, public.scores, know.seat), -np.inf, np.inf
    for action in range(ACTIONS):
        if (actions_open(know) >> action) & 1:
            behind = work.point_value * (float(values[action]) - values[best])
            if tally.count and (tally.remaining >> action) & 1:
                behind = estimate(tally, action) - estimate(tally, best)
            elif tally.count and tally.dropped_behind[action]:
                behind = tally.dropped_behind[action]
            answer.by_action[action] = min(max(level + min(behind, 0.0), least), most)
    return best


@compiled
def _evaluate_all(knowledge: np.ndarray, model: ValueModel, out: np.ndarray) -> None:
    for row in range(len(knowledge)):
        evaluate(knowledge[row], model, out[row])


def _check_kind_of_game(name: str, own: Rules, rules: Rules) -> None:
    """A network's inputs mean other things with draw tables, and in a game played for points."""
    if has_full_size(own):
        refuse_small_games(rules)
    elif has_full_size(rules):
        raise ValueError(f"{name} was trained with a small deck; give the --rules that it knows")
    if not own.rounds:
        refuse_rounds(rules)
    elif not rules.rounds:
        raise ValueError(f"{name} was trained to play for points; give --rule rounds={own.rounds}")


class ValueAgent(ModelAgent, PerRulesAgent):
    """Its `temperature` is in points, and by default the model's own. With `samples`, it searches
    close calls and cards.
    """

    def __init__(
        self,
        model: Model,
        temperature: float | None = None,
        partner: Agent | None = None,
        samples: int = 0,
    ) -> None:
        ModelAgent.__init__(self, model, temperature, partner)
        PerRulesAgent.__init__(self, samples=whole_number("samples", samples, 0, MAX_SAMPLES))
        assert isinstance(model.shape, ValueShape)
        self.shape, self.searches = model.shape, samples > 0
        self.value_unit = POINTS if model.rules.rounds else WIN_CHANCE
        self.samples_posterior = self.searches and not model.old_beliefs
        if self.searches and temperature:
            raise ValueError("a search plays its best move; give samples or temperature, not both")

    def identity(self) -> dict[str, Any]:
        # These follow from the weights, and stored fingerprints lack them.
        implied = ("inputs_version", "forced_wins", "history", "lowest_terms")
        found = {key: value for key, value in super().identity().items() if key not in implied}
        return found | ({"beliefs": 2} if self.samples_posterior else {})

    def function_for(self, question: str) -> Callable[..., int]:
        action = _searching_policy if self.searches else _instant_policy
        probabilities: Any = None if self.searches else _probabilities
        return {ACTION: action, PROBABILITIES: probabilities, VALUES: _win_chances}[question]

    def seated(self, rules: Rules, players: int) -> SeatedValues:
        model, shape = self.model, self.shape
        _check_kind_of_game(self.name, model.rules, rules)
        # What it has learned of the chance of winning holds only in the games that it has played.
        corrects = model.knows(rules) and players in model.players
        weights = Weights(model.graph, model.tensors)
        playing = self.temperature, corrects, shape.forced_wins, shape.lowest_terms
        return SeatedValues(weights, rules, players, *playing)

    def prepare(self, rules: Rules, players: int) -> Prepared:
        seated, settings = self.seated(rules, players), np.zeros(1, _SETTINGS)
        search, rollout = settings["search"], settings["search"]["rollout"]
        # In its look-ahead `heuristic` stands in for a partner that is a plug-in.
        stand_in = Heuristic(version=2 if self.shape.lowest_terms else 1)
        parts = [p if isinstance(p, CompiledAgent) else stand_in for p in self.parts()]
        own = [seated.policy if p is self else p.policy_for(rules, players) for p in parts]
        lineup = Lineup([own] * players)
        rollout["winning"] = seated.record["estimates"]["winning"]
        rollout["own"] = rollout["rivals"] = lineup.policy if self.partner else seated.policy
        settings["model"], search["samples"] = seated.record, self.settings["samples"]
        if self.samples_posterior:
            search["sampler"] = self._sampler(seated, parts, rules, players)
        elif self.searches:
            search["opponent_model"] = opponent_model_for(rules, players)
            search["as_released"] = True
        return settings, (seated, lineup, parts)

    def _sampler(
        self, seated: SeatedValues, parts: list[CompiledAgent], rules: Rules, players: int
    ) -> CompiledPolicy:
        """Of the hidden cards, for rivals who play roughly as it does without a search."""
        asked = [
            seated.probabilities() if p is self else p.policy_for(rules, players, PROBABILITIES)
            for p in parts
        ]
        lineup = Lineup([asked] * players)
        sampler, beliefs = sampler_under(lineup.policy, ROUGH, rejuvenates=self.searches)
        seated.keep((lineup, beliefs))
        return sampler

    def policy_for(self, rules: Rules, players: int, question: str = ACTION) -> CompiledPolicy:
        if question == VALUES and not self.searches:  # the sampler takes time to compile
            search = self.prepared(rules, players)[0]["search"]
            if not search["sampler"]["function"]:
                seated, _, parts = self.kept(rules, players)
                search["sampler"] = self._sampler(seated, parts, rules, players)
        return super().policy_for(rules, players, question)

    def probabilities_for_one_thread(
        self, rules: Rules, players: int
    ) -> tuple[CompiledPolicy, Any]:
        seated = self.seated(rules, players).for_one_thread()
        return seated.probabilities(), seated

    def _evaluations(self, rules: Rules, players: int, knowledge: np.ndarray) -> np.ndarray:
        work = np.zeros(len(knowledge), EVALUATION)
        _evaluate_all(knowledge, self.prepared(rules, players)[0]["model"], work)
        return work

    def network_values(
        self, rules: Rules, players: int, knowledge: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """In points, up to a constant for each row; and each row's win chance for one point."""
        work = self._evaluations(rules, players, knowledge)
        values = np.where(legal_masks(knowledge), work["scores"]["by_action"], np.nan)
        return values, work["point_value"]

    def inputs(self, batch: BatchLike) -> dict[str, np.ndarray]:
        """The network's own, and what `to_torch` needs for the table customs and forced wins."""
        batch = as_batch(batch)
        work = self._evaluations(batch.rules, batch.players, batch.knowledge)
        shapes, scores = self.model.graph.input_shapes(), work["scores"]
        choosing = batch.knowledge["public"]["phase"][:, None] == CHOICE
        return {
            name: work[name][:, *map(slice, shape)].copy() for name, shape in shapes.items()
        } | {
            "refusal": work["refusal"].copy(),
            "choice_values": scores["by_action"][:, PASS:] * choosing,
            "action_mask": (scores["candidates"][:, None] >> np.arange(ACTIONS) & 1).astype(
                np.int8
            ),
        }

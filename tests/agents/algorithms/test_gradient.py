"""The gradient that is worked by hand, against torch's; and the examples, against compiled play."""

import numpy as np
import pytest
import torch
from torch import nn

from chicago_agents.algorithms.policy_iteration import experience, gradient, loss
from chicago_agents.algorithms.policy_iteration.network import first_weights
from chicago_agents.algorithms.policy_iteration.shards import Shard, ShardPlayer
from chicago_agents.base.agent import DECISIONS
from chicago_agents.models.values import EVALUATION, SeatedValues, evaluate
from chicago_agents.networks import value
from chicago_agents.networks.graph import Weights
from chicago_agents.networks.shapes import ValueShape
from chicago_agents.networks.tracing import load_tensors
from chicago_agents.scripted.basic import Basic
from chicago_env import Rules
from chicago_env.cards.view import knowledge_in
from support.models import random_model
from support.positions import positions, to_move

SHAPES = [ValueShape((24, 9), 5), ValueShape((), 8), ValueShape((7,), 4, history=True)]


def random_weights(shape):
    model = random_model(shape, 0.1)
    return Weights(model.graph, model.tensors)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("decisions", [DECISIONS, ("call",)])
def test_the_gradient_is_torchs(shape, decisions):
    weights = random_weights(shape)
    shard = Shard(weights.flat, 1, Rules(chicago_minimum=None), [None], 0.3, 0.1)
    by_hand, by_torch = (
        ShardPlayer(shape, weights.graph, hand, decisions, Basic(), [], 200, 0.5).fit(shard)
        for hand in (True, False)
    )
    assert by_hand.losses == pytest.approx(by_torch.losses, rel=1e-4)
    assert np.abs(by_hand.gradient).max() > 0.1
    np.testing.assert_allclose(by_hand.gradient, by_torch.gradient, atol=1e-3, rtol=1e-3)
    assert loss.fits_by_hand(shape, weights.graph)


@pytest.mark.parametrize("hidden", [(1,), (2, 2), (1,) * 8, (64, 1, 64)], ids=str)
def test_a_narrow_network_is_not_taken_for_one_that_cannot_be_trained(hidden):
    shape = ValueShape(hidden, 2)
    assert loss.fits_by_hand(shape, value.value_graph(shape))


def test_an_example_counts_for_less_if_it_is_a_call_or_has_huge_features():
    choices, hands = np.zeros(3, experience.CHOICE), np.zeros(2, experience.HAND)
    for examples in (choices, hands):
        examples["position"]["point_value"], examples["position"]["card_scale"] = 0.04, 1
        examples["features"][0] = 2 * gradient.LARGE_FEATURE * (np.arange(18) == 0)
    choices["weights"], choices["features"][1, 0, gradient.IS_CALL] = 1, 5
    moves, drawn = gradient.importances(choices, hands)
    assert moves[:, 0] == pytest.approx([0.5, 2 * gradient.CALL_SHARE, 2])
    assert drawn == pytest.approx([0.5, 2])


class Deeper(value.MoveScorer):
    def __init__(self, shape):
        super().__init__(shape)
        self.extra = nn.Linear(self.embed.in_features, self.embed.in_features)
        nn.init.zeros_(self.extra.bias)

    def forward(self, cards, table, movable):
        return super().forward(cards + self.extra(cards).relu() * 0.1, table, movable)


class SameLayers(value.MoveScorer):
    def forward(self, cards, table, movable):
        return super().forward(cards, table * 0.9, movable)


class Clamped(value.MoveScorer):
    def forward(self, cards, table, movable):
        return super().forward(cards, table.clamp(-6, 6), movable)


@pytest.mark.parametrize("scorer", [Deeper, SameLayers, Clamped])
def test_a_changed_network_is_not_given_the_hand_written_gradient(scorer, monkeypatch):
    monkeypatch.setattr(value, "MoveScorer", scorer)
    assert not loss.fits_by_hand(SHAPES[0], value.value_graph(SHAPES[0]))


def test_an_added_layer_starts_as_its_module_says_and_must_be_trained(monkeypatch):
    monkeypatch.setattr(value, "MoveScorer", Deeper)
    tensors = first_weights(SHAPES[0], value.value_graph(SHAPES[0]), 0).tensors
    assert tensors["draws.extra.weight"].all() and not tensors["draws.extra.bias"].any()
    monkeypatch.setattr(Deeper, "forward", SameLayers.__base__.forward)
    with pytest.raises(ValueError, match=r"would never train draws\.extra\.weight"):
        loss.fits_by_hand(SHAPES[0], value.value_graph(SHAPES[0]))


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_compiled_code_gives_the_values_that_are_trained(shape):
    weights, network, phases = random_weights(shape), value.ValueNetwork(shape), set()
    seated = SeatedValues(weights, Rules(), 3, forced_wins=False)
    load_tensors(network, weights.tensors)
    for env in positions("heuristic", 3, seed=1, count=200):
        if len((view := to_move(env)).moves) < 2:
            continue
        work, choice = np.zeros(1, EVALUATION)[0], np.zeros(1, experience.CHOICE)
        trial, legal = np.zeros(1, experience.TRIAL)[0], sum(1 << a for a in view.moves.values())
        best = evaluate(knowledge_in(view)[0], seated.record, work)
        count = experience.pick_trials(work, legal, best, 0, trial, choice[0])
        with torch.no_grad():
            scorer = network.draws if view.phase == "discard" else network.tricks
            values = loss.tried_values(scorer, choice)[0, :count].numpy()
        expected = work["scores"]["by_action"][trial["actions"][:count]]
        assert values == pytest.approx(expected, abs=2e-3)
        phases.add(view.phase)
    assert phases == {"discard", "call", "trick"}

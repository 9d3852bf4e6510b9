import itertools

import numpy as np
import pytest
import torch

from chicago_agents.algorithms.policy_iteration.gradient import write_chances_gradient
from chicago_agents.estimates import corrections
from chicago_agents.estimates.winning import chance_after
from chicago_agents.models.shapes import CHANCES, ValueShape
from chicago_agents.models.values.brain import Brain, Weights
from chicago_env import Rules
from chicago_env.cards.rules import rules_record
from chicago_env.cards.state import PUBLIC


@pytest.mark.parametrize(
    ("rules", "players"),
    [(Rules(), 2), (Rules.preset("swedish-club"), 4), (Rules(no_draw_from=None, target=500), 3)],
)
def test_the_rows_and_the_gradient_are_those_of_the_plain_network(rules, players):
    chance, shape = np.random.default_rng(0), ValueShape((), 1)
    weights, gradient = Weights(shape), Weights(shape)
    weights.flat[:] = chance.normal(0, 0.1, len(weights.flat))
    standings, tensors = np.zeros(9, corrections.STANDING), weights.network(CHANCES)
    standings["needs"], standings["dealer"] = chance.integers(64, size=(9, 4)), np.arange(9) % 2
    inputs = corrections.inputs_of(rules, players, standings)

    net = {name: torch.tensor(tensor, requires_grad=True) for name, tensor in tensors.items()}
    hidden = (torch.tensor(inputs) @ net["hidden.weight"] + net["hidden.bias"]).relu()
    logits = (hidden @ net["head.weight"] + net["head.bias"])[:, 0]
    rows = corrections.packed(tensors, rules, players)[0]
    compiled = [corrections.correction(rows, standing, players) for standing in standings]
    assert compiled == pytest.approx(logits.tolist(), abs=1e-5)

    targets = torch.linspace(0, 1, 9)
    torch.nn.functional.binary_cross_entropy_with_logits(logits, targets).backward()
    errors = (logits.sigmoid() - targets).detach().numpy()
    write_chances_gradient(tensors, inputs, errors, gradient.network(CHANCES))
    for name, tensor in gradient.network(CHANCES).items():
        np.testing.assert_allclose(tensor, net[name].grad, atol=1e-6, err_msg=name)


def test_remembered_chances_are_the_very_ones_worked_out():
    chance, weights = np.random.default_rng(0), Weights(ValueShape((), 1))
    weights.flat[:] = chance.normal(0, 0.1, len(weights.flat))
    brains = Brain(weights, Rules(), 3), Brain(weights, Rules(), 3).for_one_thread()
    plain, remembering = (brain.record["context"]["winning"][0] for brain in brains)
    public = np.zeros(1, PUBLIC)[0]
    public["rules"], public["players"] = rules_record(Rules()), 3
    for _ in range(200):  # few enough scores to repeat, and more than the memo holds
        public["scores"][:3] = chance.choice([-15, 0, 5, 45], 3)
        public["dealer"] = chance.integers(3)
        for award in itertools.product(range(3), range(3), (-15, 0, 5)):
            assert chance_after(remembering, public, *award) == chance_after(plain, public, *award)

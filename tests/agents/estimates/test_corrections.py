import itertools

import numpy as np
import pytest
import torch

from chicago_agents.algorithms.policy_iteration.experience import CHOICE, HAND, Examples
from chicago_agents.algorithms.policy_iteration.gradient import write_gradient
from chicago_agents.estimates import corrections
from chicago_agents.estimates.winning import chance_after
from chicago_agents.models.values import SeatedValues
from chicago_agents.networks.graph import Weights
from chicago_agents.networks.shapes import ValueShape
from chicago_agents.networks.tracing import load_tensors
from chicago_agents.networks.value import WinChanceCorrection
from chicago_env import Rules
from chicago_env.cards.rules import rules_record
from chicago_env.cards.state import PUBLIC
from support.models import random_model


@pytest.mark.parametrize(
    ("rules", "players"),
    [(Rules(), 2), (Rules.preset("swedish-club"), 4), (Rules(no_draw_from=None, target=500), 3)],
)
def test_the_rows_and_the_gradient_are_those_of_the_plain_network(rules, players):
    chance, model = np.random.default_rng(0), random_model(ValueShape((), 1), 0.1)
    weights, gradient = Weights(model.graph, model.tensors), Weights(model.graph)
    standings, tensors = np.zeros(9, corrections.STANDING), weights.under("chances")
    standings["needs"], standings["dealer"] = chance.integers(64, size=(9, 4)), np.arange(9) % 2
    inputs = corrections.inputs_of(rules, players, standings)

    load_tensors(net := WinChanceCorrection(), tensors)
    logits = net(torch.tensor(inputs))
    rows = corrections.packed(tensors, rules, players)[0]
    compiled = [corrections.correction(rows, standing, players) for standing in standings]
    assert compiled == pytest.approx(logits.tolist(), abs=1e-5)

    targets = torch.linspace(0, 1, 9)
    torch.nn.functional.binary_cross_entropy_with_logits(logits, targets).backward()
    errors = (logits.sigmoid() - targets).detach().numpy()
    no_choices = np.zeros(0, CHOICE), np.zeros(0, CHOICE), np.zeros(0, HAND)
    write_gradient(weights, Examples(*no_choices, inputs, errors), gradient)
    for name, tensor in gradient.under("chances").items():
        np.testing.assert_allclose(tensor.T, net.get_parameter(name).grad, atol=1e-6, err_msg=name)


def test_remembered_chances_are_the_very_ones_worked_out():
    chance, model = np.random.default_rng(0), random_model(ValueShape((), 1), 0.1)
    game = Weights(model.graph, model.tensors), Rules(), 3
    seated = SeatedValues(*game), SeatedValues(*game).for_one_thread()
    plain, remembering = (one.record["estimates"]["winning"] for one in seated)
    public = np.zeros(1, PUBLIC)[0]
    public["rules"], public["players"] = rules_record(Rules()), 3
    for _ in range(200):  # few enough scores to repeat, and more than the memo holds
        public["scores"][:3] = chance.choice([-15, 0, 5, 45], 3)
        public["dealer"] = chance.integers(3)
        for award in itertools.product(range(3), range(3), (-15, 0, 5)):
            assert chance_after(remembering, public, *award) == chance_after(plain, public, *award)

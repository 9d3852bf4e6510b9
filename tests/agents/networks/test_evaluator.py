"""The compiled evaluator gives what the torch module does, for ours and for other networks."""

import dataclasses

import numpy as np
import pytest
import torch
from torch import nn

from chicago_agents import make
from chicago_agents.features.schema import CARD_INPUTS, INPUTS_VERSION, TABLE_INPUTS, columns
from chicago_agents.models.policy_agent import PolicyAgent
from chicago_agents.models.value_agent import ValueAgent
from chicago_agents.models.values import EVALUATION, evaluate
from chicago_agents.networks.compiler import program_for
from chicago_agents.networks.evaluator import run
from chicago_agents.networks.graph import Graph, Weights
from chicago_agents.networks.policy import PolicyNetwork
from chicago_agents.networks.shapes import PolicyShape, ValueShape
from chicago_agents.networks.tracing import GraphModule, load_tensors, tensors_of, trace
from chicago_agents.networks.value import ValueNetwork
from chicago_env import Rules
from chicago_env.cards.view import knowledge_in
from support.models import random_model
from support.positions import played_views

RECORD = np.dtype([("x", "f4", (5, 6)), ("y", "f4", 7), ("out", "f4", 64)], align=True)

pytestmark = pytest.mark.filterwarnings("ignore:.*was trained")


def as_tensors(arrays, *names):
    return {name: torch.as_tensor(arrays[name]) for name in names or arrays}


@pytest.mark.parametrize("rules", [{"chicago_minimum": None}, "tiny", "mini"])
@pytest.mark.parametrize(
    "shape",
    [
        PolicyShape((33, 9), 7, inputs=196),
        PolicyShape((5, 6, 7), 3, "tanh", input_clip=1.0),
        PolicyShape(()),
    ],
    ids=str,
)
def test_a_policy_network_plays_as_it_is_trained(shape, rules):
    model, views = random_model(shape), played_views(60, rules=rules)
    agent, network = PolicyAgent(model, temperature=1), PolicyNetwork(shape)
    load_tensors(network, model.tensors)
    inputs = as_tensors(agent.inputs(views))
    logits = network(inputs["observation"])["logits"].detach()
    expected = logits.masked_fill(inputs["action_mask"] == 0, -np.inf).softmax(1)
    np.testing.assert_allclose(agent.action_probabilities(views), expected, atol=1e-4)


@pytest.mark.parametrize("shape", [ValueShape((24, 9), 5), ValueShape((), 8)], ids=str)
def test_a_value_network_plays_as_it_is_trained(shape):
    model, rules = random_model(shape, 0.1), Rules(chicago_minimum=None)
    agent, network, views = ValueAgent(model), ValueNetwork(shape), played_views(80, 3, rules)
    load_tensors(network, model.tensors)
    out = network(**as_tensors(agent.inputs(views), *model.graph.input_shapes()))
    expected = torch.cat([out["discard"], out["trick"], 0 * out["call"], out["call"]], 1).detach()
    seated, work = agent.seated(rules, 3), np.zeros(1, EVALUATION)[0]
    for view, values in zip(views, expected.numpy(), strict=True):
        evaluate(knowledge_in(view)[0], seated.record, work)
        legal = list(view.moves.values())
        assert work["scores"]["by_action"][legal] == pytest.approx(values[legal], abs=2e-3)


class Other(nn.Module):
    """Unlike ours: with a residual block, a learned scale, gates of any size and shared results."""

    def __init__(self):
        super().__init__()
        self.cards = nn.Sequential(nn.Linear(6, 9), nn.Tanh(), nn.Linear(9, 7), nn.ReLU())
        self.block = nn.Sequential(nn.Linear(7, 70), nn.ReLU(), nn.Linear(70, 7))
        self.scale, self.gate = nn.Parameter(torch.rand(7)), nn.Linear(7, 1)

    def forward(self, x, y):
        cards = self.cards(x) * x[..., 2:3].relu()
        hidden = nn.functional.relu(y + self.block(y / 2 - cards.sum(dim=1))) * self.scale
        attended = (cards * self.gate(cards).tanh()).transpose(1, 2).flatten(1)
        mixed = (y[:, None, :5] @ cards)[:, 0]
        return {"out": torch.cat([hidden.clamp(0.1, 0.5), 1 - attended, y[:, ::2], mixed], dim=1)}


def compiled_output(graph, tensors, record):
    weights = Weights(graph, tensors)
    run(program_for(weights, RECORD, out=("out", 0)), record.ctypes.data)
    return record["out"][0]


def test_another_network_needs_no_change_to_the_evaluator():
    torch.manual_seed(0)
    network, record = Other(), np.random.default_rng(0).normal(size=101).astype("f4").view(RECORD)
    graph, inputs = trace(network, {"x": (5, 6), "y": (7,)}), as_tensors(record, "x", "y")
    expected = network(**inputs)["out"][0].detach()
    found = compiled_output(graph, tensors_of(network), record)[: len(expected)]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    again = GraphModule(graph, tensors_of(network))(inputs)["out"][0].detach()
    np.testing.assert_allclose(again, expected, atol=1e-6)


class Small(nn.Module):
    def __init__(self, change):
        super().__init__()
        self.layer, self.norm, self.change = nn.Linear(7, 7), nn.LayerNorm(7), change
        self.gain, self.mix = nn.Parameter(torch.tensor(0.5)), nn.Parameter(torch.rand(7, 7))
        self.in_place, self.no_bias = nn.ReLU(inplace=True), nn.Linear(7, 7, bias=False)

    def forward(self, y):
        return {"out": self.change(self, self.layer(y))}


@pytest.mark.parametrize(
    "change",
    [
        lambda net, x: x * net.gain,
        lambda net, x: x @ net.mix,
        lambda net, x: x.clamp(max=0.5, min=-0.5) + x.clamp(min=0),
    ],
)
def test_parameters_and_keywords_mean_what_they_do_in_torch(change):
    network, record = Small(change), np.linspace(-1, 1, 101, dtype="f4").view(RECORD)
    found = compiled_output(trace(network, {"y": (7,)}), tensors_of(network), record)[:7]
    np.testing.assert_allclose(
        found, network(torch.tensor(record["y"]))["out"][0].detach(), atol=1e-5
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda net, x: net.norm(x), "cannot play 'layernorm'.*docs/how-to/networks.md"),
        (lambda net, x: net.no_bias(x), "this use of 'linear'"),
        (lambda net, x: x.addmm(x, net.mix, beta=0.1), "other out than torch"),
        (lambda net, x: x + net.layer(net.in_place(x)), "other out than torch"),
        (lambda net, x: x[:, [1, 6, 2]], "index by a list"),
    ],
)
def test_a_module_that_would_not_be_played_as_written_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        trace(Small(change), {"y": (7,)})


@pytest.mark.parametrize(
    "nodes",
    [
        [["%0", "input", "y", [8]]],
        [["%0", "input", "z", [7]]],
        [["%0", "relu", "%0"]],
        [["%1", "input", "x", [5, 6]], ["%0", "linear", "%1", "wide"]],
        [["%1", "input", "x", [5, 6]], ["%0", "cat", ["%1"] * 3, 1]],
        [["%1", "input", "y", [7]], ["%0", "addmm", "%1", "%1", 1 << 40]],
        [
            ["%30", "input", "y", [7]],
            *([f"%{n}", "cat", [f"%{n + 1}"] * 2, 1] for n in range(29, -1, -1)),
        ],
    ],
)
def test_a_damaged_graph_cannot_reach_outside_its_memory(nodes):
    graph = Graph({"wide.weight": [9, 2], "wide.bias": [2]}, nodes, {"out": "%0"})
    with pytest.raises(ValueError, match=r"cannot play|may give at most"):
        compiled_output(graph, None, np.zeros(1, RECORD))


def test_a_graph_cannot_choose_what_torch_runs():
    graph = Graph({}, [["%0", "load", "weights.pkl"]], {"out": "%0"})
    with pytest.raises(ValueError, match="unknown operation 'load'"):
        GraphModule(graph, {})({})


@pytest.mark.parametrize("name", ["champion", "ppo"])
def test_a_released_model_plays_alike_by_its_own_graph_and_by_todays(name):
    released, views = make(f"{name}(temperature=1)"), played_views(200)
    model = dataclasses.replace(released.model, graph=random_model(released.model.shape).graph)
    today = (ValueAgent if name == "champion" else PolicyAgent)(model, temperature=1)
    np.testing.assert_equal(today.action_probabilities(views), released.action_probabilities(views))


def test_inputs_are_only_ever_added_at_the_end():
    for inputs, released in ((CARD_INPUTS, [32, 46]), (TABLE_INPUTS, [167, 195])):
        versions = [one.version for one in inputs]
        assert versions == sorted(versions) and versions[-1] <= INPUTS_VERSION
        assert [columns(inputs, version) for version in (1, 2)] == released

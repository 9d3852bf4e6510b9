"""The gradient that is worked by hand, against torch's; and its network, against compiled code."""

import numpy as np
import pytest
import torch

from chicago_agents.algorithms.policy_iteration import experience
from chicago_agents.algorithms.policy_iteration.gradient import (
    CALL_SHARE,
    LARGE_TERM,
    USUAL_UNIT,
    write_gradient,
)
from chicago_agents.models.shapes import TERM_WEIGHTS, ValueShape
from chicago_agents.models.value_inputs import CALL_TERM, MOVE_TERMS
from chicago_agents.models.values.brain import Brain, Weights
from chicago_agents.models.values.network import THOUGHT, think
from chicago_env import Rules
from chicago_env.cards.view import knowledge_in
from support.positions import positions, to_move

SHAPES = [ValueShape((24, 9), 5), ValueShape((), 8)]


def random_weights(shape):
    weights = Weights(shape)
    weights.flat[:] = np.random.default_rng(0).normal(0, 0.1, len(weights.flat))
    return weights


def field(examples, name):
    return torch.tensor(examples[name].copy())


def head_and_scores(net, examples):
    def layer(name, inputs):
        return inputs @ net[f"{name}.weight"] + net[f"{name}.bias"]

    cards, table = (field(examples["inputs"], name) for name in ("cards", "table"))
    embedded = layer("embed", cards).relu()
    hidden = torch.cat([table, 0.5 * (cards[..., :1] * embedded).sum(1)], 1)
    for index in range(sum(name.startswith("trunk") for name in net) // 2):
        hidden = layer(f"trunk.{index}", hidden).relu()
    head = layer("head", hidden)
    card = (layer("card", embedded) + head[:, None, TERM_WEIGHTS:]).relu()
    return head[:, :MOVE_TERMS], layer("score", card)[..., 0]


def move_values(net, choices):
    head, scores = head_and_scores(net, choices)
    by_terms = (field(choices, "terms") * head[:, None]).sum(2)
    return by_terms + (field(choices, "slots") * scores[:, None]).sum(2)


def in_torch(weights, net):
    return {k: torch.tensor(v, requires_grad=True) for k, v in weights.network(net).items()}


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("hand_count", [0, 7])
def test_the_gradient_is_torchs(shape, hand_count):
    chance, weights, gradient = np.random.default_rng(1), random_weights(shape), Weights(shape)
    choices, hands = np.zeros(11, experience.CHOICE), np.zeros(hand_count, experience.HAND)
    for examples in (choices, hands):
        examples.view(np.float32)[:] = chance.random(examples.nbytes // 4)
        examples["terms"][:2, ..., 0] = 2 * LARGE_TERM
    choices["inputs"]["swing"] += 0.5
    choices["terms"][5:, :, CALL_TERM] = 0
    reported = write_gradient(
        weights.network("draws"), choices, hands, 0.5, gradient.network("draws")
    )

    net, shares = in_torch(weights, "draws"), field(choices, "weights")
    errors = move_values(net, choices) - field(choices, "targets")
    common = (shares * errors).sum(1, keepdim=True) / shares.sum(1, keepdim=True)
    stakes, hand_stakes = (field(e["inputs"], "unit") / USUAL_UNIT for e in (choices, hands))
    stakes[:2], hand_stakes[:2] = stakes[:2] / 4, hand_stakes[:2] / 4
    stakes /= field(choices["inputs"], "swing")
    stakes[:5] *= CALL_SHARE
    loss = stakes @ (shares * (errors - common) ** 2).sum(1) / len(choices)
    values = (field(hands, "terms") * head_and_scores(net, hands)[0]).sum(1)
    (loss + 0.5 * hand_stakes @ (values - field(hands, "target")) ** 2 / len(choices)).backward()
    assert reported == pytest.approx(loss.item(), rel=1e-4)
    for name, tensor in gradient.network("draws").items():
        np.testing.assert_allclose(tensor, net[name].grad, atol=1e-4, rtol=1e-3, err_msg=name)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_compiled_code_gives_the_values_that_are_trained(shape):
    weights, phases = random_weights(shape), set()
    brain = Brain(weights, Rules(), 3)
    for env in positions("heuristic", 3, seed=1, count=200):
        if len((view := to_move(env)).moves) < 2:
            continue
        work, choice = np.zeros(1, THOUGHT)[0], np.zeros(1, experience.CHOICE)
        trial, legal = np.zeros(1, experience.TRIAL)[0], sum(1 << a for a in view.moves.values())
        best = think(knowledge_in(view)[0], brain.record[0], work)
        count = experience.pick_trials(work, legal, best, 0, trial, choice[0])
        values = move_values(
            in_torch(weights, "draws" if view.phase == "discard" else "tricks"), choice
        )
        expected = work["values"][trial["actions"][:count]]
        assert values[0, :count].detach().numpy() == pytest.approx(expected, abs=2e-3)
        phases.add(view.phase)
    assert phases == {"discard", "call", "trick"}

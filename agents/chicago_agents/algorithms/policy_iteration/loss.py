"""The loss of policy iteration, in torch. `gradient` works out its gradient faster, by hand.

A network that the hand-written gradient does not fit, such as one with a new kind of layer, is
trained from here. So changing `networks/value.py` never needs a change to `gradient`.
"""

import numpy as np
import torch
from torch import Tensor

from chicago_agents.algorithms.policy_iteration import gradient
from chicago_agents.algorithms.policy_iteration.experience import (
    CHOICE,
    HAND,
    Examples,
)
from chicago_agents.estimates import corrections
from chicago_agents.networks.graph import Graph, Tensors, Weights
from chicago_agents.networks.shapes import ValueShape
from chicago_agents.networks.tracing import load_tensors, tensors_of
from chicago_agents.networks.value import MoveScorer, ValueNetwork
from chicago_env.cards.state import HAND_SIZE


def _tensor(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array.copy())


def _outputs(scorer: MoveScorer, examples: np.ndarray) -> tuple[Tensor, Tensor]:
    cards, table = map(_tensor, gradient.scorer_inputs([examples["position"]], scorer.history))
    return scorer(cards, table, torch.ones(len(examples), HAND_SIZE))


def tried_values(scorer: MoveScorer, choices: np.ndarray) -> Tensor:
    feature_weights, scores = _outputs(scorer, choices)
    by_features = _tensor(choices["features"]) @ feature_weights[..., None]
    return (by_features + _tensor(choices["slots"]) @ scores[..., None])[..., 0]


def _squared_errors(scorer: MoveScorer, choices: np.ndarray, hands: np.ndarray) -> list[Tensor]:
    """Of the choices, where only the differences between moves count, and of the drawn hands."""
    errors = tried_values(scorer, choices) - _tensor(choices["targets"])
    shares = _tensor(choices["weights"])
    errors = errors - (shares * errors).sum(1, keepdim=True) / shares.sum(1, keepdim=True)
    values = (_tensor(hands["features"]) * _outputs(scorer, hands)[0]).sum(1)
    hand_errors = values - _tensor(hands["target"])
    importance, hand_importance = map(_tensor, gradient.importances(choices, hands))
    return [
        (importance * errors**2).sum() / len(choices),
        gradient.HAND_WEIGHT * (hand_importance * hand_errors**2).sum() / len(choices),
    ]


def initial_tensors(shape: ValueShape, seed: int) -> Tensors:
    """As the torch module's constructor makes them."""
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        return tensors_of(ValueNetwork(shape))


class TorchGradient:
    """Called as `gradient.write_gradient` is."""

    def __init__(self, shape: ValueShape) -> None:
        with torch.random.fork_rng([]):
            self._network = ValueNetwork(shape)

    def __call__(self, weights: Weights, examples: Examples, out: Weights) -> dict[str, float]:
        network, losses = self._network, {}
        load_tensors(network, weights.tensors)
        network.zero_grad()
        for name, (choices, hands) in examples.by_network().items():
            of_choices, of_hands = _squared_errors(getattr(network, name), choices, hands)
            (of_choices + of_hands).backward()
            losses[name] = of_choices.item()
        if len(errors := _tensor(examples.chance_errors)):
            # A probability's error is the slope of the cross-entropy in its log odds.
            (errors * network.chances(_tensor(examples.standings))).mean().backward()
            losses["chances"] = float((errors**2).mean())
        for name, parameter in network.named_parameters():
            if parameter.grad is not None:
                out.tensors[name][...] = parameter.grad.numpy().T
        return losses


def fits_by_hand(shape: ValueShape, graph: Graph) -> bool:
    """Whether the hand-written gradient is torch's, for random weights and examples.

    It refuses a network that has parameters which policy iteration would not train.
    """
    rng, weights, by_hand, by_torch = np.random.default_rng(0), *(Weights(graph) for _ in range(3))
    weights.flat[:] = rng.normal(0, 0.1, len(weights.flat))
    draws, tricks, hands = (
        rng.uniform(0.5, 1, 8 * kind.itemsize // 4).astype(np.float32).view(kind)
        for kind in (CHOICE, CHOICE, HAND)
    )
    for examples in (draws, tricks, hands):
        examples["position"]["cards"][:, :, 0] = 1  # all five cards are held
    standings, errors = rng.random((8, corrections.INPUTS), np.float32), rng.random(8, np.float32)
    batch = Examples(draws, tricks, hands, standings, errors)
    TorchGradient(shape)(weights, batch, by_torch)
    if not all(slopes.any() for slopes in by_torch.tensors.values()):
        # Every ReLU of a narrow layer may happen to be off. With positive weights none is.
        for tensor in weights.tensors.values():
            tensor[...] = rng.uniform(0, 2 / len(tensor), tensor.shape)
        TorchGradient(shape)(weights, batch, by_torch)
    layers = (layer for layer in graph.layers() if f"{layer}.bias" in graph.sizes)
    trained = {f"{layer}.{kind}" for layer in layers for kind in ("weight", "bias")}
    for name, slopes in by_torch.tensors.items():
        if name not in trained or not slopes.any():
            raise ValueError(
                f"policy iteration would never train {name}: it trains only the nn.Linear layers "
                "that MoveScorer uses"
            )
    # Only without these can one random batch tell. A clamp, say, might never be reached in it.
    if any(node[1] in ("clamp", "tanh") for node in graph.nodes):
        return False
    try:
        gradient.write_gradient(weights, batch, by_hand)
    except (KeyError, ValueError):  # its layers are not the ones that `gradient` knows
        return False
    pairs = zip(by_hand.tensors.values(), by_torch.tensors.values(), strict=True)
    return all(np.linalg.norm(own - true) <= 0.01 * np.linalg.norm(true) for own, true in pairs)

"""The gradient of `loss`, worked back by hand in NumPy.

Torch takes longer to import in each worker than a short run can spare. This is used only for a
network on which it has been found to agree with torch.
"""

import numpy as np

from chicago_agents.algorithms.policy_iteration.experience import Examples
from chicago_agents.features.moves import IS_CALL, MOVE_FEATURES
from chicago_agents.models.values import USUAL_POINT_VALUE
from chicago_agents.networks.graph import Tensors, Weights
from chicago_agents.networks.shapes import FEATURE_WEIGHTS

# How much the value of a drawn hand counts in the loss, beside the differences between moves.
HAND_WEIGHT = 0.5
# In points. An example with larger features, such as a royal flush's, would swamp all the others.
LARGE_FEATURE = 20
# Calls move so many more points than cards that their noise would drown the cards' differences.
CALL_SHARE = 0.3


def _damping(features: np.ndarray) -> np.ndarray:
    return (LARGE_FEATURE / np.maximum(features[:, 0], LARGE_FEATURE)) ** 2


def importances(choices: np.ndarray, hands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weight in the loss of each tried move and each hand: more where a point matters more."""
    positions, features = choices["position"], choices["features"]
    moves = choices["weights"] * (positions["point_value"][:, None] / USUAL_POINT_VALUE)
    moves *= (_damping(features[:, 0]) / positions["card_scale"])[:, None]
    moves *= np.where(features[:, :, IS_CALL].any(1), CALL_SHARE, 1).astype(np.float32)[:, None]
    return moves, hands["position"]["point_value"] / USUAL_POINT_VALUE * _damping(hands["features"])


def scorer_inputs(positions: list[np.ndarray], history: bool) -> list[np.ndarray]:
    """The `cards` and the `table` that `MoveScorer` takes, for all of these positions."""
    groups = (("cards", "card_history"), ("table", "table_history"))
    joined = (
        [np.concatenate([some[name] for some in positions]) for name in names[: 1 + history]]
        for names in groups
    )
    return [np.concatenate(parts, -1) if history else parts[0] for parts in joined]


class _Layers:
    """They keep their inputs on the way forward, and write `gradient` on the way back."""

    def __init__(self, weights: Tensors, gradient: Tensors) -> None:
        self._weights, self._gradient = weights, gradient
        self._inputs: Tensors = {}

    def forward(self, layer: str, inputs: np.ndarray, relu: bool = False) -> np.ndarray:
        self._inputs[layer] = inputs
        out = inputs @ self._weights[f"{layer}.weight"]
        out += self._weights[f"{layer}.bias"]
        return np.maximum(out, 0, out=out) if relu else out

    def write(self, layer: str, slopes: np.ndarray) -> None:
        np.matmul(self._inputs[layer].T, slopes, out=self._gradient[f"{layer}.weight"])
        np.matmul(np.ones(len(slopes), np.float32), slopes, out=self._gradient[f"{layer}.bias"])

    def back(self, layer: str, slopes: np.ndarray, first: int = 0) -> np.ndarray:
        """The slopes of a layer's inputs from `first` on, through the ReLU that gave them."""
        self.write(layer, slopes)
        before = np.dot(slopes, self._weights[f"{layer}.weight"][first:].T)
        before *= self._inputs[layer][:, first:] > 0
        return before


def _scorer_gradient(
    weights: Tensors, choices: np.ndarray, hands: np.ndarray, history: bool, out: Tensors
) -> float:
    """Fill `out` for one `MoveScorer`, and return the choices' part of its loss."""
    net, count = _Layers(weights, out), len(choices)
    trunk = [n.removesuffix(".bias") for n in weights if n.startswith("trunk") and "bias" in n]
    cards, table = scorer_inputs([choices["position"], hands["position"]], history)
    slots = cards.shape[1]
    embedded = net.forward("embed", cards.reshape(-1, cards.shape[2]), relu=True)
    pooling = 0.5 * cards[:, None, :, 0]
    hidden = np.hstack([table, (pooling @ embedded.reshape(len(cards), slots, -1))[:, 0]])
    for layer in trunk:
        hidden = net.forward(layer, hidden, relu=True)
    head = net.forward("head", hidden)
    card = net.forward("card", embedded[: count * slots]).reshape(count, slots, -1)
    card += head[:count, None, FEATURE_WEIGHTS:]
    scores = net.forward("score", np.maximum(card, 0, out=card).reshape(count * slots, -1))

    features, taken, shares = choices["features"], choices["slots"], choices["weights"]
    errors = np.einsum("nmt,nt->nm", features, head[:count, :MOVE_FEATURES]) - choices["targets"]
    errors += np.einsum("nms,ns->nm", taken, scores.reshape(count, slots))
    errors -= (shares * errors).sum(1, keepdims=True) / shares.sum(1, keepdims=True)
    hand_errors = np.einsum("nt,nt->n", hands["features"], head[count:, :MOVE_FEATURES])
    importance, hand_importance = importances(choices, hands)
    hand_errors = (hand_errors - hands["target"]) * hand_importance

    moves, slopes = (2 / count) * importance * errors, np.zeros_like(head)
    slopes[:count, :MOVE_FEATURES] = np.einsum("nm,nmt->nt", moves, features)
    slopes[count:, :MOVE_FEATURES] = (
        (2 * HAND_WEIGHT / count) * hand_errors[:, None] * hands["features"]
    )
    card_slopes = net.back("score", np.einsum("nm,nms->ns", moves, taken).reshape(-1, 1))
    slopes[:count, FEATURE_WEIGHTS:] = np.einsum("nsw->nw", card_slopes.reshape(count, slots, -1))
    for layer in reversed([*trunk, "head"]):
        slopes = net.back(layer, slopes, table.shape[1] if layer == [*trunk, "head"][0] else 0)
    slopes = np.einsum("ns,nw->nsw", pooling[:, 0], slopes).reshape(embedded.shape)
    slopes *= embedded > 0
    slopes[: count * slots] += net.back("card", card_slopes)
    net.write("embed", slopes)
    return float((importance * errors**2).sum() / count)


def write_gradient(weights: Weights, examples: Examples, out: Weights) -> dict[str, float]:
    """Fill the zeroed `out`, and return the loss of each network that had examples."""
    history = "table_history" in weights.graph.input_shapes()
    losses = {
        name: _scorer_gradient(weights.under(name), choices, hands, history, out.under(name))
        for name, (choices, hands) in examples.by_network().items()
    }
    if len(errors := examples.chance_errors):
        net = _Layers(weights.under("chances"), out.under("chances"))
        net.forward("head", net.forward("hidden", examples.standings, relu=True))
        net.write("hidden", net.back("head", errors[:, None] / np.float32(len(errors))))
        losses["chances"] = float((errors**2).mean())
    return losses

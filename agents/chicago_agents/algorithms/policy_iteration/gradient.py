"""The gradient of a network of values' squared error, worked back by hand in NumPy.

Torch would do it, but takes longer to import in each worker than a short run can spare.
The tests hold this to torch's own result.
"""

import numpy as np

from chicago_agents.models.shapes import TERM_WEIGHTS
from chicago_agents.models.value_inputs import CALL_TERM, MOVE_TERMS, TABLE_INPUTS

Tensors = dict[str, np.ndarray]

# What a point usually does to the chance of winning. An example counts by how its own compares.
USUAL_UNIT = 0.02
# In points. An example with larger terms, such as a royal flush's, would swamp all the others.
LARGE_TERM = 20
# Calls swing so much more than cards that their noise would drown the cards' small differences.
CALL_SHARE = 0.3


class _Network:
    """Its layers keep their inputs on the way forward, and write `gradient` on the way back."""

    def __init__(self, weights: Tensors, gradient: Tensors) -> None:
        self._weights, self._gradient = weights, gradient
        self._inputs: Tensors = {}

    def forward(self, layer: str, inputs: np.ndarray, relu: bool = False) -> np.ndarray:
        self._inputs[layer] = inputs
        out = inputs @ self._weights[f"{layer}.weight"]
        out += self._weights[f"{layer}.bias"]
        return np.maximum(out, 0, out=out) if relu else out

    def note(self, layer: str, slopes: np.ndarray) -> None:
        np.matmul(self._inputs[layer].T, slopes, out=self._gradient[f"{layer}.weight"])
        np.matmul(np.ones(len(slopes), np.float32), slopes, out=self._gradient[f"{layer}.bias"])

    def back(self, layer: str, slopes: np.ndarray, first: int = 0) -> np.ndarray:
        """The slopes of a layer's inputs from `first` on, through the ReLU that gave them."""
        self.note(layer, slopes)
        before = np.dot(slopes, self._weights[f"{layer}.weight"][first:].T)
        before *= self._inputs[layer][:, first:] > 0
        return before


def _damping(terms: np.ndarray) -> np.ndarray:
    return (LARGE_TERM / np.maximum(terms[:, 0], LARGE_TERM)) ** 2


def write_chances_gradient(
    weights: Tensors, inputs: np.ndarray, errors: np.ndarray, out: Tensors
) -> float:
    """Fill `out` for the cross-entropy of chances with these errors, and give their mean square."""
    net = _Network(weights, out)
    net.forward("head", net.forward("hidden", inputs, relu=True))
    net.note("hidden", net.back("head", errors[:, None] / np.float32(len(errors))))
    return float((errors**2).mean())


def write_gradient(
    weights: Tensors, choices: np.ndarray, hands: np.ndarray, hand_weight: float, out: Tensors
) -> float:
    """Fill `out` for the mean loss over `CHOICE`s and `HAND`s, and give the choices' part of it.

    Of a choice only the differences between its moves count.
    """
    net, count = _Network(weights, out), len(choices)
    trunk = [
        name.removesuffix(".bias")
        for name in weights
        if name.startswith("trunk") and name.endswith("bias")
    ]
    cards, table = (
        np.concatenate([choices["inputs"][name], hands["inputs"][name]])
        for name in ("cards", "table")
    )
    held, slots = 0.5 * cards[:, None, :, 0], cards.shape[1]
    embedded = net.forward("embed", cards.reshape(-1, cards.shape[2]), relu=True)
    hidden = np.hstack([table, (held @ embedded.reshape(len(cards), slots, -1))[:, 0]])
    for layer in trunk:
        hidden = net.forward(layer, hidden, relu=True)
    head = net.forward("head", hidden)
    card = net.forward("card", embedded[: count * slots]).reshape(count, slots, -1)
    card += head[:count, None, TERM_WEIGHTS:]
    scores = net.forward("score", np.maximum(card, 0, out=card).reshape(count * slots, -1))

    terms, taken, shares = choices["terms"], choices["slots"], choices["weights"]
    errors = np.einsum("nmt,nt->nm", terms, head[:count, :MOVE_TERMS]) - choices["targets"]
    errors += np.einsum("nms,ns->nm", taken, scores.reshape(count, slots))
    errors -= (shares * errors).sum(1, keepdims=True) / shares.sum(1, keepdims=True)
    hand_errors = np.einsum("nt,nt->n", hands["terms"], head[count:, :MOVE_TERMS]) - hands["target"]

    shares = shares * (choices["inputs"]["unit"][:, None] / USUAL_UNIT)
    shares *= (_damping(terms[:, 0]) / choices["inputs"]["swing"])[:, None]
    shares *= np.where(terms[:, :, CALL_TERM].any(1), CALL_SHARE, 1).astype(np.float32)[:, None]
    hand_errors *= hands["inputs"]["unit"] / USUAL_UNIT * _damping(hands["terms"])
    moves, slopes = (2 / count) * shares * errors, np.zeros_like(head)
    slopes[:count, :MOVE_TERMS] = np.einsum("nm,nmt->nt", moves, terms)
    slopes[count:, :MOVE_TERMS] = (2 * hand_weight / count) * hand_errors[:, None] * hands["terms"]
    card_slopes = net.back("score", np.einsum("nm,nms->ns", moves, taken).reshape(-1, 1))
    slopes[:count, TERM_WEIGHTS:] = np.einsum("nsw->nw", card_slopes.reshape(count, slots, -1))
    for layer in reversed([*trunk, "head"]):
        slopes = net.back(layer, slopes, TABLE_INPUTS if layer == [*trunk, "head"][0] else 0)
    slopes = np.einsum("ns,nw->nsw", held[:, 0], slopes).reshape(embedded.shape)
    slopes *= embedded > 0
    slopes[: count * slots] += net.back("card", card_slopes)
    net.note("embed", slopes)
    return float((shares * errors**2).sum() / count)

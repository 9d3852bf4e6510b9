"""A model's policy in compiled code. `algorithms.ppo.networks` is the same network in torch."""

from typing import Any

import numpy as np

from chicago_agents.base.customs import answer_of, as_discard, choice_by_lead
from chicago_agents.estimates.proofs import sound_actions
from chicago_agents.models.layers import MAX_WIDTH, dense
from chicago_agents.models.model import Model
from chicago_agents.models.shapes import CARD_FEATURES, CARD_SCORES, MAX_LAYERS, Shape
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.layout import SIZES
from chicago_env.cards.observation import write_features
from chicago_env.cards.state import (
    ACTIONS,
    CHICAGO,
    CHOICE,
    HAND_SIZE,
    KNOWLEDGE,
    OPEN,
    PLAY,
    REFUSE,
    RESET,
    SCORE,
    TAKE,
)
from chicago_env.chance import gumbel, subkey
from chicago_env.jit import Struct, addressable, compiled, inlined
from chicago_env.jit.intrinsics import (
    count_bits,
    floats_at,
    record_at,
    scratch_record,
)

_ROWS = MAX_LAYERS + 5  # the trunk, the head and the card scorer's four
_OWN_BIAS = 0
_NEVER = -1e30

NETWORK = np.dtype(
    [
        # By layer, in the order of `Shape.layers`. The first two are addresses.
        ("weights", "i8", _ROWS),
        ("bias", "i8", _ROWS),
        ("inputs", "i8", _ROWS),
        ("outputs", "i8", _ROWS),
        ("depth", "i8"),  # of the trunk
        ("card_width", "i8"),
        ("input_shift", "i8"),
        ("input_scale", "i8"),
        ("input_clip", "f4"),
        ("temperature", "f4"),
        ("tanh", "?"),
        ("proofs", "?"),
        ("knows_open_card", "?"),
        ("knows_choice", "?"),
    ],
    align=True,
)

_SCRATCH = np.dtype(
    [
        *((name, "f4", MAX_WIDTH) for name in ("first", "second", "context")),
        ("features", "f4", max(SIZES.values())),
        ("card", "f4", CARD_FEATURES),
        ("scores", "f4", CARD_SCORES),
        ("logits", "f4", ACTIONS),
    ],
    align=True,
)


def pack_network(model: Model, temperature: float, proofs: bool) -> np.ndarray:
    """A `NETWORK` that points into the model's tensors."""
    packed, shape = np.zeros(1, NETWORK), model.shape
    assert isinstance(shape, Shape)
    network = packed[0]
    for row, (name, size) in enumerate(shape.layers().items()):
        network["weights"][row] = model.tensors[f"{name}.weight"].ctypes.data
        network["bias"][row] = model.tensors[f"{name}.bias"].ctypes.data
        network["inputs"][row], network["outputs"][row] = size
    if shape.input_clip:
        network["input_shift"] = model.tensors["input.shift"].ctypes.data
        network["input_scale"] = model.tensors["input.scale"].ctypes.data
    network["depth"], network["card_width"] = len(shape.hidden), shape.card_width
    network["input_clip"], network["temperature"] = shape.input_clip, temperature
    network["tanh"], network["proofs"] = shape.activation == "tanh", proofs
    network["knows_open_card"] = model.rules.open_card
    network["knows_choice"] = model.rules.four_of_a_kind == "choice"
    return packed


@inlined
def _address(array: np.ndarray) -> Any:
    return np.int64(array.ctypes.data)


@compiled
def _layer(network: Struct, row: int, source: int, bias: int, target: int, activate: bool) -> None:
    """One dense layer between addresses."""
    inputs, outputs = network.inputs[row], network.outputs[row]
    weights = floats_at(network.weights[row], (inputs, outputs))
    out = floats_at(target, outputs)
    start = floats_at(network.bias[row] if bias == _OWN_BIAS else bias, outputs)
    dense(floats_at(source, inputs), weights, start, out, activate and not network.tanh)
    if activate and network.tanh:
        for unit in range(outputs):
            out[unit] = np.tanh(out[unit])


@inlined
def _normalise(network: Struct, features: np.ndarray) -> None:
    shift = floats_at(network.input_shift, len(features))
    scale = floats_at(network.input_scale, len(features))
    for index in range(len(features)):
        scaled = (features[index] - shift[index]) * scale[index]
        features[index] = min(max(scaled, -network.input_clip), network.input_clip)


@inlined
def _add_card_scores(network: Struct, seen: int, trunk: int, held: int, work: Struct) -> None:
    row = network.depth + 1
    first, second = _address(work.first), _address(work.second)
    context = _address(work.context)
    _layer(network, row, trunk, _OWN_BIAS, context, False)
    bias = floats_at(network.bias[row + 1], network.card_width)
    for unit in range(network.card_width):
        work.context[unit] += bias[unit]
    slots = floats_at(seen, CARD_FEATURES * HAND_SIZE)
    for slot in range(held):
        for feature in range(CARD_FEATURES):
            work.card[feature] = slots[feature * HAND_SIZE + slot]
        _layer(network, row + 1, _address(work.card), context, first, True)
        _layer(network, row + 2, first, _OWN_BIAS, second, True)
        _layer(network, row + 3, second, _OWN_BIAS, _address(work.scores), False)
        for discard in range(PLAY):
            work.logits[discard] += work.scores[0] if (discard >> slot) & 1 else np.float32(0)
        work.logits[PLAY + slot] += work.scores[1]
        work.logits[CHICAGO] += work.scores[2]


@compiled
def _write_logits(know: Struct, network: Struct, work: Struct) -> None:
    source = seen = _address(work.features)
    write_features(know, seen, network.inputs[0])
    if network.input_clip > 0:
        _normalise(network, floats_at(seen, network.inputs[0]))
    for row in range(network.depth):
        target = _address(work.second if row & 1 else work.first)
        _layer(network, row, source, _OWN_BIAS, target, True)
        source = target
    _layer(network, network.depth, source, _OWN_BIAS, _address(work.logits), False)
    if network.card_width:
        _add_card_scores(network, seen, source, count_bits(know.own.hand), work)


@compiled
def _think(know: Struct, network: Struct, work: Struct) -> None:
    """Fill in the logits. A custom that the network never met is answered as the bots do."""
    phase, logits = know.public.phase, work.logits
    if phase == OPEN and not network.knows_open_card:
        drawing = scratch_record(KNOWLEDGE)
        refusal = as_discard(know, drawing)
        _write_logits(drawing, network, work)
        logits[TAKE] = logits[REFUSE] = _NEVER
        for discard in range(1 << know.public.rules.hand_size):
            answer = answer_of(discard & refusal != 0)
            logits[answer] = max(logits[answer], logits[discard])
    elif phase == CHOICE and not network.knows_choice:
        logits[SCORE] = logits[RESET] = _NEVER
        logits[choice_by_lead(know)] = 0
    else:
        _write_logits(know, network, work)
    unsound = actions_open(know) & ~sound_actions(know) if network.proofs else 0
    for action in range(ACTIONS if unsound else 0):
        logits[action] = _NEVER if (unsound >> action) & 1 else logits[action]


@addressable
def network_policy(know: Struct, settings: int, key: int) -> int:
    network, work = record_at(settings, NETWORK), scratch_record(_SCRATCH)
    _think(know, network, work)
    legal, chosen, best = actions_open(know), -1, 0.0
    for action in range(ACTIONS):
        if (legal >> action) & 1:
            value = np.float64(work.logits[action])
            if network.temperature > 0:
                value += network.temperature * gumbel(subkey(key, action))
            if chosen < 0 or value > best:
                chosen, best = action, value
    return chosen


@compiled
def write_probabilities(network: Struct, knowledge: np.ndarray, out: np.ndarray) -> None:
    """The chances with which `network_policy` samples, up to a factor for each row."""
    work = scratch_record(_SCRATCH)
    for row in range(len(knowledge)):
        _think(knowledge[row], network, work)
        legal, best = actions_open(knowledge[row]), -np.inf
        for action in range(ACTIONS):
            best = max(best, work.logits[action]) if (legal >> action) & 1 else best
        for action in range(ACTIONS):
            if (legal >> action) & 1:
                out[row, action] = np.exp((work.logits[action] - best) / network.temperature)

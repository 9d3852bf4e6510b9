"""A model's two networks of values in compiled form: one for the draws, one for calls and tricks.

Each card is embedded by shared weights, and the sum joins the table's features in a trunk. The
trunk weighs a move's terms and, with each card's embedding, scores that card. A move's value is
its weighted terms plus the scores of the cards that it takes from the hand.
"""

from typing import Any

import numpy as np

from chicago_agents.base.customs import as_discard
from chicago_agents.estimates.proofs import sound_actions
from chicago_agents.estimates.winning import chance_after_choice
from chicago_agents.models.layers import MAX_WIDTH, dense
from chicago_agents.models.shapes import MAX_CARD_WIDTH, MAX_LAYERS, TERM_WEIGHTS
from chicago_agents.models.value_inputs import (
    CALL_TERM,
    CONTEXT,
    INPUTS,
    MOVE_TERMS,
    TABLE_INPUTS,
    TERMS,
    write_call_terms,
    write_discard_terms,
    write_hand_terms,
    write_inputs,
)
from chicago_env.cards import core
from chicago_env.cards.knowledge import actions_open, copy_knowledge
from chicago_env.cards.state import (
    ACTIONS,
    CALL,
    CHICAGO,
    CHOICE,
    DISCARD,
    GAME,
    HAND_SIZE,
    KEEP,
    KNOWLEDGE,
    OPEN,
    PASS,
    PLAY,
    REFUSE,
    RESET,
    SCORE,
    TAKE,
)
from chicago_env.chance import gumbel, subkey
from chicago_env.jit import Struct, addressable, compiled, inlined, vectorised
from chicago_env.jit.intrinsics import (
    add_product,
    copy_record,
    count_bits,
    floats_at,
    record_at,
    scratch_record,
)

# What a point adds to the chance of winning in an even game.
_USUAL_POINT = 0.02
# In points: the least by which a move that a proof rules out is said to trail.
_UNSOUND = 0.1

# Places in `ValueShape.layers`. The head follows the trunk.
_EMBED, _CARD, _SCORE, _TRUNK = range(4)
_LAYER = np.dtype([(name, "i8") for name in ("weight", "bias", "inputs", "outputs")], align=True)
NETWORK = np.dtype([("layers", _LAYER, _TRUNK + MAX_LAYERS + 1), ("count", "i8")], align=True)
BRAIN = np.dtype(
    [("context", CONTEXT), ("draws", NETWORK), ("tricks", NETWORK), ("temperature", "f8")],
    align=True,
)

# All that one look at a position produces.
THOUGHT = np.dtype(
    [
        ("inputs", INPUTS),
        ("terms", TERMS),
        ("hand_terms", "f4", MOVE_TERMS),
        ("values", "f4", ACTIONS),  # of the legal actions, up to a common constant
        ("sound", "i8"),  # a bit for each of them that no proof rules out
        ("head", "f4", TERM_WEIGHTS + MAX_CARD_WIDTH),
        ("card", "f4", MAX_CARD_WIDTH),
        ("embedded", "f4", (HAND_SIZE, 2 * MAX_CARD_WIDTH)),
        ("trunk", "f4", (2, MAX_WIDTH)),  # each layer reads one row and writes the other
    ],
    align=True,
)


@compiled
def _run_layer(layer: Struct, source: int, target: int, relu: bool) -> None:
    weights = floats_at(layer.weight, (layer.inputs, layer.outputs))
    bias, out = floats_at(layer.bias, layer.outputs), floats_at(target, layer.outputs)
    dense(floats_at(source, layer.inputs), weights, bias, out, relu)


@inlined
def _place(array: np.ndarray) -> Any:
    return np.int64(array.ctypes.data)


@vectorised
def _run_trunk(net: Struct, cards: int, work: Struct) -> None:
    embed, source = net.layers[_EMBED], _place(work.trunk[0])
    for feature in range(TABLE_INPUTS):
        work.trunk[0, feature] = work.inputs.table[feature]
    pooled = floats_at(source + 4 * TABLE_INPUTS, embed.outputs)
    for unit in range(embed.outputs):
        pooled[unit] = 0
    for slot in range(cards):
        embedded = work.embedded[slot]
        _run_layer(embed, _place(work.inputs.cards[slot]), _place(embedded), True)
        for unit in range(embed.outputs):
            pooled[unit] += np.float32(0.5) * embedded[unit]
    for place in range(_TRUNK, net.count - 1):
        target = _place(work.trunk[(place - _TRUNK + 1) & 1])
        _run_layer(net.layers[place], source, target, True)
        source = target
    _run_layer(net.layers[net.count - 1], source, _place(work.head), False)


@vectorised
def _card_score(net: Struct, slot: int, work: Struct) -> float:
    card, last = net.layers[_CARD], net.layers[_SCORE]
    bias, hidden = floats_at(card.bias, card.outputs), floats_at(_place(work.card), card.outputs)
    for unit in range(card.outputs):
        hidden[unit] = bias[unit] + work.head[TERM_WEIGHTS + unit]
    embedded = floats_at(_place(work.embedded[slot]), card.inputs)
    add_product(embedded, floats_at(card.weight, (card.inputs, card.outputs)), hidden)
    score, weights = floats_at(last.bias, 1)[0], floats_at(last.weight, card.outputs)
    for unit in range(card.outputs):
        score += max(hidden[unit], np.float32(0)) * weights[unit]
    return score


@inlined
def best_action(values: np.ndarray, actions: int) -> int:
    """The best of the actions whose bits are set."""
    best = -1
    for action in range(ACTIONS):
        if (actions >> action) & 1 and (best < 0 or values[action] > values[best]):
            best = action
    return best


@compiled
def _run_networks(know: Struct, brain: Struct, work: Struct) -> None:
    phase, legal, values = know.public.phase, actions_open(know), work.values
    net = brain.draws if phase == DISCARD else brain.tricks
    write_inputs(know, brain.context, work.inputs)
    _run_trunk(net, count_bits(know.own.hand), work)
    if phase == DISCARD:
        write_discard_terms(know, brain.context.odds, work.terms)
        values[0] = 0
        for slot in range(HAND_SIZE):
            score = _card_score(net, slot, work)
            for action in range(1 << slot):
                values[action + (1 << slot)] = values[action] + score
        for term in range(CALL_TERM):
            for action in range(PLAY):
                values[action] += work.head[term] * work.terms.by_action[term, action]
    elif phase == CALL:
        write_call_terms(work.inputs, brain.context.first, work.terms)
        values[PASS] = values[CHICAGO] = 0
        for term in range(MOVE_TERMS):
            values[CHICAGO] += work.head[term] * work.terms.by_action[term, KEEP]
    else:
        for slot in range(HAND_SIZE):
            if (legal >> (PLAY + slot)) & 1:
                values[PLAY + slot] = work.inputs.swing * _card_score(net, slot, work)


@compiled
def think(know: Struct, brain: Struct, work: Struct) -> int:
    """Fill a `THOUGHT` for the seat to move, and return its best action."""
    values = work.values
    if know.public.phase == OPEN:
        drawing = scratch_record(KNOWLEDGE)
        refusal = as_discard(know, drawing)
        _run_networks(drawing, brain, work)
        values[TAKE], values[REFUSE] = values[KEEP], values[refusal]
    elif know.public.phase == CHOICE:
        work.inputs.base, work.inputs.unit = 0, _USUAL_POINT
        for action in (SCORE, RESET):
            values[action] = chance_after_choice(brain.context.winning, know, action) / _USUAL_POINT
    else:
        _run_networks(know, brain, work)
    legal = actions_open(know)
    work.sound = legal if brain.context.first else sound_actions(know)
    best = best_action(values, work.sound)
    for action in range(ACTIONS if work.sound != legal else 0):
        if (legal & ~work.sound) >> action & 1:
            values[action] = min(values[action], values[best] - _UNSOUND)
    return best


@compiled
def choose(know: Struct, brain: Struct, key: int, work: Struct) -> int:
    """`think`, and pick an action at the brain's temperature."""
    chosen, highest = think(know, brain, work), -np.inf
    for action in range(ACTIONS if brain.temperature else 0):
        if (work.sound >> action) & 1:
            value = np.float32(
                work.values[action] + brain.temperature * gumbel(subkey(key, action))
            )
            if value > highest:
                chosen, highest = action, float(value)
    return chosen


@compiled
def settle_draw(game: Struct, seat: int, brain: Struct, after: Struct, work: Struct) -> None:
    """Answer the open card if an exchange has stopped at one, and copy what the seat then knows."""
    if game.public.phase == OPEN:
        copy_knowledge(game, seat, after)
        core.answer_open_card(game, think(after, brain, work) == REFUSE)
    copy_knowledge(game, seat, after)


@compiled
def value_after_draw(
    know: Struct, brain: Struct, action: int, pool: int, key: int, work: Struct
) -> float:
    """The value of the hand that a move in a draw brings, with cards from `pool` by `key`.

    `hand_terms` is left with those of the first cards to come, whose means the tables give.
    """
    game, after = scratch_record(GAME), scratch_record(KNOWLEDGE)
    copy_record(game.public, know.public)
    copy_record(game.seats[know.seat], know.own)
    game.stock, game.pile, game.round_key, game.taken, game.stacked = pool, 0, key, 0, 0
    if know.public.phase == OPEN:
        core.answer_open_card(game, action == REFUSE)
    else:
        core.exchange(game, action)
    first_hand = game.seats[know.seat].poker_hand
    settle_draw(game, know.seat, brain, after, work)
    write_inputs(after, brain.context, work.inputs)
    write_hand_terms(after, brain.context.odds, work.hand_terms)
    _run_trunk(brain.draws, HAND_SIZE, work)
    value = 0.0
    for term in range(MOVE_TERMS):
        value += work.head[term] * work.hand_terms[term]
    if first_hand != after.own.hand:
        after.own.hand = first_hand
        write_hand_terms(after, brain.context.odds, work.hand_terms)
    return value


@addressable
def network_policy(know: Struct, address: int, key: int) -> int:
    return choose(know, record_at(address, BRAIN), key, scratch_record(THOUGHT))

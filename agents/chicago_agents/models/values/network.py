"""The champion's two networks in compiled form: one for the draws, one for calls and tricks.

Each card is embedded by shared weights, and the sum joins the table's features in a trunk. The
trunk weighs a move's terms and, with each card's embedding, scores that card. A move's value is
its weighted terms plus the scores of the cards that it takes from the hand.
"""

import numpy as np

from chicago_agents.models.layers import dense
from chicago_agents.models.values.inputs import (
    CALL_TERM,
    CARD_INPUTS,
    CONTEXT,
    INPUTS,
    MOVE_TERMS,
    TABLE_INPUTS,
    TERMS,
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
    DISCARD,
    GAME,
    HAND_SIZE,
    KNOWLEDGE,
    PASS,
    PLAY,
)
from chicago_env.jit import Struct, addressable, compiled, inlined, vectorised
from chicago_env.jit.intrinsics import (
    add_product,
    copy_record,
    count_bits,
    record_at,
    scratch_record,
)

EMBEDDING, WIDE, NARROW, CARD_HEAD = 64, 128, 96, 32
# The trunk's last layer gives the terms' weights, padded to whole vectors, and the cards' context.
OUTPUTS = 32 + CARD_HEAD
# The size of a call's term, since calls swing more points than other moves.
CALL_WEIGHT = 5.0

# Each layer's inputs and outputs.
LAYERS = {
    "embed": (CARD_INPUTS, EMBEDDING),
    "wide": (TABLE_INPUTS + EMBEDDING, WIDE),
    "narrow": (WIDE, NARROW),
    "head": (NARROW, OUTPUTS),
    "card": (EMBEDDING, CARD_HEAD),
    "score": (CARD_HEAD, 1),
}
NETWORK = np.dtype(
    [
        field
        for name, shape in LAYERS.items()
        for field in ((f"{name}_weight", "f4", shape), (f"{name}_bias", "f4", shape[1:]))
    ]
    + [("padding", "f4", 15)],  # keeps the next network on a cache line's boundary
    align=True,
)
assert NETWORK.itemsize % 64 == 0 and MOVE_TERMS <= OUTPUTS - CARD_HEAD, "the padding must fit"
# `draws` and `tricks` are the addresses of the two networks.
BRAIN = np.dtype([("context", CONTEXT), ("draws", "i8"), ("tricks", "i8")], align=True)

# All that one look at a position produces.
THOUGHT = np.dtype(
    [
        ("inputs", INPUTS),
        ("terms", TERMS),
        ("hand_terms", "f4", MOVE_TERMS),
        ("values", "f4", ACTIONS),  # of the legal actions, up to a common constant
        ("embedded", "f4", (HAND_SIZE, EMBEDDING)),
        ("joined", "f4", TABLE_INPUTS + EMBEDDING),
        ("wide", "f4", WIDE),
        ("narrow", "f4", NARROW),
        ("head", "f4", OUTPUTS),
        ("card", "f4", CARD_HEAD),
    ],
    align=True,
)


@vectorised
def _run_trunk(net: Struct, cards: int, work: Struct) -> None:
    for feature in range(TABLE_INPUTS):
        work.joined[feature] = work.inputs.table[feature]
    for unit in range(EMBEDDING):
        work.joined[TABLE_INPUTS + unit] = 0
    for slot in range(cards):
        dense(work.inputs.cards[slot], net.embed_weight, net.embed_bias, work.embedded[slot], True)
        for unit in range(EMBEDDING):
            work.joined[TABLE_INPUTS + unit] += np.float32(0.5) * work.embedded[slot, unit]
    dense(work.joined, net.wide_weight, net.wide_bias, work.wide, True)
    dense(work.wide, net.narrow_weight, net.narrow_bias, work.narrow, True)
    dense(work.narrow, net.head_weight, net.head_bias, work.head, False)


@vectorised
def _card_score(net: Struct, slot: int, work: Struct) -> float:
    for unit in range(CARD_HEAD):
        work.card[unit] = net.card_bias[unit] + work.head[OUTPUTS - CARD_HEAD + unit]
    add_product(work.embedded[slot], net.card_weight, work.card)
    score = net.score_bias[0]
    for unit in range(CARD_HEAD):
        score += max(work.card[unit], np.float32(0)) * net.score_weight[unit, 0]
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
def think(know: Struct, brain: Struct, work: Struct) -> int:
    """Fill a `THOUGHT` for the seat to move, and return its best action."""
    phase, legal, values = know.public.phase, actions_open(know), work.values
    net = record_at(brain.draws if phase == DISCARD else brain.tricks, NETWORK)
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
        values[PASS], values[CHICAGO] = 0, CALL_WEIGHT * work.head[CALL_TERM]
    else:
        for slot in range(HAND_SIZE):
            if (legal >> (PLAY + slot)) & 1:
                values[PLAY + slot] = _card_score(net, slot, work)
    return best_action(values, legal)


@compiled
def value_after_draw(
    know: Struct, brain: Struct, action: int, pool: int, key: int, work: Struct
) -> float:
    """The value of the hand that a discard brings when its cards come from `pool` by `key`."""
    game, after = scratch_record(GAME), scratch_record(KNOWLEDGE)
    copy_record(game.public, know.public)
    copy_record(game.seats[know.seat], know.own)
    game.stock, game.pile, game.round_key, game.taken, game.stacked = pool, 0, key, 0, 0
    core.exchange(game, action)
    copy_knowledge(game, know.seat, after)
    write_inputs(after, brain.context, work.inputs)
    write_hand_terms(after, brain.context.odds, work.hand_terms)
    _run_trunk(record_at(brain.draws, NETWORK), count_bits(know.own.hand), work)
    value = 0.0
    for term in range(MOVE_TERMS):
        value += work.head[term] * work.hand_terms[term]
    return value


@addressable
def network_policy(know: Struct, brain: int, key: int) -> int:
    return think(know, record_at(brain, BRAIN), scratch_record(THOUGHT))

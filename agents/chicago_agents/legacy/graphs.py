"""The networks of model files up to version 3, which store no graph."""

import numpy as np

from chicago_agents.networks.graph import Graph, Tensors
from chicago_agents.networks.shapes import PolicyShape, ValueShape

# By the inputs' version: the columns of a card, and of the table.
_COLUMNS = {1: (32, 167), 2: (46, 195)}
# By slot and discard: 1 if the discard gives that card up.
_IN_DISCARD = np.arange(32) >> np.arange(5)[:, None] & 1


def _new_graph(tensors: Tensors, *left_out: str) -> Graph:
    return Graph({n: list(t.shape) for n, t in tensors.items() if not n.startswith(left_out)})


def policy_graph(shape: PolicyShape, tensors: Tensors) -> Graph:
    graph = _new_graph(tensors, "critic")
    add, activation = graph.add, shape.activation
    observation = add("input", "observation", [shape.inputs])
    hidden = add("getitem", observation, np.s_[:, : shape.inputs])
    if shape.input_clip:
        hidden = add("sub", hidden, add("parameter", "input.shift"))
        hidden = add("mul", hidden, add("parameter", "input.scale"))
        hidden = add("clamp", hidden, -shape.input_clip, shape.input_clip)
    by_feature = add("unflatten", add("getitem", hidden, np.s_[:, :90]), 1, [18, 5])
    for layer in range(len(shape.hidden)):
        hidden = add(activation, add("linear", hidden, f"trunk.{layer}"))
    logits = add("linear", hidden, "head")
    if shape.card_width:
        context = add("getitem", add("linear", hidden, "context"), np.s_[:, None])
        cards = add("add", add("linear", add("transpose", by_feature, 1, 2), "card.0"), context)
        cards = add(activation, add("linear", add(activation, cards), "card.1"))
        held = add("getitem", observation, np.s_[:, :5, None])
        scores = add("flatten", add("mul", add("linear", cards, "card.2"), held), 1)
        to_logits = np.zeros((5, 3, 39), int)
        to_logits[:, 0, :32], to_logits[:, 1, 32:37], to_logits[:, 2, 38] = (
            _IN_DISCARD,
            np.eye(5),
            1,
        )
        logits = add("addmm", logits, scores, add("constant", to_logits.reshape(15, 39).tolist()))
    graph.outputs["logits"] = logits
    return graph


def value_graph(shape: ValueShape, tensors: Tensors) -> Graph:
    graph, (card_columns, table_columns) = _new_graph(tensors), _COLUMNS[shape.inputs_version]
    add = graph.add
    cards, table = add("input", "cards", [5, card_columns]), add("input", "table", [table_columns])
    held, playable = (add("getitem", cards, np.s_[:, :, column, None]) for column in (0, 14))

    def scorer(net: str, movable: str) -> tuple[str, str]:
        embedded = add("mul", add("relu", add("linear", cards, f"{net}.embed")), held)
        hidden = add("cat", [table, add("mul", add("sum", embedded, 1), 0.5)], 1)
        for layer in range(len(shape.hidden)):
            hidden = add("relu", add("linear", hidden, f"{net}.trunk.{layer}"))
        head = add("linear", hidden, f"{net}.head")
        context = add("getitem", head, np.s_[:, None, 32:])
        in_context = add("relu", add("add", add("linear", embedded, f"{net}.card"), context))
        scores = add("mul", add("linear", in_context, f"{net}.score"), movable)
        return add("getitem", head, np.s_[:, :18]), add("getitem", scores, np.s_[:, :, 0])

    draw_weights, draw_scores = scorer("draws", held)
    trick_weights, trick_scores = scorer("tricks", playable)
    by_features = add("getitem", draw_weights, np.s_[:, None])
    by_features = add("matmul", by_features, add("input", "discard_features", [18, 32]))
    by_cards = add("matmul", draw_scores, add("constant", _IN_DISCARD.tolist()))
    discard = add("add", by_features, add("getitem", by_cards, np.s_[:, None]))
    call = add("mul", trick_weights, add("input", "call_features", [18]))
    if shape.inputs_version == 1:  # a call had only its constant feature, and cards had no scale
        call = add("getitem", call, np.s_[:, 16:17])
    else:
        call = add("sum", add("getitem", call, np.s_[:, :, None]), 1)
        scale = add("getitem", add("input", "card_scale", []), np.s_[:, None])
        trick_scores = add("mul", trick_scores, scale)
    discard = add("getitem", discard, np.s_[:, 0])
    graph.outputs.update(draw_weights=draw_weights, discard=discard, call=call, trick=trick_scores)
    return graph

"""The value network, which policy iteration trains and `champion` plays."""

import itertools
from typing import Any

import torch
from torch import Tensor, nn

from chicago_agents.estimates import corrections
from chicago_agents.features.moves import MOVE_FEATURES
from chicago_agents.features.schema import (
    CARD_HISTORY,
    CARD_INPUTS,
    POSITION,
    TABLE_HISTORY,
    TABLE_INPUTS,
    column_of,
    columns,
)
from chicago_agents.networks.graph import Graph
from chicago_agents.networks.shapes import FEATURE_WEIGHTS, ValueShape
from chicago_agents.networks.tracing import trace
from chicago_env.cards.state import HAND_SIZE, PLAY

_HELD, _PLAYABLE = (column_of(CARD_INPUTS, name) for name in ("held", "playable"))


class MoveScorer(nn.Module):
    """From a position to a weight for each feature of a move, and a score for each card."""

    def __init__(self, shape: ValueShape) -> None:
        super().__init__()
        self.history, embedding = shape.history, 2 * shape.card_width
        widths = (columns(TABLE_INPUTS + TABLE_HISTORY * shape.history) + embedding, *shape.hidden)
        self.embed = nn.Linear(columns(CARD_INPUTS + CARD_HISTORY * shape.history), embedding)
        self.card = nn.Linear(embedding, shape.card_width)
        self.score = nn.Linear(shape.card_width, 1)
        self.trunk = nn.ModuleList(nn.Linear(*size) for size in itertools.pairwise(widths))
        self.head = nn.Linear(widths[-1], FEATURE_WEIGHTS + shape.card_width)

    def forward(self, cards: Tensor, table: Tensor, movable: Tensor) -> tuple[Tensor, Tensor]:
        """`movable` flags the cards whose scores are needed; the others' come out as 0."""
        # All five cards share the layers. Compiled code skips a card that is multiplied by 0.
        embedded = self.embed(cards).relu() * cards[:, :, _HELD, None]
        hidden = torch.cat([table, 0.5 * embedded.sum(1)], 1)
        for layer in self.trunk:
            hidden = layer(hidden).relu()
        head = self.head(hidden)
        in_context = (self.card(embedded) + head[:, None, FEATURE_WEIGHTS:]).relu()
        scores = self.score(in_context) * movable[:, :, None]
        return head[:, :MOVE_FEATURES], scores[:, :, 0]


class WinChanceCorrection(nn.Module):
    """From the scores between rounds to what it adds to the log odds of the fitted win chance."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(corrections.INPUTS, corrections.WIDTH)
        self.head = nn.Linear(corrections.WIDTH, 1)

    def forward(self, standing: Tensor) -> Tensor:
        return self.head(self.hidden(standing).relu())[:, 0]


class ValueNetwork(nn.Module):
    """A move's value is its weighted features plus the scores of the cards that it gives up.

    Training calls the two scorers directly, so a change to the network belongs in `MoveScorer`.
    """

    cards_of_discards: Tensor

    def __init__(self, shape: ValueShape) -> None:
        super().__init__()
        self.draws, self.tricks = MoveScorer(shape), MoveScorer(shape)
        self.chances = WinChanceCorrection()
        bits = torch.arange(PLAY) >> torch.arange(HAND_SIZE)[:, None] & 1
        self.register_buffer("cards_of_discards", bits.float(), persistent=False)

    def forward(
        self,
        cards: Tensor,
        table: Tensor,
        card_scale: Tensor,
        discard_features: Tensor,
        call_features: Tensor,
        card_history: Any = None,
        table_history: Any = None,
    ) -> dict[str, Tensor]:
        if self.draws.history:
            cards, table = torch.cat([cards, card_history], 2), torch.cat([table, table_history], 1)
        draw_weights, draw_scores = self.draws(cards, table, cards[:, :, _HELD])
        trick_weights, trick_scores = self.tricks(cards, table, cards[:, :, _PLAYABLE])
        by_features = draw_weights[:, None] @ discard_features
        return {
            "draw_weights": draw_weights,
            "discard": (by_features + (draw_scores @ self.cards_of_discards)[:, None])[:, 0],
            "call": (trick_weights * call_features)[:, :, None].sum(1),
            "trick": trick_scores * card_scale[:, None],
        }


def value_graph(shape: ValueShape) -> Graph:
    history = ("card_history", "table_history") * shape.history
    inputs = {name: POSITION[name].shape for name in ("cards", "table", "card_scale", *history)}
    inputs |= {"discard_features": (MOVE_FEATURES, PLAY), "call_features": (MOVE_FEATURES,)}
    with torch.random.fork_rng([]):
        return trace(ValueNetwork(shape), inputs)

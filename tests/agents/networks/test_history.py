"""The inputs that spell the round out, against the view's own account of it."""

import numpy as np
import pytest

from chicago_agents.features import schema
from chicago_agents.models.value_agent import ValueAgent
from chicago_agents.networks.shapes import ValueShape
from chicago_env.cards.notation import RANKS
from support.models import random_model
from support.positions import positions, to_move


def by_name(listed, row):
    parts = np.split(row, np.cumsum([schema.columns([one]) for one in listed])[:-1])
    return {one.name: part.reshape(one.shape) for one, part in zip(listed, parts, strict=True)}


def ranks(cards, suit=None):
    chosen = [RANKS.index(card[0]) for card in cards if suit in (None, card[1])]
    return np.bincount(chosen, minlength=len(RANKS)).tolist()


@pytest.mark.parametrize("players", [2, 4])
def test_the_history_holds_who_played_which_card_and_when(players):
    agent = ValueAgent(random_model(ValueShape((), 1, history=True), players=(players,)))
    player, late = agent.new_player(0), 0
    for env in positions("random", players, seed=2, count=150):
        view = to_move(env)
        inputs = player.inputs([view])
        table = by_name(schema.TABLE_HISTORY, inputs["table_history"][0])
        cards = [by_name(schema.CARD_HISTORY, row) for row in inputs["card_history"][0]]
        discarded = view.discarded
        assert table["held_ranks"].tolist() == ranks(view.hand)
        assert table["discarded_ranks"].tolist() == ranks(discarded)
        played = [[] for _ in range(4)]
        for number in range(4):
            trick = view.plays[number * players :][:players]
            for order, (seat, card) in enumerate(trick):
                played[(place := (seat - view.seat) % players)].append(card)
                assert round(13 * table["trick_rank"][place, number]) == RANKS.index(card[0]) + 1
                assert table["trick_led"][place, number] == (order == 0)
                assert table["trick_threw"][place, number] == (card[1] != trick[0][1][1])
                for held, own in zip(view.hand, cards, strict=False):
                    assert own["suit_in_trick"][place, number] == (held[1] == card[1])
        assert table["played_ranks"].tolist() == list(map(ranks, played))
        for held, own in zip(view.hand, cards, strict=False):
            assert own["suit_held"].tolist() == ranks(view.hand, held[1])
            assert own["suit_discarded"].tolist() == ranks(discarded, held[1])
            if len(view.hand) > 1:
                rivals = [card for some in played[1:] for card in some]
                assert own["suit_rivals_played"].tolist() == ranks(rivals, held[1])
        late += len(view.hand) <= 3
    assert late > 10

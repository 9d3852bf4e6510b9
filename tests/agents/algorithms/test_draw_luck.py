import numpy as np
import pytest

from chicago_agents import draw_odds
from chicago_agents.algorithms.policy_iteration.draw_luck import write_means_over_stock
from chicago_agents.estimates.draws.tables import odds_tables
from chicago_agents.features.moves import FROM_TABLES, MOVE_FEATURES, write_discard_features
from chicago_env import Rules
from chicago_env.cards.notation import mask_of, parse_cards
from chicago_env.cards.sets import DECK
from chicago_env.cards.view import knowledge_in
from support.positions import dealt, to_move

HAND, DEAD = "Qs Qh 9s 4s 2s", "Qc 3s 5s 6s 7s 8s 9c 9d"
# The features that are twice the chance of at least a category, with the categories below it.
AT_LEAST = {7: ["high_card", "pair"], 8: ["high_card", "pair", "two_pair"]}


def cards(text):
    return mask_of(parse_cards(text))


def estimates(kept, stock, pile=0, count=600):
    know = knowledge_in(to_move(dealt(HAND, "2c 3d 4h 7c Td")))[0]
    (odds, _), means = odds_tables(Rules(), 2), np.empty((count, FROM_TABLES), np.float32)
    for key, row in enumerate(means):
        write_means_over_stock(know, odds, cards(kept), stock, pile, key, row)
    return means / 2


@pytest.mark.parametrize("move", ["discard Qh", "discard 2s 4s", "discard 2s 4s 9s"])
def test_the_means_are_the_exact_odds_with_dead_cards_and_the_tables_own_are_not(move):
    kept = " ".join(card for card in HAND.split() if card not in move)
    means, exact = estimates(kept, DECK & ~cards(f"{HAND} {DEAD}")), draw_odds(HAND, DEAD)[move]
    view = to_move(dealt(HAND, "2c 3d 4h 7c Td"))
    over_47 = np.empty((MOVE_FEATURES, 32), np.float32)
    write_discard_features(knowledge_in(view)[0], odds_tables(Rules(), 2)[0], over_47)
    for feature, below in AT_LEAST.items():
        truth = float(1 - sum(exact[category] for category in below))
        margin = 3.5 * means[:, feature].std() / len(means) ** 0.5 + 1e-5
        assert abs(means[:, feature].mean() - truth) < margin
    assert abs(over_47[feature, view.moves[move]] / 2 - truth) > 2 * margin


def test_a_short_stock_is_drawn_whole_before_the_pile():
    means = estimates("Qs Qh 9s", cards("Qd"), cards("9c 3d 5h 6h"), count=1)[0]
    assert means[8] == 1 and means[9] == pytest.approx(1 / 4)  # three queens, or a full house

from collections import Counter

import numpy as np

from chicago_agents.algorithms.policy_iteration import exploring_starts
from chicago_env import Rules, hand_category
from chicago_env.cards import core
from chicago_env.cards.notation import names_of
from chicago_env.cards.rules import rules_record
from chicago_env.cards.state import GAME


def test_rare_hands_cover_every_category_from_a_straight_up():
    found = Counter(hand_category(names_of(exploring_starts.rare_hand(key))) for key in range(2000))
    rare = ("straight", "flush", "full_house", "four_of_a_kind", "straight_flush", "royal_flush")
    assert min(found[name] for name in rare) > 30 and found.keys() == set(rare)


def test_an_exploring_start_is_a_legal_round_with_the_wanted_cards_at_any_score():
    game, scores, held = np.zeros(1, GAME)[0], set(), set()
    for key in range(400):
        core.set_up(game, rules_record(Rules()), 4, key)
        exploring_starts.set_any_scores(game["public"], key)
        scores |= set(game["public"]["scores"].tolist())
        wanted = exploring_starts.rare_hand(key)
        exploring_starts.deal_towards(game, 0, wanted, key)
        hands = [int(hand) for hand in game["seats"]["hand"]]
        assert sum(hands) + game["stock"] == 2**52 - 1 and not any(h & wanted for h in hands[1:])
        held.add((hands[0] & wanted).bit_count())
    assert held == {3, 4, 5} and scores == set(range(52))

import random
from collections import Counter

import numpy as np
import pytest

from chicago_agents import sample_games
from chicago_env import Rules, dice_env, hand_category, hand_strength
from chicago_env.cards.notation import CARDS
from chicago_env.cards.state import GAME
from chicago_env.cards.view import knowledge_in
from chicago_env.hidden.sampler import CHAIN, next_game, start_chain
from support.card_tables import random_positions
from support.positions import dealt, play, positions, to_move

HOUSE = Rules(draws=2, caller_leads=True, chicago_minimum=None, no_draw_from=9, target=20)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize(
    ("agent", "rules"), [("heuristic", None), ("random", None), ("random", HOUSE)]
)
def test_every_sample_gives_back_the_same_view(agent, rules, players):
    seen = Counter()
    for step, env in enumerate(positions(agent, players, seed=players, count=500, rules=rules)):
        view = env.view(f"player_{step % players}")
        for game in sample_games(view, 2, seed=step, weighted=step % 3 > 0):
            assert game.view(view.seat) == view
            held = [card for hand in game.hands for card in hand] + [c for _, c in view.plays]
            assert len(set(held)) == len(held) == 5 * players
        seen[view.phase] += 1
        seen["shown"] += bool(view.shown)
        seen["reshuffled"] += sum(map(sum, view.drawn)) > 52 - 5 * players
    assert seen["discard"] and seen["trick"]
    assert seen["shown"] or agent != "random"
    assert seen["reshuffled"] or players < 4 or rules is HOUSE


def test_samples_give_back_the_view_under_table_customs_and_in_small_games():
    seen = Counter()
    for step, env in enumerate(random_positions(seed=0, games=120, later=True)):
        view = env.view(f"player_{step % env.players}")
        if step % 5 == 0 or view.phase == "choice":
            (game,) = sample_games(view, 1, seed=step, weighted=False)
            assert game.view(view.seat) == view
            seen.update([view.phase, *("reset" for _ in view.resets), *(o[3] for o in view.opened)])
            seen["reshuffled twice"] += env._game["public"]["reshuffled"][0] > 1
    assert all(seen[case] for case in ("open", "choice", "reset", True, False, "reshuffled twice"))


def test_a_rival_holds_the_open_card_that_it_took():
    env = dealt("9c 9d 2c 5d Kc", "Th Ts 2h 6s Qh", stock="Ah", rules="swedish-club")
    view = play(env, "keep", "discard 2h", "take")
    assert all("Ah" in game.hands[1] for game in sample_games(view, 40, seed=0))


@pytest.mark.parametrize(
    "rival", ["5h 6h 7h 8h 9h", "Ah 2h 3h 4h 5h", "9c 9d 9h 9s 3d", "9c 9d 9h 3s 3d"]
)
def test_a_rare_claim_is_honoured(rival):
    view = play(dealt("2c 4d 6s Tc Kd", rival), "keep", "keep")
    for game in sample_games(view, 40, seed=0):
        assert hand_category(game.hands[1]) == hand_category(rival)


def test_an_exact_tie_gives_the_rivals_ranks_away():
    view = play(dealt("9c 9d 2c 5d Kc", "9h 9s 2h 5s Kh"), "keep", "keep")
    for game in sample_games(view, 40, seed=0):
        assert hand_strength(game.hands[1]) == hand_strength(view.hand)


def test_unweighted_samples_agree_with_rejection_sampling():
    view = play(dealt("9c 9d 2c 5d Kc", "Th Ts 2h 6s Qh"), "keep", "keep")
    unseen, shuffler, fitting = [c for c in CARDS if c not in view.hand], random.Random(0), []
    while len(fitting) < 3000:
        hand = shuffler.sample(unseen, 5)
        if hand_category(hand) == "pair" and hand_strength(hand) > hand_strength(view.hand):
            fitting.append(hand)
    sampled = [game.hands[1] for game in sample_games(view, 6000, seed=0, weighted=False)]
    expected, found = (
        Counter(card[0] for hand in hands for card in hand) for hands in (fitting, sampled)
    )
    for rank, count in expected.items():
        assert found[rank] / len(sampled) == pytest.approx(count / len(fitting), abs=0.06)


@pytest.mark.slow
def test_weighted_samples_hold_more_of_the_rivals_real_cards():
    hits = Counter()
    for step, env in enumerate(positions("heuristic", 2, seed=11, count=2500)):
        view = to_move(env)
        if view.phase == "trick" and not view.plays:
            real = set(env.view(f"player_{1 - view.seat}").hand)
            for weighted in (False, True):
                for game in sample_games(view, 32, seed=step, weighted=weighted):
                    hits[weighted] += len(real.intersection(game.hands[1 - view.seat]))
    assert hits[True] > 1.1 * hits[False]


def test_samples_depend_on_the_view_and_the_seed_alone():
    views = [
        to_move(dealt("9c 9d 2c 5d Kc", rival)) for rival in ("Th Ts 2h 6s Qh", "As 3s 4h 7d 8c")
    ]
    first, second, other = (
        [game.hands for game in sample_games(view, 5, seed=seed)]
        for view, seed in zip([*views, views[0]], (1, 1, 2), strict=True)
    )
    assert first == second != other


def test_a_sample_can_be_played_on_and_stays_as_it_was():
    view = to_move(dealt("9c 9d 2c 5d Kc", "Th Ts 2h 6s Qh"))
    (game,) = sample_games(view, 1, seed=0)
    later = game.after("discard 2c 5d")
    assert later.view(0).discarded == ("2c", "5d") and later.view(1).moves
    assert game.view(0) == view
    drawing = game.child("discard 2c 5d")
    assert len(drawing.chance_outcomes()) == 42 and "dealt 2c 5d 9c 9d Kc" in str(drawing)
    with pytest.raises(ValueError, match="do not hold As"):
        game.after("discard As")


def test_bad_arguments():
    with pytest.raises(ValueError, match="count"):
        sample_games(to_move(dealt("9c 9d 2c 5d Kc", "Th Ts 2h 6s Qh")), 0)
    dice = dice_env()
    dice.reset(seed=0)
    with pytest.raises(ValueError, match="card game"):
        sample_games(to_move(dice), 1)


@pytest.mark.parametrize("as_released", [False, True])
def test_a_rank_is_no_rarer_for_the_cards_of_it_that_the_seat_holds(as_released):
    """The released proposals are the planted fault, which the same check must find."""
    view = dealt("Kc Kd Ac", "Jc Jd Jh", rules="mini").view("player_0")
    know, chain, game = knowledge_in(view)[0], np.zeros(1, CHAIN)[0], np.zeros(1, GAME)[0]
    assert start_chain(know, 0, False, as_released, 1, 100, chain)
    last_king, samples, held = CARDS.index("Kh"), 60_000, 0
    for _ in range(samples):
        next_game(know, chain, game)
        held += int(game["seats"][1]["hand"]) >> last_king & 1
    standard_errors = abs(held / samples - 3 / 9) / (2 / 9 / samples) ** 0.5
    assert standard_errors > 6 if as_released else standard_errors < 3

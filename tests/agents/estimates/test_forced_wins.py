import numpy as np
import pytest

from chicago_agents import make
from chicago_agents.estimates.forced_wins import candidate_actions
from chicago_env import Rules
from chicago_env.cards.view import knowledge_in
from support.positions import dealt, play, to_move

ROYAL, JUNK = "As Ks Qs Js Ts", "2c 3d 4h 7c 9d"
NO_DRAWS = {"no_draw_from": 0}


def sound(view, version=2):
    actions = candidate_actions(knowledge_in(view)[0], version)
    return {move for move, action in view.moves.items() if actions >> action & 1}


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["standard", "swedish-club", {"draws": 2, "target": 45}])
def test_a_dealt_royal_flush_is_kept_at_any_score(rules):
    champion = make("champion", seed=0)
    for scores in np.random.default_rng(0).integers(0, 42, (20, 2)).tolist():
        view = to_move(dealt(ROYAL, JUNK, scores=scores, rules=rules))
        assert sound(view) == {"keep"} == {champion.act(view)}
    values = champion.move_values(view)
    assert values.pop("keep") > max(values.values())


@pytest.mark.parametrize("rules", [{"draws": 1}, {"target": 100}, {"win_at_round_end": True}])
def test_nothing_is_proved_where_a_royal_flush_does_not_win_at_once(rules):
    assert len(sound(to_move(dealt(ROYAL, JUNK, rules=rules)))) == 32


@pytest.mark.parametrize("hand, score", [("Ac Ad Ah As Kd", 45), ("5s 6s 7s 8s 9s", 44)])
def test_from_version_2_four_of_a_kind_or_better_is_kept_if_its_points_win(hand, score):
    winning, short = (to_move(dealt(hand, JUNK, scores=[own, 7])) for own in (score, score - 1))
    assert sound(winning) == {"keep"}
    assert len(sound(short)) == len(sound(winning, version=1)) == 32


def test_an_open_card_that_makes_a_royal_flush_is_taken():
    env = dealt("As Ks Qs Js 2d", JUNK, stock="Ts", rules="swedish-club")
    assert sound(play(env, "discard 2d")) == {"take"}


def defending(hand, scores, *others):
    rules = Rules(**NO_DRAWS, hand_points=(0,) * 8 + (52,))
    env = dealt("Kh Ks Kd Qd Jd", hand, *others, scores=scores, rules=rules)
    return play(env, "chicago", "play Kh")


def test_a_call_is_stopped():
    assert sound(defending("Ah 8h 2c 3c 4d", [47, 20])) == {"play Ah"}
    assert sound(defending("Ah 8h 2c 3c 4d", [20, 20])) == {"play Ah"}
    assert sound(defending("Ah 8h 2c 3c 4d", [47, 20, 50], "2s 3s 5c 7c 9d")) == {"play Ah"}


def test_a_call_may_be_let_go_where_that_can_pay():
    both = {"play Ah", "play 8h"}
    assert sound(defending("Ah 8h 2c 3c 4d", [20, 20, 50], "2s 3s 5c 7c 9d")) == both
    env = dealt("Kh Qs 5d 4d Jd", "Ah 8h 8c 3c 4s", scores=[20, 49], rules=NO_DRAWS)
    assert sound(play(env, "chicago", "play Kh")) == both  # its pair would then reach 52


def test_a_sure_call_is_made_only_if_it_wins_the_game():
    for score, moves in ((37, {"chicago"}), (20, {"pass", "chicago"})):
        env = dealt("As Ks Qs Ah Kh", JUNK, scores=[score, 0], rules=NO_DRAWS)
        assert sound(to_move(env)) == moves


def test_a_sure_last_trick_is_taken_only_if_it_wins_the_game():
    rules = Rules(**NO_DRAWS, hand_points=(0,) * 9, chicago_minimum=52)
    for score, moves in ((47, {"play 9c"}), (41, {"play 9c", "play Ac"})):
        env = dealt("3c 4d 5d 7d 2h", "Ac 9c As Ks Qs", scores=[0, score], rules=rules)
        assert sound(play(env, "play 3c")) == moves


def test_a_policy_network_makes_proved_moves_if_asked():
    view = to_move(dealt(ROYAL, JUNK))
    for name, keeps in (
        ("ppo(temperature=1000)", False),
        ("ppo(temperature=1000, proofs=true)", True),
    ):
        player = make(name, seed=0)
        assert ({player.act(view) for _ in range(9)} == {"keep"}) == keeps

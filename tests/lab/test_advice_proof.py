"""A described position is answered if a game leads to it, and refused by name if none does."""

import itertools
import random

import numpy as np
import pytest

from chicago_agents import make
from chicago_agents.base.compiled import PROBABILITIES
from chicago_env import Rules, cards_env, hand_category
from chicago_env.cards.hands import CATEGORIES
from chicago_env.cards.notation import CARDS
from chicago_env.cards.view import view_of
from chicago_lab import advise
from chicago_lab.analysis.games import witnesses
from chicago_lab.analysis.proof import fits_random_play, witness
from chicago_lab.analysis.question import Table, questions_of
from support.command import chicago
from support.positions import dealt, play, to_move

RULES = {
    "standard": Rules(),
    "club": Rules.preset("swedish-club"),
    "round's end": Rules(win_at_round_end=True, draws=2, chicago_minimum=5, four_of_a_kind="both"),
    "short": Rules(target=20, no_draw_from=12, chicago_minimum=None, open_card=True),
}
BY_SEAT = ("drawn", "announced", "shown")


def real_views(rules, players, seed):
    """Decisions of whole games. The rounds are played well, at random, or with huge draws."""
    chance, bot = random.Random(seed), make("heuristic", seed=seed)
    env = cards_env(players=players, rules=rules)
    env.reset(seed=seed)
    while True:
        view = to_move(env)
        if view.finished:
            env.reset()
            continue
        if view.phase in ("discard", "call", "trick"):
            yield view
        moves, style = list(view.moves), (view.round + seed) % 3
        if style == 0 or view.phase == "call":
            play(env, bot.act(view))
        elif style == 1 and view.phase == "discard":
            play(env, chance.choice([move for move in moves if len(move.split()) > 4]))
        else:
            play(env, chance.choice(moves))


def some_views(rules, players, seed, count):
    return itertools.islice(real_views(rules, players, seed), 11, 11 + 23 * count, 23)


def stated(view):
    """All that the options can say of a view."""
    seats = range(len(view.scores))
    moment = {
        "discard": {"draw": view.draw},
        "call": {"call": True},
        "trick": {"caller": view.caller, "played": [card for _, card in view.plays]},
    }
    return moment[view.phase] | {
        "players": len(seats),
        "seat": view.seat,
        "dealer": view.dealer,
        "scores": view.scores,
        "discarded": list(view.discarded),
        "drawn": dict(enumerate(view.drawn)),
        "announced": {seat: [claims[seat] for claims in view.announced] for seat in seats},
        "shown": dict(view.shown),
    }


def partly(table, chance):
    table = table | {name: None for name in ("scores", "discarded") if chance.random() < 0.4}
    if table["discarded"]:
        table["discarded"] = chance.sample(table["discarded"], len(table["discarded"]))
    return table | {
        name: {seat: fact for seat, fact in table[name].items() if chance.random() < 0.5}
        for name in BY_SEAT
    }


def asked(cards, table, rules):
    return questions_of(cards, Table(**table), rules)


def assert_holds(games, row, real, table):
    """Judged by the view, and not by the code under test."""
    view = view_of(games, row, real.seat, real.rules)
    for name in ("phase", "turn", "draw", "dealer", "hand", "caller", "plays", "moves"):
        assert getattr(view, name) == getattr(real, name), name
    assert table["scores"] in (None, view.scores)
    assert table["discarded"] is None or sorted(view.discarded) == sorted(real.discarded)
    assert all(view.drawn[seat] == counts for seat, counts in table["drawn"].items())
    assert all(stated(view)["announced"][s] == c for s, c in table["announced"].items())
    assert set(table["shown"].items()) <= set(view.shown)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("name", RULES)
def test_real_positions_are_proved_whole_and_with_facts_left_out(name, players):
    chance, rules = random.Random(players), RULES[name]
    for view in some_views(rules, players, seed=players, count=25):
        for table in (stated(view), partly(stated(view), chance)):
            assert_holds(witness(asked(view.hand, table, rules)), 0, view, table)


@pytest.mark.parametrize("name", ["standard", "club"])
def test_a_card_that_came_back_after_a_reshuffle_is_no_contradiction(name):
    def held_again(view):
        return set(view.discarded) & {*view.hand, *(card for _, card in view.plays)}

    def discarded_twice(view):
        return len(set(view.discarded)) < len(view.discarded)

    views = [
        view
        for came_back in (held_again, discarded_twice)
        for view in itertools.islice(filter(came_back, real_views(RULES[name], 4, 0)), 0, 30, 6)
    ]
    chance = random.Random(0)
    for view in views:
        for table in (stated(view), partly(stated(view), chance)):
            assert_holds(witness(asked(view.hand, table, view.rules)), 0, view, table)


@pytest.mark.parametrize("players", [2, 4])
def test_every_game_that_advice_is_tried_in_holds_all_the_facts(players):
    chance, rules = random.Random(1), RULES["club"]
    bot = make("heuristic")
    policies = bot.policy, bot.compiled(PROBABILITIES)
    for view in some_views(rules, players, seed=7, count=8):
        table = partly(stated(view), chance)
        as_played = not Table(**table).tells_of_rivals
        games = witnesses(asked(view.hand, table, rules), as_played, *policies, 0, 300)
        for row in range(0, 300, 10):
            assert_holds(games, row, view, table)


@pytest.mark.parametrize(
    ("table", "fits"),
    [
        ({}, True),
        ({"call": True, "scores": [20, 35]}, True),
        ({"draw": 3, "discarded": "3c 4d 9h"}, True),
        ({"draw": 2, "discarded": "As 3c"}, False),
    ],
)
def test_random_play_proves_simple_questions_and_no_impossible_one(table, fits):
    assert fits_random_play(asked("As Kd 7c 7h 2s", table, Rules())) == fits


def a_higher_hand_than_the_scores_allow(view, table):
    rival = (view.seat + 1) % len(view.scores)
    if len(view.announced) == 1:
        told = {"scores": [2] * len(view.scores), "announced": {rival: ["full_house"]}}
        return told, ["the scores are 2, 2", f"seat {rival} announced full_house"]


def a_lower_claim_after_a_higher(view, table):
    first, second = ((view.dealer + step) % len(view.scores) for step in (1, 2))
    if view.announced and view.seat not in (first, second):
        told = {"announced": {first: ["straight"], second: ["pair"]}}
        return told, [f"seat {first} announced straight", f"seat {second} announced pair"]


def a_claim_that_the_hand_does_not_make(view, table):
    if view.phase == "discard" and view.draw == 2:
        wrong = CATEGORIES[1 + CATEGORIES.index(hand_category(view.hand)) % 4]
        told = {"announced": {view.seat: [wrong]}, "discarded": table["discarded"]}
        return told, ["your hand is", f"seat {view.seat} announced {wrong}"]


def a_better_hand_without_a_draw(view, table):
    rival = (view.seat + 1) % len(view.scores)
    if view.phase == "call":
        told = {"announced": {rival: ["pair", "flush"]}, "drawn": {rival: [3, 0, 0]}}
        return told, [f"seat {rival} announced pair, then flush", f"seat {rival} has drawn 3"]


def a_discard_still_held(view, table):
    if view.phase == "discard" and view.draw == 2 and view.discarded and len(view.scores) < 4:
        gone = [view.hand[0], *view.discarded[1:]]
        return {"discarded": gone, "drawn": table["drawn"]}, ["your hand is", "you discarded"]


def a_shown_hand_that_was_not_announced(view, table):
    if view.shown and view.shown[0][0] != view.seat:
        seat, cards = view.shown[0]
        told = {"shown": {seat: cards}, "announced": {seat: [None] * len(view.announced)}}
        return told, [f"seat {seat} has shown", f"seat {seat} announced pass"]


def a_played_card_among_the_discards(view, table):
    theirs = [card for seat, card in view.plays if seat != view.seat]
    if theirs and len(view.scores) == 2:
        return {"discarded": theirs[:1]}, [f"you discarded {theirs[0]}", "the cards played are"]


def a_draw_under_the_46_rule(view, table):
    rival = (view.seat + 1) % len(view.scores)
    if view.phase == "discard" and view.draw == 2 and sum(view.drawn[rival]):
        scores = [48 if seat == rival else 20 for seat in range(len(view.scores))]
        told = {"scores": scores, "drawn": table["drawn"], "announced": {rival: ["two_pair"]}}
        return told, ["the scores are", f"seat {rival} has drawn", f"seat {rival} announced"]


@pytest.mark.parametrize(
    "plant",
    [
        a_higher_hand_than_the_scores_allow,
        a_lower_claim_after_a_higher,
        a_claim_that_the_hand_does_not_make,
        a_better_hand_without_a_draw,
        a_discard_still_held,
        a_shown_hand_that_was_not_announced,
        a_played_card_among_the_discards,
        a_draw_under_the_46_rule,
    ],
)
@pytest.mark.slow
def test_a_contradiction_planted_in_a_real_position_is_refused_by_its_facts(plant):
    planted = 0
    for players in (2, 3, 4):
        for view in itertools.islice(real_views(Rules(), players, seed=5), 40, 900):
            table = stated(view)
            if found := plant(view, table):
                told, facts = found
                bare = table | dict.fromkeys(("scores", "discarded", *BY_SEAT))
                with pytest.raises(ValueError, match="no deal fits") as refusal:
                    advise(view.hand, **bare | told)
                assert all(fact in str(refusal.value) for fact in facts), refusal.value
                planted += 1
                break
    assert planted


@pytest.mark.slow
def test_a_refusal_leaves_out_the_facts_that_are_not_at_fault():
    view = next(v for v in real_views(Rules(), 4, 3) if len(v.plays) > 6 and v.seat != 1)
    table = stated(view)
    table["announced"][1] = ["royal_flush", None]
    with pytest.raises(ValueError, match="seat 1 announced royal_flush") as refusal:
        advise(view.hand, **table)
    assert str(refusal.value).count("; and ") == 1


HAND = "As Ad 7c 7h 2s"


@pytest.mark.parametrize(
    ("options", "facts"),
    [
        ("--call --scores 20,20 --announced 1=royal_flush", ["1 announced royal", "score of 52"]),
        ("--announced 1=royal_flush", ["1 announced royal", "score of 52"]),
        ("--announced 1=flush --rule target=5", ["1 announced flush", "score of 5 "]),
        (
            "--announced 0=flush,pair --announced 1=pair,pair --call",
            ["0 announced flush", "1 announced pair"],
        ),
        ("--announced 0=flush", ["0 announced flush", "your hand is As Ad"]),
        ("--announced 0=pass", ["0 announced pass", "your hand is As Ad"]),
        ("--announced 1=pair", ["1 announced pair", "your hand is As Ad"]),
        ("--announced 1=flush --scores 0,4", ["1 announced flush", "scores are 0, 4"]),
        ("--draw 2 --scores 48,0", ["scores are 48, 0", "your hand is As Ad"]),
        (
            "--players 4 --draw 2 --discarded 2s --drawn 1=1 --drawn 2=1 --drawn 3=0",
            ["2s is both", "you discarded 2s"],
        ),
        (
            "--players 3 --call --discarded 2s --drawn 1=1,1,1 --drawn 2=1,0,0",
            ["2s is both", "you discarded 2s"],
        ),
        ("--dealer 0 --draw 2 --shown 1=As,Ah,3c,4c,5d", ["1 has shown As", "your hand is As"]),
        ("--scores=-3,0", ["scores have -3", "chicago_minimum"]),
        ("--scores 60,9 --call --rule win_at_round_end=true --rule draws=1", ["are 60, 9", "52"]),
        (
            "--call --rule four_of_a_kind=both --announced 1=pass,four_of_a_kind --drawn 0=0,0,0",
            ["1 announced pass, then four", "your call"],
        ),
    ],
)
@pytest.mark.slow
def test_the_command_names_the_facts_that_clash(capfd, options, facts):
    code, out, error = chicago(capfd, "advise", HAND, *options.split())
    assert (code, out) == (2, "") and all(fact in error for fact in facts), error


@pytest.mark.slow
def test_a_held_discard_needs_draws_that_empty_the_stock():
    table = {"players": 4, "call": True, "discarded": "2s 3c 3d 3h 4c 4d"}
    games = witness(asked(HAND, table | {"drawn": dict.fromkeys((1, 2, 3), (5, 5, 5))}, Rules()))
    assert games["public"]["reshuffled"] == 1
    with pytest.raises(ValueError, match=r"you discarded 2s.* has drawn 0.*2s is both"):
        advise(HAND, **table, drawn=dict.fromkeys((1, 2, 3), (0, 1, 0)))


@pytest.mark.parametrize(
    ("table", "rules", "scores"),
    [
        ({"announced": {1: ["flush"]}}, {}, (0, 5)),
        ({"announced": {1: [None]}}, {}, (2, 0)),
        ({"announced": {1: ["flush", "flush"]}, "call": True}, {}, (15, 25)),
        ({"announced": {1: ["flush", "flush"]}, "call": True}, {"target": 20}, (15, 19)),
        ({"announced": {1: ["four_of_a_kind"]}}, {"preset": "swedish-club"}, (0, 8)),
    ],
)
def test_scores_left_out_are_worked_out(table, rules, scores):
    rules = Rules.preset(rules.pop("preset", "standard"), **rules)
    bot = make("heuristic")
    policies = bot.policy, bot.compiled(PROBABILITIES)
    games = witnesses(asked(HAND, table, rules), False, *policies, 0, 300)
    assert np.unique(games["public"]["scores"][:, :2], axis=0).tolist() == [list(scores)]


def test_the_46_rule_goes_by_the_scores_at_the_deal():
    def locks(scores, claim):
        table = {"scores": scores, "announced": {1: [claim]}}
        return view_of(witness(asked(HAND, table, Rules())), 0, 0, Rules()).locked

    assert locks([20, 50], "flush") == (False, False)
    assert locks([20, 50], "straight") == (False, True)


def test_real_rare_rounds_are_proved():
    tied = dealt("7c 7h As Kd 2s", "7d 7s Ah Kc 2d")
    wiped = dealt(
        "7c 7h As Kd 2s", "9c 9d 9h 9s 2d", rules="swedish-club", scores=[30, 10], stock="3c"
    )
    refused = dealt("7c 7h As Kd 2s", "9c 9d 4h 5s 2d", rules="swedish-club", stock=CARDS[4])
    for view in (
        play(tied, "keep", "keep"),
        play(wiped, "keep", "keep", "reset"),
        play(refused, "discard 2s", "refuse", "keep"),
    ):
        for table in (stated(view), stated(view) | {"announced": {}, "drawn": {}}):
            assert_holds(witness(asked(view.hand, table, view.rules)), 0, view, table)


def test_discards_in_any_order_are_fitted_to_one_s_own_show_and_refused_cards():
    table = {
        "seat": 1,
        "dealer": 0,
        "played": "3s 4s 2s",
        "discarded": "9d Qc 2c Tc 4c 6d 9s Ac",
        "drawn": {0: [3, 4, 2], 1: [1, 1, 4]},
        "announced": {1: ["pair", None]},
        "shown": {1: "2c 6d 9d 9s Th"},
    }
    view = view_of(witness(asked("2d 3c Th Kc", table, RULES["short"])), 0, 1, RULES["short"])
    assert [taken for seat, _, _, taken in view.opened if seat == 1] == [False, False]


def test_a_card_that_a_rival_showed_can_be_discarded_after_a_reshuffle():
    table = {
        "players": 4,
        "seat": 3,
        "played": "7s 3s 4c 8c 7d Ad Kd 6d 5c Kc Qh 9h 9d",
        "discarded": "Td Td 4c Ks 4d 2s Ts 2h 7c Qh Tc Ac",
        "shown": {0: "7c Qc Kh Ac Ah"},
    }
    view = view_of(witness(asked("8h Ah", table, Rules())), 0, 3, Rules())
    assert {"7c", "Ac"} <= set(view.discarded) & set(view.shown[0][1])

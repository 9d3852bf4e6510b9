"""Hints, reviews and advice say why one move is better than another."""

import re

import pytest

from chicago_agents import draw_odds
from chicago_agents.registry.resolve import resolve
from chicago_lab.analysis.explaining import explain, explain_hint
from chicago_lab.play.bots import Bot, Opinion
from chicago_lab.web.replay.review import review_summary, verdicts_on
from support.playthroughs import played
from support.positions import dealt, play, to_move

JUNK = "2c 3d 4h 7c 9d"
NO_DRAWS = {"no_draw_from": 0, "chicago_minimum": None}


def shares(sentence):
    return [int(share) for share in re.findall(r"(\d+)%", sentence)]


def test_a_discard_is_explained_by_its_exact_odds_and_what_follows():
    view = to_move(dealt("3d 3h 3s 9c Kd", "2c 5d 4h 7c 9d"))
    odds, scoring, *_ = explain(view, "discard 9c Kd", "discard 3d 3h 3s")
    exact = draw_odds(view.hand)["discard 3d 3h 3s"]
    less = 1 - exact["high_card"] - exact["pair"] - exact["two_pair"]
    assert odds == (
        "This draw leaves you with three of a kind or better 100% of the time if you discard 9c "
        f"Kd, against {float(less):.0%} if you discard 3d 3h 3s."
    )
    assert "score" in scoring and shares(scoring)[0] > shares(scoring)[1] + 10


def test_a_call_is_explained_by_its_chance_and_the_card_that_a_rival_may_hold():
    view = to_move(dealt("As Ks Qs Js 2h", JUNK, rules=NO_DRAWS))
    told = explain(view, "pass", "chicago")
    assert (
        told[0].startswith("A call takes all five tricks") and "a higher heart than 2h" in told[-1]
    )
    # With five random cards, a rival holds one of the twelve other hearts 79% of the time.
    assert shares(told[-1]) == [pytest.approx(79, abs=8)]


def test_a_card_is_explained_by_the_last_trick_from_the_view_alone():
    def told(rival):
        env = dealt("2h 3c 4c 5c Ah", rival, rules={"no_draw_from": 0})
        cards = "3c", "2c", "4c", "2d", "5c", "2s"
        return explain(play(env, *(f"play {card}" for card in cards)), "play Ah", "play 2h")

    reasons = told("2c 2d 2s 9h Th")
    assert reasons == told("2c 2d 2s 9d Ts") and "a higher heart than 2h" in reasons[-1]
    assert shares(reasons[-1])[1] == 0


def test_where_nothing_differs_it_says_so():
    view = to_move(dealt("2c 2d 9h Js Ks", "3c 3d 4h 7c 9d", rules={"no_draw_from": 0}))
    assert explain(view, "play 2c", "play 2d") == [
        "No one outcome of this round explains the difference."
    ]


def test_a_small_game_has_reasons_too():
    view = play(dealt("Ac Ad", "Qc Kd", rules="tiny"), "keep", "keep")
    assert explain(view, "chicago", "pass")[:2] == [
        "A call takes both tricks 100% of the time.",
        "On average the rest of the round changes your lead by +5.0 points if you call Chicago, "
        "against +3.0 if you pass.",
    ]


def test_a_hint_is_compared_with_the_natural_move_and_needs_estimates():
    view = to_move(dealt("2c 2d As Ks Qs", "3c 3d 4h 7c 9d"))
    values = {"discard 2c 2d": 3, "discard 2c": 2, "discard Qs": 1}
    assert "if you discard Qs" in explain_hint(view, Opinion("discard 2c 2d", values, "points"))[0]
    assert explain_hint(view, Opinion("keep", {}, "")) == []


def test_a_mixing_adviser_gives_one_steady_move_and_says_when_others_are_as_good():
    view, mixing = (
        to_move(dealt("2c 5d 9h Js Ks", JUNK.replace("2c", "6c"))),
        "champion(temperature=9)",
    )
    moves = {Bot(resolve(mixing), 0, seed).opinion(view).move for seed in range(5)}
    assert moves == {Bot(resolve("champion(temperature=0)"), 0, 0).choose(view)}
    level = Opinion("keep", {"keep": 0.5, "discard 2c": 0.49999, "discard 5d": 0.4}, "win chance")
    assert level.as_good() == "One other move is as good."


def test_every_costly_mark_of_a_review_says_why():
    verdicts = list(verdicts_on(played(moves=14, whim=0.6), resolve("champion"), 0, False).values())
    costly = [verdict for verdict in verdicts if verdict.get("cost")]
    assert costly and all(verdict["why"] for verdict in costly)
    assert "".join(max(costly, key=lambda v: v["cost"])["why"][0]) in review_summary(verdicts, "it")

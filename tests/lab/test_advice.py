import json

import pytest

from chicago_lab import advise
from support.command import chicago


def test_the_discards_come_ranked_with_exact_odds():
    moves = advise("As Ks 7s 2s 9d", discarded="3s 4h")["moves"]
    assert len(moves) == 32 and moves[0]["move"] == "discard 9d"
    assert (moves[0]["worth"], moves[0]["fractions"]["flush"]) == (0, "8/45")
    assert moves[0]["odds"]["flush"] == pytest.approx(8 / 45)
    chances = [move["win_chance"] for move in moves]
    assert chances == sorted(chances, reverse=True) and moves[-1]["worth"] < -1


def test_cards_are_read_as_people_type_them():
    assert advise(["a♠", "KD,", "10c 7h", "2s"]) == advise("2s 7h Tc Kd As")


def test_the_scores_and_the_seat_count():
    ahead, behind = (advise("As Kd 7c 7h 2s", scores=[40, 10], seat=seat) for seat in (0, 1))
    assert ahead["moves"][0]["win_chance"] > 0.75 > 0.3 > behind["moves"][0]["win_chance"]


def test_should_i_call():
    strong = advise("As Ks Qs Js Ah", call=True, players=4)["moves"][0]
    assert (strong["move"], strong["all_five_tricks"]) == ("chicago", 1)
    # Without the lead, a rival opens in a suit that this hand lacks.
    assert advise("As Ks Qs Js 9s", call=True, players=4, seat=2)["moves"][0]["move"] == "pass"


def test_it_copes_with_the_most_discards_at_the_fullest_table():
    gone = "2c 2d 2h 3c 3d 3h 4c 4d 4h 5c 5d 5h 6c 6d 6h"
    advice = advise("As Ks Qs Js Ah", call=True, scores=[47, 0, 46, 9], discarded=gone)
    assert advice["players"] == 4 and advice["moves"][0]["win_chance"] > 0.8


@pytest.mark.parametrize(
    ("cards", "options", "message"),
    [
        ("As Kd 7c 7h as", {}, "As is repeated"),
        ("As Kd 7c 7h 1s", {}, "unknown card '1s'"),
        ("As Kd 7c 7h", {}, "five cards, not 4"),
        ("As Kd 7c 7h 2s", {"discarded": "2s"}, "2s is both"),
        ("As Kd 7c 7h 2s", {"discarded": "3s", "draw": 1}, "at most 0 cards"),
        ("As Kd 7c 7h 2s", {"draw": 4}, "draw must be"),
        ("As Kd 7c 7h 2s", {"draw": 2, "call": True}, "not both"),
        ("As Kd 7c 7h 2s", {"seat": 2}, "seat must be"),
        ("As Kd 7c 7h 2s", {"players": 3, "scores": [1, 2]}, "each of 3 seats"),
        ("As Kd 7c 7h 2s", {"scores": [46, 2]}, "may not discard"),
        ("As Kd 7c 7h 2s", {"scores": [14, 2], "call": True}, "needs 15 points"),
    ],
)
def test_a_question_that_cannot_arise_is_refused(cards, options, message):
    with pytest.raises(ValueError, match=message):
        advise(cards, **options)


def test_the_command(capfd):
    code, out, _ = chicago(capfd, "advise", "As Ah Ad 4c 2h", "--json")
    assert code == 0 and json.loads(out)["moves"][0]["move"] == "discard 2h 4c"
    code, out, _ = chicago(capfd, "advise", *["As", "Ah", "Ad", "4c", "2h", "--top", "32"])
    assert code == 0 and max(map(len, out.splitlines())) <= 80 and "discard 2h 4c Ad Ah As" in out
    code, out, _ = chicago(capfd, "advise", "AsKsQsJsAh", "--call", "--scores", "20,9")
    assert code == 0 and "Call Chicago." in out
    code, _, error = chicago(capfd, "advise", "As Ah Ad 4c 2h", "--scores", "a,b")
    assert code == 2 and "20,35" in error

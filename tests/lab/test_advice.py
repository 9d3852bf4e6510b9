import json
from pathlib import Path

import numpy as np
import pytest

from chicago_agents.base.batches import Batch
from chicago_agents.bots.champion import Champion
from chicago_env import Rules
from chicago_env.cards.knowledge import knowledge_of
from chicago_env.cards.state import CALL, CHICAGO, NOBODY
from chicago_env.cards.view import knowledge_in, view_of
from chicago_lab import advise
from chicago_lab.analysis import chances as effort
from chicago_lab.analysis.advice import games_that_fit
from chicago_lab.analysis.games import believed
from chicago_lab.analysis.playouts import OUTCOME
from chicago_lab.analysis.question import Table, questions_of
from support.command import chicago
from support.positions import dealt, play, to_move

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def full_effort():
    """Asking for this spares a test from `less_effort`."""


@pytest.fixture(autouse=True)
def less_effort(request, monkeypatch):
    if "full_effort" not in request.fixturenames:
        for name, value in {"_ROUNDS": 2000, "_LEVEL_ERROR": 0.02, "_GAP_ERROR": 0.03}.items():
            monkeypatch.setattr(effort, name, value)


def test_the_discards_come_ranked_with_exact_odds():
    moves = advise("As Ks 7s 2s 9d", discarded="3s 4h")["moves"]
    assert len(moves) == 32 and moves[0]["move"] == "discard 9d"
    assert (moves[0]["worth"], moves[0]["fractions"]["flush"]) == (0, "8/45")
    assert moves[0]["odds"]["flush"] == pytest.approx(8 / 45)
    chances = [move["win_chance"] for move in moves]
    assert chances == sorted(chances, reverse=True) and moves[-1]["worth"] < -1


@pytest.mark.slow
def test_cards_are_read_as_people_type_them():
    assert advise(["a♠", "KD,", "10c 7h", "2s"]) == advise("2s 7h Tc Kd As")


@pytest.mark.slow
def test_the_scores_and_the_seat_count():
    ahead, behind = (advise("As Kd 7c 7h 2s", scores=[40, 10], seat=seat) for seat in (0, 1))
    assert ahead["moves"][0]["win_chance"] > 0.75 > 0.3 > behind["moves"][0]["win_chance"]


@pytest.mark.slow
def test_should_i_call():
    strong = advise("As Ks Qs Js Ah", call=True, players=4)["moves"][0]
    assert (strong["move"], strong["all_five_tricks"]) == ("chicago", 1)
    # Without the lead, a rival opens in a suit that this hand lacks.
    assert advise("As Ks Qs Js 9s", call=True, players=4, seat=2)["moves"][0]["move"] == "pass"


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_command(capfd):
    code, out, _ = chicago(capfd, "advise", "As Ah Ad 4c 2h", "--json")
    # Whether to keep a kicker is closer than the play-outs can tell.
    chances = {move["move"]: move["win_chance"] for move in json.loads(out)["moves"][:3]}
    assert code == 0 and chances.keys() == {"discard 2h 4c", "discard 2h", "discard 4c"}
    assert max(chances.values()) - chances["discard 2h 4c"] < 0.005
    code, out, _ = chicago(capfd, "advise", *["As", "Ah", "Ad", "4c", "2h", "--top", "32"])
    assert code == 0 and max(map(len, out.splitlines())) <= 80 and "discard 2h 4c Ad Ah As" in out
    code, out, _ = chicago(capfd, "advise", "AsKsQsJsAh", "--call", "--scores", "20,9")
    assert code == 0 and "Call Chicago." in out
    code, _, error = chicago(capfd, "advise", "As Ah Ad 4c 2h", "--scores", "a,b")
    assert code == 2 and "20,35" in error


def chances(advice):
    return {move["move"]: move["win_chance"] for move in advice["moves"]}


@pytest.mark.slow
def test_a_hand_that_wins_the_game_is_kept(full_effort):
    royal = advise("As Ks Qs Js Ts", scores=[45, 51])
    assert (royal["moves"][0]["move"], royal["moves"][0]["win_chance"], royal["reason"]) == (
        "keep",
        1,
        None,
    )
    aces = chances(advise("Ac Ad Ah As Kd", scores=[45, 51]))
    assert next(iter(aces)) in ("keep", "discard Kd") and aces["keep"] > 0.99
    assert aces["discard Ah"] == pytest.approx(0.917, abs=0.03)  # as in 4,000 whole games


def test_it_says_why_to_make_a_call_that_must_fail():
    advice = advise("2c 3d 5h 7s 8d", call=True, scores=[46, 20], discarded="")
    assert advice["moves"][0]["move"] == "chicago" and "barred from drawing" in advice["reason"]


@pytest.mark.slow
def test_which_card_now(capfd):
    table = ["--scores", "20,47", "--dealer", "0", "--caller", "1", "--played", "Kh"]
    code, out, _ = chicago(capfd, "advise", "Ah 8h 2c 3c 4d", *table)
    assert code == 0 and "Play Ah." in out and max(map(len, out.splitlines())) <= 80
    later = advise("Ah 2c", played="3d 9d Ks 4s Qc 5c 7h", scores=[10, 10])
    assert list(chances(later)) == ["play Ah"] and later["category"] == "straight"


@pytest.mark.slow
def test_what_the_rivals_did_counts():
    hand, table = "Qs Qd 7c 4h 2s", {"scores": [30, 30], "draw": 3}
    weak, strong = (
        advise(hand, drawn={1: drawn}, announced={1: claims}, **table)["moves"][0]["win_chance"]
        for drawn, claims in (([4, 4], [None, None]), ([1, 0], ["Full house", "full_house"]))
    )
    assert weak > strong + 0.05


def test_the_made_up_games_hold_all_that_was_said():
    said = {
        "drawn": {1: [3, 2, 1], 0: [1, 0, 2]},
        "announced": {1: ["two_pair"], 2: [None, "pair"]},
    }
    table = Table(players=3, shown={1: "9c 9d 4h 4s Kc"}, played="2c 9c Ac 5d", seat=0, **said)
    question = questions_of("As Kd 7d 7h", table, Rules())
    games = games_that_fit(question, table, Champion().seated(Rules(), 3))
    assert len(games) > 500
    for view in (view_of(games, row, 0, Rules()) for row in range(0, len(games), 7)):
        assert (view.drawn[:2], view.hand) == (((1, 0, 2), (3, 2, 1)), ("7d", "7h", "Kd", "As"))
        assert view.scores == tuple(
            sum(points for _, to, points in view.awards if to == seat) for seat in range(3)
        )
        assert (view.announced[0][1:], view.announced[1][2]) == (("two_pair", None), "pair")
        assert view.shown[0] == (1, ("4h", "4s", "9c", "9d", "Kc"))
        assert view.plays == ((0, "2c"), (1, "9c"), (2, "Ac"), (2, "5d")) and view.turn == 0


@pytest.mark.parametrize(
    ("cards", "options", "message"),
    [
        ("As Kd 7c 7h", {"played": "2c"}, "seat 1 is to play"),
        ("As Kd 7c 7h 2s", {"played": "3c 2c"}, "you hold 4 cards, not 5"),
        ("As Kd 7c 7h", {"played": "3c 2h 4d", "dealer": 0}, "played 2h while it held 7c"),
        ("As Kd 7c 7h", {"played": "2c Ac", "caller": 0}, "the round is over"),
        ("As Kd 7c 7h 2s", {"played": "As", "dealer": 0}, "As has been played"),
        ("As Kd 7c 7h 2s", {"caller": 1, "scores": [20, 3]}, "seat 1 has 3"),
        ("As Kd 7c 7h 2s", {"drawn": {1: [2]}, "draw": 1}, "has drawn 0 times"),
        ("As Kd 7c 7h 2s", {"announced": {1: ["par"]}}, "did you mean 'pair'"),
        ("As Kd 7c 7h 2s", {"shown": {1: "9c 9d 2h 5s Kc"}, "draw": 2}, "shows a hand only"),
        ("As Ad Kc Kh Ts", {"drawn": {0: [0]}, "announced": {0: ["flush"]}}, "no deal fits"),
        (None, {}, "either your cards"),
    ],
)
def test_a_table_that_cannot_arise_is_refused(cards, options, message):
    with pytest.raises(ValueError, match=message):
        advise(cards, **options)


@pytest.mark.parametrize(
    "options",
    [
        "Th --dealer 0 --scores 47,46 --drawn 1=3,3,3 --announced 1=pair,pair "
        "--played 3c,3d,Td,7h,Qc,8h,Ks,As",
        "2h 3s 9s --seat 1 --dealer 1 --scores 21,46 --announced 0=pair,pair --drawn 0=3,2,2 "
        "--announced 1=pass,two_pair --shown 0=5h,Th,Jd,Qc,Qs --shown 1=3c,3s,7c,7d,As "
        "--played Tc,7d,Ks,As --drawn 1=3,2,2",
    ],
)
def test_a_real_position_is_not_refused(capfd, options):
    assert chicago(capfd, "advise", *options.split()).code == 0


@pytest.mark.slow
def test_the_odds_count_the_cards_that_a_rival_has_shown():
    table = {"draw": 2, "dealer": 0, "shown": {1: "Ah Kh Qh Ac 7h"}, "discarded": "2c 4d"}
    moves = {move["move"]: move for move in advise("2h 5h 9h Jh 3c", **table)["moves"]}
    assert moves["discard 3c"]["fractions"]["flush"] == "1/8"


@pytest.mark.slow
def test_a_record_is_advised_for_the_seat_to_move(capfd, tmp_path):
    env = dealt("2h 5h 8h Kh 7s", "3d 4d 9c Ts Qs", stock="Jh", rules="swedish-club")
    env.step("discard 7s")
    code, out, _ = chicago(
        capfd, "advise", "--record", env.record().save(tmp_path / "game.json"), "--json"
    )
    assert (code, list(chances(json.loads(out)))) == (0, ["take", "refuse"])
    code, _, error = chicago(
        capfd, "advise", "--record", SAMPLES / "playthroughs/two-standard.json"
    )
    assert code == 2 and "nobody is to move" in error


def test_a_chance_holds_at_scores_that_the_champion_misjudges(full_effort):
    # The round ends at 50 to 48. The champion guesses 62% from there, and wins 65.5% of 40,000.
    advice = advise("7d", scores=[50, 43], played="2c Ac Kc 3c Qc 4c Jc 5c 9h")
    assert chances(advice) == {"play 7d": pytest.approx(0.655, abs=0.025)}


def test_only_the_scores_that_fared_otherwise_are_corrected_and_never_a_finished_game():
    checks = np.zeros(40_000, OUTCOME)
    checks["chance"], checks["scores"][::2, 0], checks["scores"][1::2, 0] = 0.5, 20, 45
    checks["later"] = np.random.default_rng(0).random(len(checks)) < np.resize([0.5, 0.4], 40_000)
    outcomes = checks[:4].copy()
    outcomes["chance"][2:] = 0, 1
    effort.score_corrector(checks)(outcomes)
    assert outcomes["chance"][:2] == pytest.approx([0.5, 0.4], abs=0.012)
    assert list(outcomes["chance"][2:]) == [0, 1]


@pytest.mark.slow
def test_the_points_of_an_announced_hand_are_in_the_scores(full_effort):
    table = {"announced": {1: ["flush"]}, "drawn": {1: [1]}}
    advice = advise("As Ad 7c 7h 2s", **table)
    assert (advice["scores"], advice["scores_known"]) == ([0, 5], True)
    # The share of 12,000 whole games that the champion wins from here.
    assert advice["moves"][0]["win_chance"] == pytest.approx(0.376, abs=0.02)
    assert advice == advise("As Ad 7c 7h 2s", scores=[0, 5], **table)


def test_scores_that_the_announcements_leave_open_are_not_passed_off_as_known(capfd):
    code, out, _ = chicago(capfd, "advise", "As Ad 7c 7h 2s", "--call", "--announced", "1=pair")
    assert code == 0 and "scores at least 15, 15." in out


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"scores": [0, 0], "draw": 2}, "tied exactly"),
        ({"announced": {1: ["flush", None]}, "dealer": 1, "call": True}, "showed a hand"),
        ({"announced": {1: ["flush"]}, "scores": [20, 0], "call": True}, "you scored with"),
        ({"scores": [1, 0], "draw": 2}, None),
    ],
)
@pytest.mark.slow
def test_a_rare_event_that_the_facts_need_is_named(table, words):
    assumption = advise("As Kd 7c 7h 2s", **table)["assumption"]
    assert words in assumption if words else assumption is None


@pytest.mark.parametrize("moment", [{"call": True}, {"draw": 3}, {"played": ""}])
def test_nobody_wins_a_game_that_is_stopped_first(moment):
    advice = advise("As Ad 7c 7h 2s", rules={"max_rounds": 1}, **moment)
    assert max(chances(advice).values()) < 0.001 and advice["reason"] is None


def test_only_a_win_in_the_last_round_counts():
    table = {"call": True, "scores": [40, 20], "rules": {"max_rounds": 1}}
    assert chances(advise("As Ks Qs Js Ah", **table)) == {"chicago": 1, "pass": 0}


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "scores"), [(2, [40, 30]), (10, [0, 0])])
def test_a_record_s_chance_under_a_round_limit_is_that_of_whole_games(full_effort, limit, scores):
    rules, champion = Rules(max_rounds=limit), Champion()
    env = dealt("As Ks Qs Js Ah", "3d 4d 9c Ts Qd", rules=rules, scores=scores)
    view = play(env, *["keep"] * 6)
    best = advise(record=env.record())["moves"][-1]
    seated = champion.seated(rules, 2)
    games = believed(knowledge_in(view), seated.probabilities(), 1, 2000)
    whole = effort._played(games, view.action(best["move"]), seated, 1, limit)[0]
    assert np.isin(whole["later"], (0, 1)).mean() < 0.95  # so the limit does matter here
    assert best["win_chance"] == pytest.approx((whole["later"] == 1).mean(), abs=0.035)


def test_a_record_s_round_counts_towards_the_limit():
    env = dealt("As Ad 7c 7h 2s", "3d 4d 9c Ts Qd", rules=Rules(max_rounds=2))
    while (view := to_move(env)).round < 2 or view.phase != "trick":
        play(env, next(iter(view.moves)))
    assert set(chances(advise(record=env.record())).values()) == {0}


@pytest.mark.slow
@pytest.mark.parametrize("move", ["chicago", "pass"])
def test_a_rival_holds_a_hand_with_which_it_would_have_called_or_passed(move):
    table = {"seat": 1, "scores": [20, 20]}
    table |= {"caller": 0, "played": "Kd"} if move == "chicago" else {"call": True}
    questions = questions_of("2c 3d 5h 7c 9d", Table(**table), Rules())
    champion = Champion(temperature=0)
    games = games_that_fit(questions, Table(**table), champion.seated(Rules(), 2))
    asked = knowledge_of(games, np.arange(len(games)), np.zeros(len(games), int))
    public, asked["own"]["hand"] = asked["public"], asked["own"]["poker_hand"]
    public["phase"], public["turn"], public["caller"] = CALL, 0, NOBODY
    for field in ("played", "play_count", "on_table", "best_card", "best_seat", "play_cards"):
        public[field] = 0
    calls = (champion.actions(Batch(asked, Rules())) == CHICAGO).mean()
    assert calls > 0.75 if move == "chicago" else calls == 0


@pytest.mark.slow
def test_a_few_lucky_guesses_do_not_take_over_at_four_seats():
    played = "As 7c Kh 3s Js 3c Ah Th 6s 6c 8c 6d"
    table = Table(scores=[36, 7, 33, 27], dealer=3, caller=0, played=played)
    games = games_that_fit(
        questions_of("2s 5s", table, Rules()), table, Champion().seated(Rules(), 4)
    )
    _, counts = np.unique(
        games["public"]["drawn"].reshape(len(games), -1), axis=0, return_counts=True
    )
    assert counts.max() < 0.1 * len(games)

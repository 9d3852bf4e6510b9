import json
import re
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import chicago_agents
from chicago_agents.plugins.errors import PluginError
from chicago_env import DiceRules, Rules
from chicago_env.rendering.guide import rule_phrase
from chicago_lab import write_replay
from chicago_lab.cli import app
from support.playthroughs import HOUSE, played

SAMPLES = Path(__file__).parents[2] / "samples" / "records"


def data_of(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text("utf-8"))[1])


def verdicts(page):
    return [step["review"] for step in data_of(page)["steps"] if "review" in step]


def test_a_review_marks_exactly_the_moves_that_the_agent_would_change(tmp_path):
    record, basic = played(players=3, whim=0.3, rules={"target": 20}), chicago_agents.make("basic")
    choices = [m for m in record.moments() if m.asked and len(m.asked.moves) > 1]
    expected = [(m.asked.seat, basic.act(m.asked) == m.move) for m in choices]
    assert {agrees for _, agrees in expected} == {True, False}
    for seat in (None, 1):
        found = verdicts(write_replay(record, tmp_path / "a.html", review="basic", seat=seat))
        wanted = [pair for pair in expected if seat in (None, pair[0])]
        assert [(verdict["seat"], "agrees" in verdict) for verdict in found] == wanted
        assert not any(verdict.get("cost") for verdict in found)


def test_a_person_s_finished_game_opens_on_their_view_and_reviews_only_their_moves(tmp_path):
    record = played(rules={"target": 15}, whim=0.3, names=["basic", "You"]).save(
        tmp_path / "a.json"
    )
    page = write_replay(record, tmp_path / "a.html", review="basic")
    assert data_of(page)["seat"] == 1
    assert {verdict["seat"] for verdict in verdicts(page)} == {1}


@pytest.mark.slow
def test_a_reviewer_that_cannot_play_the_rules_has_the_stand_in_of_hints(tmp_path):
    with pytest.warns(UserWarning, match="champion cannot play this game, so search stands in"):
        page = write_replay(played(rules="tiny"), tmp_path / "a.html", review="champion")
    assert (data_of(page)["reviewer"], bool(verdicts(page))) == ("search", True)
    assert "so search stands in" in page.read_text("utf-8")


def test_rules_failed_calls_and_ties_are_told_in_words(tmp_path):
    def told(record):
        page = write_replay(record, tmp_path / "a.html")
        events = (event for step in data_of(page)["steps"] for event in step["events"])
        rules = re.search('id="rules">(.*?)<', page.read_text("utf-8"))[1]
        return " ".join([rules, *("".join(event["text"]) for event in events)])

    text = told(played(rules=HOUSE | {"max_rounds": 4}, whim=1))
    assert "the game is played to 30; a round has 2 draws;" in text
    assert "fails the Chicago and loses 15. That ends the round" in text
    assert "_" not in text.replace("player_", "")

    text = " ".join(told(played("dice", players=4, seed=seed)) for seed in (8, 1))
    assert re.search(r"player_\d and player_\d tie with \d+, and roll again\.", text)
    assert re.search(
        r"roll off\. (player_\d, )*player_\d and player_\d have \d+ points each\.", text
    )
    assert "The highest roll broke the tie." in text


@pytest.mark.parametrize("kind", [Rules, DiceRules])
def test_every_rule_has_its_words(kind):
    for field, value in vars(kind()).items():
        assert not re.search("[_={]|None|True|False", rule_phrase(field, value)), field


@pytest.mark.slow
def test_each_seat_has_a_reviewer_of_its_own_that_hears_how_rounds_end(tmp_path):
    heard = []

    class Listener:
        def __init__(self):
            self.seats = set()

        def act(self, view):
            self.seats.add(view.seat)
            return next(iter(view.moves))

        def round_over(self, view):
            heard.append((view.round, *self.seats))

    record = played(rules={"max_rounds": 2})
    write_replay(record, tmp_path / "a.html", review=Listener)
    assert heard == [(1, 0), (1, 1), (2, 0), (2, 1)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "error"),
    [(lambda: [1], ValueError), (lambda: {"jump": 1}, ValueError), (lambda: 1 / 0, PluginError)],
)
def test_bad_values_are_named_and_leave_no_page(values, error, tmp_path):
    class Bad:
        def act(self, view):
            return "keep"

        def move_values(self, view):
            return values()

    with pytest.raises(error, match="Bad"):
        write_replay(played(moves=2), tmp_path / "a.html", review=Bad)
    assert not list(tmp_path.iterdir())


def test_the_command_replaces_only_its_own_pages(tmp_path):
    record = shutil.copy(SAMPLES / "saved-game-v1.json", tmp_path / "game.json")
    page = tmp_path / "game.html"

    def run(*options):
        return CliRunner().invoke(app, ["replay", str(record), *options])

    assert str(page) in run().stdout
    assert data_of(page)["seat"] == 1  # a saved game opens on the person's own view
    assert run("--seat", "0").exit_code == 0
    assert data_of(page)["seat"] == 0

    page.write_text("mine")
    assert "--overwrite" in str(run().exception)
    assert page.read_text() == "mine"
    assert run("--overwrite").exit_code == 0
    assert "the record itself" in str(run("--out", str(record), "--overwrite").exception)
    assert "seat must be a whole number from 0 to 1" in str(run("--seat", "2").exception)

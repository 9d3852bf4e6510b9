"""A person's games at the server, with their luck taken out."""

import re

import pytest

from chicago_lab.play.saved import load_game
from chicago_lab.web.serve.luck import FOLDER, Luck
from support.playthroughs import played
from support.web_server import Visitor, planted, running

RULES = {"changes": {"target": 15}}


def test_the_sentence_adds_up():
    assert Luck(0.3, -0.3, 0.054, -0.01, 0.16).sentence() == (
        "Luck lowered your chance of winning by about 30 percentage points. Beside version 2 of "
        "champion, your moves cost 20: discards 5, calls -1, cards 16."
    )


@pytest.mark.slow
def test_each_ended_game_has_its_luck_and_the_record_has_their_mean(tmp_path):
    with running(tmp_path) as link:
        visitor = Visitor(link)
        whole, given_up, unknown = (visitor.start(n, **RULES) for n in ("basic", "basic", "search"))
        assert visitor.ask(f"/api/games/{whole}/luck").status == 409
        won = visitor.play(whole)["winner"] == 0
        for game in (given_up, unknown):
            visitor.play(game, moves=2)
            visitor.send(game, "give-up", at=0)
        told = visitor.ask(f"/api/games/{whole}/luck").data["luck"]
        way, luck, cost = re.match(r"Luck (\w+) .*? (\d+) .* cost (-?\d+)", told).groups()
        luck = int(luck) if way == "raised" else -int(luck)
        assert 100 * won - luck + int(cost) == pytest.approx(50, abs=25)  # the chance at the start
        page = visitor.ask("/games").text
        assert "2 to go" in page and 'class="adjusted"' not in page
        assert [visitor.ask("/api/luck", {}).data["left"] for _ in range(2)] == [1, 0]
        assert visitor.ask(f"/api/games/{unknown}/luck").data == {"luck": None}
        figures = re.findall(r'"adjusted">without luck (.*?)<', visitor.ask("/games").text)
    cached = list((tmp_path / FOLDER).iterdir())
    assert (len(figures), len(cached)) == (1, 2)
    assert load_game(tmp_path / f"{whole}.json").finished

    cached[0].write_text("damaged")
    with running(tmp_path) as link:
        visitor = Visitor(link)
        assert [visitor.ask("/api/luck", {}).data["left"] for _ in range(2)] == [1, 0]
        assert figures[0] in visitor.ask("/games").text


@pytest.mark.slow
def test_the_pages_show_it(open_table, site):
    first, second = (
        planted(site.games, played(moves=0, names=["You", "basic"], seed=n)) for n in (1, 2)
    )
    for game in (first, second):
        Visitor(site.link).send(game, "give-up", at=0)
    page = open_table(f"games/{first}", width=390, height=664)
    page.wait_for_function("() => byId('prompt').innerText.includes('percentage points')")
    page = open_table("games")
    assert "without luck" in page.wait_for_selector(".adjusted").inner_text()

"""Who a game's rivals are from one start of the server to the next, and what they warn of."""

import dataclasses
import json
import re

import pytest

from chicago_lab.play.saved import SavedGame, load_game
from chicago_lab.web.serve.history import History
from chicago_lab.web.serve.menu import Menu
from chicago_lab.web.serve.table import Table
from support.models import random_model
from support.playthroughs import played
from support.web_server import Visitor, planted, running

ROW = re.compile(r"<td><b>(.*?)</b>.*?won \d+ of (\d+)", re.DOTALL)


@pytest.fixture
def strong(tmp_path, monkeypatch):
    """Puts a two-player model in `runs/strong`."""
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "runs" / "strong" / "model.safetensors"
    path.parent.mkdir(parents=True)

    def put(spread):
        path.unlink(missing_ok=True)
        random_model(spread=spread).save(path)

    put(0.3)
    return put


@pytest.mark.slow
def test_a_rival_is_the_same_by_any_name_and_another_once_it_is_replaced(tmp_path, strong):
    def begun(spread):
        """A game that an earlier server began against this model as `runs/strong`."""
        strong(spread)
        record = played(moves=0, names=["You", "runs/strong"])
        saved = SavedGame(record, 0, 0, record.names[1:], ".")
        note = Menu(saved.rivals, "basic", None).note_on(saved, saved.rivals)
        return planted(games, dataclasses.replace(record, note=note))

    def lose(game):
        assert visitor.play(game, moves=1)["problem"] is None
        visitor.send(game, "give-up", at=0)

    (games := tmp_path / "games").mkdir()
    moved = begun(0.1)
    (tmp_path / "runs" / "strong" / "model.safetensors").rename(tmp_path / "old.safetensors")
    replaced, over, same = begun(0.2), begun(0.2), begun(0.3)
    with running(games, ["runs/strong/", "old.safetensors"]) as link:
        visitor = Visitor(link)
        visitor.send(over, "give-up", at=0)
        for game in (moved, replaced, same):
            told = visitor.ask(f"/api/games/{game}/cautions").text
            assert ("has changed since" in told) == (game == replaced)
            lose(game)
        for name in ("old.safetensors", "runs/strong/"):
            visitor.send(visitor.start(name), "give-up", at=0)
        rows = ROW.findall(visitor.ask("/games").text)
    assert {re.sub("[0-9a-f]{6}", "x", name): count for name, count in rows} == {
        "old.safetensors": "2",
        "runs/strong/ [x]": "2",
        "runs/strong [x]": "1",
        "runs/strong [x, then x]": "1",
    }


def test_an_earlier_release_s_game_goes_on_with_the_built_in_as_it_was(tmp_path):
    path = tmp_path / f"{planted(tmp_path, played(moves=0, names=['You', 'heuristic']))}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    menu = Menu([], "basic", None)
    (name,) = menu.seated_in(load_game(path))
    assert menu.agent(name).name == "heuristic(version=1)"


def test_an_earlier_release_s_finished_game_counts_against_the_champion_of_its_time(tmp_path):
    menu, record = Menu([], "basic", None), played(names=["You", "champion"])
    today = menu.note_on(SavedGame(record, 0, 0, ("champion",), "."), ["champion"])
    for name, note in {"then": "", "now": today}.items():
        (tmp_path / f"{name}.json").write_text(dataclasses.replace(record, note=note).to_json())
    counted = {game.name: game.rivals[0].name for game in History(tmp_path).games()[0]}
    assert counted == {"then": "champion(version=2)", "now": "champion"}
    for name, rival in counted.items():
        saved = Table(tmp_path / f"{name}.json", menu, None).saved
        assert [agent.name for agent in menu.unchanged_rivals(saved)] == [rival]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*was trained for")
def test_the_page_warns_of_a_rival_and_an_adviser_at_another_table(page, tmp_path, strong, capfd):
    warning = "runs/strong was trained for 2 players, and is now at a table of 4"
    with running(tmp_path / "games", ["runs/strong"], hint="runs/strong/") as link:
        visitor = Visitor(link)
        game = visitor.start(*["runs/strong"] * 3)
        page.goto(f"{link}games/{game}")
        assert page.wait_for_selector("#cautions").inner_text().count(warning) == 1
        page.click("#cautions button")
        assert (page.is_visible("#cautions"), page.is_visible("#cautioned")) == (False, True)

        visitor.send(game, "hint", at=visitor.state(game)["at"])
        advisers = warning.replace("strong", "strong/")
        assert advisers in visitor.ask(f"/api/games/{game}/cautions").text
        visitor.send(game, "give-up", at=0)
        assert advisers in visitor.ask(f"/games/{game}/review").text
    assert "was trained" not in capfd.readouterr().err  # no worker repeats the server's warning

"""A plug-in is the same code for any number of workers, whatever was edited or imported before."""

import importlib
import sys
from pathlib import Path

import pytest

import chicago_lab
from chicago_agents import make
from chicago_agents.registry.resolve import resolve
from chicago_lab import tournament
from support.positions import first_view

pytestmark = pytest.mark.usefixtures("no_reports")

SETTINGS = {"games": 8, "rules": {"max_rounds": 2}}
BOT = """
import myhelper
PLACE = {}
class Bot:
    def act(self, view):
        return list(view.moves)[(PLACE + myhelper.PLACE) % len(view.moves)]
"""


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield
    for name in ("mybot", "myhelper"):
        sys.modules.pop(name, None)


def write(place, helpers_place=0):
    """An edit keeps the files' sizes, so Python's own cache would miss it."""
    Path("mybot.py").write_text(BOT.format(place))
    Path("myhelper.py").write_text(f"PLACE = {helpers_place}")
    importlib.invalidate_caches()


def place_of(agent):
    return list(first_view().moves).index(make(agent).act(first_view()))


def played(agent, workers=1):
    return tournament([{"agent": agent, "label": "mine"}, "basic"], workers=workers, **SETTINGS)


@pytest.mark.parametrize("name", ["mybot:Bot", "mybot.py:Bot"])
@pytest.mark.parametrize("imported_first", [False, True])
def test_a_name_means_the_files_as_they_now_are(name, imported_first):
    write(1)
    users_own = importlib.import_module("mybot") if imported_first else None
    assert imported_first or place_of(name) == 1
    for places in [(2, 0), (2, 3), (1, 0)]:
        write(*places)
        assert place_of(name) == sum(places)
    assert users_own is None or sys.modules["mybot"] is users_own


@pytest.mark.slow
def test_an_edited_module_plays_alike_with_one_worker_and_two():
    write(0)
    before = played("mybot:Bot")
    write(1)
    assert played("mybot:Bot") == played("mybot:Bot", workers=2) != before


@pytest.mark.slow
@pytest.mark.parametrize("held", ["class", "agent"])
def test_what_python_already_holds_stays_as_it_was_in_workers_too(held):
    write(0)
    agent = importlib.import_module("mybot").Bot if held == "class" else resolve("mybot:Bot")
    before = played(agent)
    write(1, 1)
    assert played(agent) == played(agent, workers=2) == before != played("mybot:Bot")


def test_each_run_folder_keeps_its_own_copy_of_a_module():
    config = {"rules": SETTINGS["rules"], "tournament": {"agents": ["mybot:Bot", "basic"]}}
    for place in (0, 1):
        write(place)
        chicago_lab.run(config, f"run-{place}", overrides={"tournament.games": 8})
    assert Path("run-0/games.csv").read_text() != Path("run-1/games.csv").read_text()
    write(2)
    for folder in ("run-0", "run-1"):
        outcome = chicago_lab.reproduce(folder)
        assert (outcome["verdict"], outcome["changed"]) == ("identical", [])
    assert place_of("mybot:Bot") == 2


NOTEBOOK = """
import random
unused, rng = random.Random(), random.Random()
class Bot:
    def act(self, view):
        return rng.choice(list(view.moves))
"""


@pytest.mark.slow
def test_a_notebooks_bot_and_its_generator_play_alike_with_one_worker_and_two(monkeypatch):
    notebook = type(sys)("__main__")
    exec(NOTEBOOK, vars(notebook))
    monkeypatch.setitem(sys.modules, "__main__", notebook)
    assert played(notebook.Bot) == played("__main__:Bot", workers=2)

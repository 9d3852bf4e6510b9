from pathlib import Path
from typing import NamedTuple

import pytest

from support.browser import chromium
from support.web_server import running

BOTS = '''
import os, pathlib, time

HERE = pathlib.Path({here!r})

class Moody:
    """It does what the file `mood` says. Its moves depend on all that it has been asked."""

    def __init__(self):
        self.asked = 0

    def act(self, view):
        while (mood := (HERE / "mood").read_text()) == "think":
            (HERE / "thinking").touch()
            time.sleep(0.01)
        if mood == "raise":
            raise RuntimeError(f"I hold {{' '.join(view.hand)}}")
        if mood == "die":
            os._exit(1)
        self.asked += 1
        moves = [move for move in view.moves if move != "chicago"]
        return "jump" if mood == "cheat" else moves[7 * self.asked % len(moves)]
'''


class Site(NamedTuple):
    link: str
    games: Path
    moody: str  # the plug-in's name
    mood: Path


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "bots.py").write_text(BOTS.format(here=str(folder)), encoding="utf-8")
    moody = f"{folder / 'bots.py'}:Moody"
    with running(folder / "games", ["basic", moody], hint="odds") as link:
        yield Site(link, folder / "games", moody, folder / "mood")


@pytest.fixture
def site(server):
    """The shared server, with no games."""
    server.mood.write_text("play")
    for path in server.games.glob("*.json"):
        path.unlink()
    return server


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched

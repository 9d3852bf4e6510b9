from pathlib import Path
from typing import NamedTuple

import pytest

from chicago_lab import write_replay
from chicago_lab.web.serve import room
from support.browser import chromium
from support.firefox import firefox
from support.web_server import PATIENCE_SECONDS, running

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
def chromium_browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def firefox_browser():
    with firefox() as launched:
        yield launched


@pytest.fixture
def page(request):
    """In Chromium unless the test is `in_both`. It may raise no error, and ask no other host."""
    name = getattr(request, "param", "chromium")
    browser = request.getfixturevalue(f"{name}_browser")
    if name == "firefox":
        page, troubles = browser.new_page(), browser.errors
        troubles.clear()
    else:
        context, troubles = browser.new_context(has_touch=True), []
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("weberror", lambda error: troubles.append(error.error))
        context.on("console", lambda said: _is_trouble(said) and troubles.append(said.text))
        context.on("request", lambda asked: _is_own(asked) or troubles.append(asked.url))
        page = context.new_page()
    yield page
    (page if name == "firefox" else page.context).close()
    assert troubles == []


def _is_trouble(message):
    """A request that the server refuses is the page's to deal with."""
    return message.type == "error" and not message.text.startswith("Failed to load resource")


def _is_own(request):
    is_served = request.url.startswith(("http://127.0.0.1:", "http://localhost:"))
    return is_served or (request.url.startswith("file:") and request.is_navigation_request())


@pytest.fixture
def open_replay(page, tmp_path):
    def open_(record, address="", **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        page.goto(write_replay(record, path, **options).as_uri() + address)
        return page

    return open_


@pytest.fixture
def open_table(page, site, monkeypatch):
    """A page of the shared server, at the instant pace."""
    monkeypatch.setattr(room.secrets, "randbits", lambda bits: 1)
    page.add_init_script("if (location.host) localStorage['chicago-pace'] ??= 0")

    def open_(path="", width=1280, height=720):
        page.set_viewport_size({"width": width, "height": height})
        page.goto(site.link + path)
        return page

    return open_

"""Who may talk to the server, and what a request may ask for."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from chicago_lab.web.serve import room
from chicago_lab.web.serve.access import Gate
from chicago_lab.web.serve.app import MAX_BODY_BYTES
from support.playthroughs import played
from support.web_server import Visitor, planted, running

NEW_GAME = {"rivals": ["basic"]}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "elsewhere.example"}, 403),
        ({"host": "127.0.0.1.elsewhere.example"}, 403),
        ({"host": "elsewhere.example", "origin": "http://elsewhere.example"}, 403),
        ({"origin": "http://elsewhere.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"content_type": "text/plain"}, 415),
        ({"host": "LOCALHOST:80", "origin": "http://localhost:80"}, 201),
    ],
)
def test_only_the_server_s_own_pages_are_heard(site, headers, status):
    visitor = Visitor(site.link)
    assert site.link.startswith("http://127.0.0.1:")
    assert visitor.ask("/api/games", NEW_GAME, **headers).status == status
    assert len(list(site.games.glob("*.json"))) == (status == 201)
    assert (visitor.ask("/games", **headers).status == 403) == (status == 403)


@pytest.mark.parametrize(
    ("host", "status"),
    [("192.0.2.7:5252", 303), ("[2001:db8::1]", 303), ("elsewhere.example", 403), ("", 403)],
)
def test_a_server_on_every_address_answers_to_any_address_but_to_no_other_name(host, status):
    """The gate alone, with no socket."""
    secret, sent = "s" * 32, []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "GET", "path": "/", "query_string": f"key={secret}".encode()}
    scope["headers"] = [(b"host", host.encode())]
    with ThreadPoolExecutor(1) as thread:  # Playwright may have left its loop running in this one
        thread.submit(asyncio.run, Gate(None, "0.0.0.0", secret)(scope, None, send)).result()
    assert sent[0]["status"] == status


def test_a_body_has_a_limit_whether_or_not_it_states_its_length(site):
    visitor, body = Visitor(site.link), json.dumps(NEW_GAME).encode()
    assert visitor.ask("/api/games", body.ljust(MAX_BODY_BYTES + 1)).status == 413
    assert visitor.ask("/api/games", iter([body.ljust(MAX_BODY_BYTES + 1)])).status == 413
    assert visitor.ask("/api/games", body.ljust(MAX_BODY_BYTES)).status == 201


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"{", "not valid JSON"),
        (b"\xff\xfe\xfd", "not JSON text"),
        (b"[" * 5000, "nested too deeply"),
        (b"[]", "must be an object"),
        (NEW_GAME | {"seed": 1}, "unknown field 'seed'"),
        ({"rivals": []}, "from 2 to 4"),
        ({"rivals": ["basic"] * 4}, "from 2 to 4"),
        ({"rivals": "basic"}, "rivals must be a list"),
        ({"rivals": [{"agent": "basic"}]}, "not on offer"),
        ({"rivals": ["heuristic(boldness=1)"]}, "not on offer"),
        (NEW_GAME | {"rules": {"target": 1}}, "unknown rules"),
        (NEW_GAME | {"changes": {"target": 10**6}}, "target must be one of"),
        (NEW_GAME | {"changes": {"max_rounds": 5}}, "unknown rule"),
        (NEW_GAME | {"changes": [1]}, "changes must map"),
        ({"rivals": ["basic"] * 2, "rules": "tiny"}, "need a deck of 8 cards"),
        ({"rivals": ["champion"], "rules": "tiny"}, "champion cannot play this game"),
    ],
)
def test_a_bad_request_is_named_and_starts_no_game(site, body, message):
    answer = Visitor(site.link).ask("/api/games", body)
    assert answer.status == 400
    assert message in answer.data["error"]
    assert not list(site.games.glob("*.json"))


def test_no_name_in_a_request_or_a_saved_game_runs_code(site, tmp_path):
    ran, visitor = tmp_path / "ran", Visitor(site.link)
    (tmp_path / "bot.py").write_text(f"open({str(ran)!r}, 'w')\nclass Bot: pass")
    name = f"{tmp_path / 'bot.py'}:Bot"
    assert visitor.ask("/api/games", {"rivals": [name]}).status == 400
    game = planted(site.games, played(moves=0, dealer=0, names=["You", name]))
    assert "start the server with the agent" in visitor.state(game)["problem"]
    visitor.send(game, "give-up", at=0)
    assert visitor.ask(f"/games/{game}/review").status == 200
    assert not ran.exists()


def test_a_shared_server_needs_its_secret_and_keeps_visitors_apart(tmp_path, monkeypatch):
    own_game = planted(tmp_path, played(moves=0, names=["You", "basic"]))
    with running(tmp_path, host="127.0.0.1") as link:
        key = link[link.index("/?key=") :]
        first, second, stranger = (Visitor(link) for _ in range(3))
        for visitor in (first, second):
            assert visitor.ask(key).headers["location"] == "./"
        for page in (first.ask(path).text for path in ("/", "/games")):
            assert ("played here without --host are kept" in page, own_game in page) == (
                True,
                False,
            )
        game = first.start("basic")
        pages = [f"/games/{game}", f"/games/{game}/review", f"/api/games/{game}"]
        for path in ["/", "/games", *pages, key[:-1], f"{key}x", "/?key=", "/?key=%C3%A9"]:
            assert stranger.ask(path).status == 403
        stranger.cookies.load(dict.fromkeys(first.cookies, "x" * 32))
        assert stranger.ask("/api/games", NEW_GAME).status == 403

        (folder,) = (tmp_path / "visitors").iterdir()
        assert game in first.ask("/games").text
        assert game not in second.ask("/games").text + second.ask("/").text
        for path in [*pages, f"/api/games/..%2F{folder.name}%2F{game}", "/secret"]:
            assert second.ask(path).status == 404
        for what in ("hint", "retry", "give-up"):
            assert second.send(game, what, at=0).status == 404
        first.ask(key)  # the link opened again
        assert not first.state(game)["over"]

        monkeypatch.setattr(room, "MAX_VISITORS", 1)
        assert second.ask("/api/games", NEW_GAME).status == 429
        first.start("basic")
    assert "played here with --host are kept" in room.games_out_of_sight(tmp_path, shared=False)

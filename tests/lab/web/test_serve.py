"""Games at the server: what a browser is told, what is kept, and rivals that fail."""

import builtins
import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import psutil
import pytest

from chicago_env.records import Record
from chicago_lab import play_game
from chicago_lab.play.match import Match, new_game
from chicago_lab.play.saved import GameFile, load_game
from chicago_lab.web.serve import history, room, thinkers
from chicago_lab.web.serve.menu import Menu
from support.command import CHICAGO, chicago
from support.playthroughs import played
from support.web_server import PATIENCE_SECONDS, Visitor, planted

CARD = re.compile(r"\b[2-9TJQKA][cdhs]\b")
SEED = 0x9E3779B97F4A7C15F39CC0605CEDC834
SHORT = {"target": 15}


@pytest.fixture
def visitor(site, monkeypatch):
    monkeypatch.setattr(room.secrets, "randbits", lambda bits: SEED)
    return Visitor(site.link)


def played_at_once(rivals, rules, seed=SEED):
    """The game that `Visitor.play` makes, with no server."""
    match = Match(*new_game(rivals, "cards", None, rules, 0, seed))
    while not match.view.finished:
        match.advance(next(iter(match.view.moves), None))
    return match.record


def cards_seen(record):
    """After each moment, the cards that the person's own views have held so far, by round."""
    seen = {}
    for view in (moment.views[0] for moment in record.moments()):
        cards = CARD.findall(repr((view.hand, view.shown, view.plays, view.opened)))
        seen = seen | {view.round: seen.get(view.round, set()) | set(cards)}
        yield seen


@pytest.mark.slow
def test_no_answer_holds_a_hidden_card_or_the_seed_before_the_end(site, visitor):
    rivals, changes = ["basic", "random"], {"target": 15}
    game = visitor.start(*rivals, rules="swedish-club", changes=changes)
    file, pages = site.games / f"{game}.json", [f"/games/{game}", "/", "/games"]
    # The pages hold the whole deck's design, so they are compared with those of another deal.
    other, _ = new_game(rivals, "cards", 3, changes | {"preset": "swedish-club"}, 0, 1)
    other_pages = [f"/games/{planted(site.games, other.record)}", *pages[1:]]
    designs = [CARD.findall(visitor.ask(path).text) for path in other_pages]

    def moments_saved():
        document = json.loads(file.read_text("utf-8"))
        return sum(1 + len(r["moves"]) for r in document.get("record", document)["rounds"])

    assert load_game(file).seed == SEED
    told, turn = [], 0
    while (state := visitor.state(game))["question"]:
        at, offers, turn = state["at"], state["question"]["moves"], turn + 1
        if turn % 4 == 1:
            visitor.send(game, "hint", at=at)
        if turn % 12 == 1:
            assert [CARD.findall(visitor.ask(path).text) for path in pages] == designs
            assert visitor.ask(f"/games/{game}/review").status == 409
        assert visitor.send(game, "move", at=at, move=(99, "jump", None)[turn % 3]).status == 400
        assert visitor.send(game, "move", at=at + 1, move="keep").status == 409
        told += [(moments_saved(), answer) for answer in visitor.answers[len(told) :]]
        visitor.send(game, "move", at=at, move=offers[turn % len(offers)]["move"])

    record, kinds = Record.load(file), set()
    seen_after = [{}, *cards_seen(record)]
    for moments, answer in told:
        assert not re.search(rf"\d{{20}}|{SEED:x}|seed", repr(answer), re.IGNORECASE)
        if answer.headers["content-type"] == "application/json":
            seen, data = seen_after[moments], answer.data
            for event in (event for step in data.pop("steps", []) for event in step["events"]):
                assert set(CARD.findall(str(event))) <= seen[event["round"]], event
                kinds.add((event["kind"], event.get("seat") == 0))
            assert set(CARD.findall(f"{data} {answer.headers}")) <= seen[max(seen)], data
        else:
            assert answer.status == 200 or not CARD.search(answer.text)
    assert {(kind, False) for kind in ("deal", "draw", "open", "answer", "show")} <= kinds

    hidden = set(record.rounds[0].cards) - seen_after[-1][1]
    review = visitor.ask(f"/games/{game}/review").text
    steps = json.loads(re.search('application/json">(.*?)</script>', review)[1])["steps"]
    first_round = [step for step in steps if step["events"][0]["round"] == 1]
    assert set() < hidden <= set(CARD.findall(str(first_round)))


def test_a_double_click_or_an_old_tab_moves_nothing(site, visitor):
    game = visitor.start("basic")
    before = visitor.state(game)
    with ThreadPoolExecutor(6) as tabs:
        answers = tabs.map(
            lambda _: visitor.send(game, "move", at=before["at"], move="keep"), range(6)
        )
        assert sorted(answer.status for answer in answers) == [200] + [409] * 5
    after = visitor.state(game)
    record = load_game(site.games / f"{game}.json").record
    assert record.views[0].drawn[0] == (0,)
    assert after == Visitor(site.link).state(game)
    caught_up = visitor.ask(f"/api/games/{game}?since={before['at']}").data
    assert before["steps"] + caught_up["steps"] == after["steps"]


def test_a_game_goes_on_in_the_terminal_and_comes_back(site, visitor, monkeypatch):
    game = visitor.start("basic", changes=SHORT)
    visitor.play(game, moves=1)
    lines = iter(["keep", "quit"])
    monkeypatch.setattr(builtins, "input", lambda prompt: next(lines))
    play_game(resume=site.games / f"{game}.json")
    assert visitor.state(game)["headline"] == ["Round 1", "draw 3 of 3"]
    assert visitor.play(game)["over"]
    assert Record.load(site.games / f"{game}.json") == played_at_once(["basic"], SHORT)


@pytest.mark.slow
def test_a_killed_server_loses_nothing_and_leaves_no_process(tmp_path):
    def start():
        options = ["--port", "0", "--no-open", "--host", "127.0.0.1", "--hint", "basic"]
        process = subprocess.Popen(
            [*CHICAGO, "serve", "basic", *options], cwd=tmp_path, stdout=subprocess.PIPE, text=True
        )
        started.append(process)
        return process.stdout.readline().split()[-1]

    started = []
    try:
        link = start()
        visitor, key = Visitor(link), link[link.index("/?key=") :]
        visitor.ask(key)
        game = visitor.start("basic", changes=SHORT)
        before = visitor.play(game, moves=5)
        (path,) = tmp_path.rglob(f"{game}.json")
        seed, workers = load_game(path).seed, psutil.Process(started[0].pid).children()
        started[0].kill()
        started[0].wait()

        link = start()
        assert link.endswith(key)
        visitor.address = Visitor(link).address
        assert visitor.state(game) == before
        assert visitor.play(game)["over"]
        assert Record.load(path) == played_at_once(["basic"], SHORT, seed)
        assert workers
        assert not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers)
    finally:
        for process in started:
            process.kill()
            process.communicate()


def test_a_move_that_cannot_be_saved_is_not_made(site, visitor, monkeypatch):
    def full(self, game):
        raise OSError("the disk is full")

    game = visitor.start("basic")
    before = visitor.state(game)
    with monkeypatch.context() as patch:
        patch.setattr(GameFile, "write", full)
        assert visitor.send(game, "move", at=before["at"], move="keep").status == 507
    assert visitor.state(game) == before
    assert visitor.play(game, moves=1)["at"] > before["at"]


@pytest.mark.slow
def test_a_rival_that_fails_or_thinks_long_stalls_only_its_own_game(site, visitor, capfd):
    game = visitor.start(site.moody, changes=SHORT)
    for mood, reason in [("raise", "I hold"), ("cheat", "illegal"), ("die", "its process ended")]:
        at = visitor.state(game)["at"]
        site.mood.write_text(mood)
        visitor.play(game, moves=1)
        state = visitor.state(game)
        assert state["at"] > at
        assert "failed to move" in state["problem"]
        assert not CARD.search(state["problem"])
        assert reason in capfd.readouterr().err
        site.mood.write_text("play")
        visitor.send(game, "retry", at=state["at"])
        if mood == "cheat":  # past the tricks, where the person may move twice in a row
            while visitor.play(game, moves=1)["headline"] != ["Round 2", "draw 1 of 3"]:
                pass

    at = visitor.state(game)["at"]
    site.mood.write_text("think")
    assert visitor.send(game, "move", at=at, move="keep").data["question"] is None
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not site.mood.with_name("thinking").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    other = visitor.start("basic", changes=SHORT)
    assert visitor.send(other, "hint", at=visitor.state(other)["at"]).status == 200
    assert visitor.play(other)["over"]
    assert visitor.ask(f"/api/games/{game}").data["turn"] == 1

    site.mood.write_text("play")
    assert visitor.play(game)["over"]
    # So the plug-in's memory came through each failure.
    record = Record.load(site.games / f"{game}.json")
    assert record.rounds == played_at_once([site.moody], SHORT).rounds


def test_a_rival_is_stopped_at_the_time_limit(site, visitor, monkeypatch, capfd):
    game = visitor.start(site.moody)
    visitor.state(game)
    site.mood.write_text("think")
    monkeypatch.setattr(thinkers, "TIME_LIMIT_SECONDS", 0.1)
    assert "failed to move" in visitor.play(game, moves=1)["problem"]
    assert "it took more than" in capfd.readouterr().err


def test_a_hint_gives_estimates_and_marks_the_game(site, visitor):
    game = visitor.start("basic")
    state = visitor.state(game)
    hint = visitor.send(game, "hint", at=state["at"]).data
    assert (hint["adviser"], hint["unit"]) == ("odds", "points")
    assert hint["move"] in [offer["move"] for offer in state["question"]["moves"]]
    values = [float(option["value"]) for option in hint["options"]]
    assert len(values) >= 4
    assert values == sorted(values, reverse=True)
    assert visitor.state(game) == state | {"hinted": True}


def test_the_record_keeps_rivals_rules_and_hints_apart(site, visitor):
    wins = {}
    for rival, rules, note, games in [
        ("basic", SHORT, "", 6),
        ("basic", SHORT, "Played with hints.", 2),
        ("random", SHORT, "", 1),
        ("basic", {"target": 5}, "", 1),
    ]:
        for seed in range(games):
            record = played(seed=seed, rules=rules, names=["You", rival])
            document = record.to_dict() | {"note": note}
            (site.games / f"{len(wins)}.json").write_text(json.dumps(document))
            wins[len(wins)] = record.winner == 0
    given_up, _ = visitor.start("basic", changes=SHORT), visitor.start("basic", changes=SHORT)
    assert visitor.send(given_up, "give-up", at=0).data["givenUp"]
    (site.games / "notes.json").write_text("[1")

    page = visitor.ask("/games").text
    won = list(wins.values())
    assert re.findall(r"won (\d+) of (\d+)", page)[:2] == [
        (str(sum(won[:6])), "7"),
        (str(sum(won[6:8])), "2"),
    ]
    assert page.count(" of 1<") == 2
    low, high = map(int, re.search(r'interval">(\d+) to (\d+)%', page).groups())
    assert low < 100 * sum(won[:6]) / 7 < high
    assert high - low > 45
    assert "1 unfinished, not counted" in page
    assert "notes.json" in page
    assert visitor.ask("/api/games/notes").status == 422
    assert (site.games / "notes.json").read_text() == "[1"


def test_every_game_that_is_listed_opens(site, visitor):
    record = played(moves=0, names=["You", "basic"])
    names = ["spel-å", "game.1", "50% #2 & more", ".hidden", "n" * 200]
    for name in [*names, "."]:
        planted(site.games, record, name=name)
    page = visitor.ask("/games").text
    links = re.findall(r'href="\./(games/[^"]+)"', page)
    assert sorted(unquote(link) for link in links) == sorted(f"games/{name}" for name in names)
    assert {visitor.ask(f"{at}{link}").status for link in links for at in ("/", "/api/")} == {200}
    assert "no game that can be shown: ..json" in page
    assert {visitor.ask(f"/api/games/{name}").status for name in ("n" * 300, "%00")} == {404}


@pytest.mark.slow
def test_a_past_game_is_read_once_however_many_there_are(tmp_path, monkeypatch):
    document, reads = played(rules=SHORT, names=["You", "basic"]).to_dict(), []
    monkeypatch.setattr(history, "read_document", lambda path: reads.append(path) or document)
    for number in range(11_000):
        (tmp_path / f"{number}.json").touch()
    past = history.History(tmp_path)
    assert len(past.games()[0]) == len(reads) == 11_000
    (tmp_path / "1.json").write_text("changed")
    (tmp_path / "2.json").unlink()
    assert (len(past.games()[0]), reads[11_000:]) == (10_999, [tmp_path / "1.json"])


def test_the_rival_that_the_page_advises_is_offered_first():
    assert next(iter(Menu([], "basic", None).agents)) == "basic"


def test_games_beyond_the_limits_wait_on_disk_or_are_refused(site, visitor, monkeypatch):
    monkeypatch.setattr(room, "MAX_OPEN_GAMES", 1)
    monkeypatch.setattr(room, "MAX_UNFINISHED_GAMES", 2)
    games = [visitor.start("basic", changes=SHORT) for _ in range(2)]
    refused = visitor.ask("/api/games", {"rivals": ["basic"]})
    assert (refused.status, "2 unfinished games" in refused.text) == (429, True)
    while not all([visitor.play(game, moves=6)["over"] for game in games]):  # noqa: C419
        pass
    for game in games:
        assert Record.load(site.games / f"{game}.json") == played_at_once(["basic"], SHORT)
    visitor.start("basic")


def test_the_command_names_a_mistake(site, tmp_path, capsys):
    (tmp_path / "file").touch()
    for options, message in [
        (["nobody"], "unknown agent 'nobody'"),
        (["--rules", "finnish"], "unknown rules preset"),
        (["--port", "70000"], "port must be"),
        (["--port", site.link.split(":")[-1].strip("/")], "is in use; choose another"),
        (["--public-url", "lab.example/chicago"], "--public-url needs the address"),
        (["--public-url", "http://lab.example/?key=1"], "with no query"),
        (["--host", ""], "--host needs an address"),
        (["--games", tmp_path / "file"], "is a file"),
        (["--games", site.games], "another server keeps its games"),
    ]:
        outcome = chicago(capsys, "serve", "--no-open", "--port=0", f"--games={tmp_path}", *options)
        assert (outcome.code, message in outcome.err) == (2, True), outcome.err

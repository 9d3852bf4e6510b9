"""`program`: bots in other processes, over lines of JSON."""

import collections
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import chicago_lab
from chicago_agents import make
from chicago_agents.base.names import join_name
from chicago_agents.programs.commands import words_of
from chicago_agents.registry.paths import is_code
from chicago_agents.registry.resolve import resolve
from support.command import chicago
from support.positions import first_view

ROOT = Path(__file__).parents[3]
SHORT = {"rules": {"target": 12}, "seed": 1}


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    shutil.copy(ROOT / "tests/support/line_bot.py", "bot.py")
    yield
    wait_until(lambda: not running())


def wait_until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    raise AssertionError("it never happened")


def running():
    """The programs of this test, and what they started."""
    found = psutil.process_iter(["cwd", "cmdline"])
    here = (one.info["cmdline"] or [] for one in found if one.info["cwd"] == str(Path.cwd()))
    return [words for words in here if any(word.endswith("bot.py") for word in words)]


def program(*words, **settings):
    command = " ".join([f"'{sys.executable}'", "-S", "bot.py", *words])
    return join_name("program", {"command": command} | settings)


class First:
    def act(self, view):
        return next(iter(view.moves))


def outcome(agent, **settings):
    entrants = [{"agent": agent, "label": "it"}, "basic"]
    return chicago_lab.tournament(entrants, **SHORT | {"games": 8} | settings)


def own_row(results):
    return next(row for row in results["standings"] if row["agent"] == "it")


def logged():
    return [json.loads(line) for line in Path("log.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("how", ["plain", "quotes", "wraps", "shouts", "forgets"])
def test_it_plays_as_the_same_bot_in_python_does(how):
    assert outcome(program(how)) == outcome(First)


def test_it_is_told_of_each_game_and_no_process_sees_a_deal_twice():
    chicago_lab.tournament(["basic", program("plain", "log.jsonl")], players=3, games=9, **SHORT)
    games, deals = collections.defaultdict(list), collections.defaultdict(list)
    for message in (one for one in logged() if one["type"] != "hello"):
        games[message["pid"], message["game"]].append(message)
    assert len(games) == 18
    for (pid, _), told in games.items():
        kinds = [message["type"] for message in told]
        assert kinds[0] == "game_start" and kinds[-2:] == ["round_over", "game_over"]
        assert kinds.count("round_over") == told[-1]["view"]["round"]
        assert "first to reach 12" in told[0]["rules_text"]
        deals[told[0]["seat"], *told[1]["view"]["received"][0]].append(pid)
    assert all(len(set(pids)) == 2 for pids in deals.values())
    # Each of the three deals is seen from six seats, so six processes see it once each.
    assert sorted(collections.Counter(pid for pid, _ in games).values()) == [3] * 6


def test_one_process_serves_all_once_it_says_that_it_keeps_no_memory():
    outcome(program("forgets", "log.jsonl", text=True), players=3, games=9)
    assert len({message["pid"] for message in logged()}) == 1
    assert "Legal moves" in next(one for one in logged() if one["type"] == "act")["text"]


@pytest.mark.parametrize(
    ("how", "settings", "reason"),
    [
        ("crashes", {}, "exited with status 3"),
        ("floods", {}, "a line of over 65,536 bytes"),
        ("chatters", {}, "the stray line 'thinking'.*standard error"),
        ("repeats", {}, "the stray line 'keep'"),
        ("slips", {}, "illegal move 'fold'"),
        ("hangs", {"timeout": 2}, "no answer in 2 s"),
        ("buffers", {"timeout": 0.3}, "flush"),
    ],
)
def test_a_fault_stops_the_tournament_with_its_cause(how, settings, reason):
    with pytest.raises(chicago_lab.TournamentStopped, match=reason):
        outcome(program(how, **settings))


@pytest.mark.parametrize(
    "how", ["crashes", "chatters", "dawdles", "crashes+forgets", "chatters+forgets"]
)
def test_a_fault_forfeits_only_its_own_game(how):
    class Same:
        def act(self, view):
            return None if view.phase == "trick" and view.hand[0][0] == "2" else First().act(view)

    results = outcome(
        program(how, "log.jsonl"), forfeit=True, concurrency=2, batch_size=4, games=16
    )
    assert results == outcome(Same, forfeit=True, games=16) and 0 < results["forfeited"] < 16
    started = {(one["pid"], one["game"]) for one in logged() if one["type"] == "game_start"}
    assert started == {(one["pid"], one["game"]) for one in logged() if "game" in one}


def test_it_is_asked_again_with_the_reason_by_the_same_process():
    row = own_row(outcome(program("slips", "log.jsonl"), retries=1))
    errors = [message["error"] for message in logged() if "error" in message]
    assert row["retries"] == len(errors) > 0 and "illegal move 'fold'" in errors[0]
    assert len({message["pid"] for message in logged()}) == 2


def test_a_late_answer_after_a_stray_line_is_never_taken_for_another():
    results = outcome(program("dawdles"), retries=1, fallback=First, games=4)
    assert results["why"] == outcome(First, games=4)["why"] and own_row(results)["fallbacks"] > 0


def test_a_program_can_be_the_fallback_in_several_threads():
    class Mute:
        def act(self, view):
            return None

    results = outcome(Mute, fallback=program("forgets"), concurrency=3, batch_size=1)
    assert results["why"] == outcome(First)["why"]


def test_only_a_process_that_must_start_gets_more_time():
    agent = resolve(program("plain"))
    first, second, pool = agent.build(0), agent.build(1), agent.new_pool()
    first.join(pool, deal=1)
    assert agent.extra_seconds(first) > 0
    first.act(first_view())
    second.join(pool, deal=2)
    assert agent.extra_seconds(first) == agent.extra_seconds(second) == 0
    pool.close()


def test_it_is_told_when_a_rival_forfeits():
    class Quits:
        def act(self, view):
            return None if view.phase == "trick" else "keep"

    chicago_lab.tournament([program("plain", "log.jsonl"), Quits], games=2, forfeit=True)
    assert [one["forfeited"] for one in logged() if one["type"] == "game_over"] == [True] * 2


def test_no_shell_reads_the_command():
    outcome(program("plain", "'$HOME; a b.txt'"), games=2)
    assert Path("$HOME; a b.txt").is_file()
    assert words_of(r'C:\bots\my.exe "two words" #1') == [r"C:\bots\my.exe", "two words", "#1"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("program", "needs its command"),
        ("program(command=bot.py)", "start the command with its interpreter"),
        ('program(command="a \'b")', "quote is left open"),
        (program("plain", files="gone.bin"), r"gone\.bin is none"),
        (program("plain", timeout=0), "timeout must be"),
    ],
)
def test_bad_settings_are_refused(name, message):
    with pytest.raises(ValueError, match=message):
        make(name)


def test_make_gives_a_player_and_a_model_file_may_not_name_one():
    assert make(program("plain")).act(first_view()) == "keep"
    assert is_code(f"mixed(call={program('plain')})")


@pytest.mark.usefixtures("no_reports")
def test_its_files_count_for_resuming_and_a_log_does_not():
    Path("weights.dat").write_text("1")
    agent = program("crashes", "log.jsonl", files="weights.dat")
    with pytest.raises(chicago_lab.TournamentStopped):
        outcome(agent, out="out")
    with pytest.raises(chicago_lab.TournamentStopped):
        outcome(agent, out="out", resume=True)
    for file in map(Path, ("weights.dat", "bot.py")):
        before = file.read_text()
        file.write_text(before + "\n")
        with pytest.raises(ValueError, match="the agent it has changed"):
            outcome(agent, out="out", resume=True)
        file.write_text(before)


@pytest.mark.usefixtures("no_reports")
@pytest.mark.skipif(os.name == "nt", reason="it needs an executable script")
def test_a_run_keeps_a_copy_that_reproduces():
    Path("bots").mkdir()
    Path("bots/mine").write_text(f"#!{sys.executable} -S\n" + Path("bot.py").read_text())
    Path("bots/mine").chmod(0o755)
    config = {"tournament": {"agents": ['program(command="./mine plain")', "basic"], "games": 4}}
    Path("bots/config.yaml").write_text(json.dumps(config | SHORT))
    chicago_lab.run("bots/config.yaml", "run")
    shutil.rmtree("bots")
    Path("run").rename("moved")
    again = chicago_lab.reproduce("moved")
    assert (again["verdict"], again["changed"]) == ("identical", [])


@pytest.mark.slow
def test_a_time_limit_forfeits_and_workers_let_it_hear_the_last_game_end():
    results = outcome(program("hangs"), time_limit=1, forfeit=True, games=4)
    assert results["forfeited"] > 0
    assert outcome(program("plain", "log.jsonl"), workers=2, forfeit=True) == outcome(First)
    assert sum(message["type"] == "game_over" for message in logged()) == 8


@pytest.mark.slow
@pytest.mark.parametrize("how", ["hangs", "leaves"])
def test_nothing_outlives_a_lab_that_is_killed(how):
    script = f"import chicago_lab; chicago_lab.tournament([{program(how)!r}, 'basic'])"
    lab = subprocess.Popen([sys.executable, "-c", script])
    wait_until(lambda: any("-c" in words for words in running()))
    lab.kill()
    lab.wait()
    wait_until(lambda: not running())


@pytest.mark.skipif(shutil.which("node") is None, reason="there is no Node.js on PATH")
def test_the_javascript_example_beats_random(capfd):
    shutil.copy(ROOT / "examples/bot.js", "bot.js")
    agent = 'program(command="node bot.js")'
    out = chicago(
        capfd, "tournament", agent, "random", "--games", 20, "--concurrency", 2, "--json"
    ).out
    best = json.loads(out)["standings"][0]
    assert (best["agent"], best["wins"]) == (agent, 20)

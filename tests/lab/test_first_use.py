"""What a newcomer meets at the command line."""

import importlib.metadata
import io
import json
import os
import shlex
import sys

import pexpect
import pytest

from chicago_lab import write_replay
from chicago_lab.cli.rule_options import chosen_rules
from support.command import CHICAGO, chicago
from support.playthroughs import played
from support.runs import tiny

BOT = """
class Bot:
    def act(self, view):
        return {}
"""
FIRST, LAST = "next(iter(view.moves))", "list(view.moves)[-1]"
MATCH = {"tournament": {"agents": ["basic", "bot.py:Bot"], "games": 2}}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("tournamnet", "No such command"),
        ("run", "(see 'chicago run --help')"),
        ("tournament basic basic --gmes 3", "--gmes"),
        ("tournament basic basic --players x", "--players"),
        ("tournament basic basic --out file/x", "file"),
        ("tournament basic basic --rule target=30)", "cannot read the rule 'target=30)'"),
        ("tournament basic basic --rule target=(30", "cannot read the rule 'target=(30'"),
        ("tournament basic basic --rule target=30 --rule target=40", "given twice"),
        ("advise As Kd 7c 7h 2s --scores 20", "scores by seat"),
        ("reproduce nowhere", "there is no folder nowhere"),
    ],
)
def test_a_mistake_gets_one_line(capfd, arguments, words):
    code, out, err = chicago(capfd, *arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("error: ")
    assert words in err
    assert "Errno" not in err


def test_rules_may_share_an_option_or_be_repeated_alike():
    given = ["target=30,caller_leads=true", "target=30"]
    assert chosen_rules(None, given) == {"target": 30, "caller_leads": True}


def test_the_bare_command_lists_the_commands_in_full(capfd):
    code, out, _ = chicago(capfd)
    assert (code, "tournament" in out, "...\n" in out.partition("Commands")[2]) == (0, True, False)


def test_version(capfd):
    release = importlib.metadata.version("chicago-lab")
    assert chicago(capfd, "--version") == (0, f"chicago-lab {release}\n", "")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_terminal_is_told_what_is_compiled_but_only_once(tmp_path):
    def shown():
        command = shlex.join([*CHICAGO, "odds", "--simulate", "10"])
        environment = os.environ | {"CHICAGO_CACHE": str(tmp_path / "cache")}
        return pexpect.run(command, env=environment, encoding="utf-8", timeout=300)

    assert "Compiling chicago_env.dice for its first use" in shown()
    assert "Compiling" not in shown()


def test_counts_are_written_alike_in_every_command(capfd):
    outcomes = {chicago(capfd, "odds", "--simulate", n, "--json") for n in ("1000", "1e3", "1,000")}
    assert [outcome.code for outcome in outcomes] == [0]


def test_ctrl_c_in_compiled_code_stops_a_run_like_any_other(capfd, monkeypatch):
    def interrupted(*_):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr("chicago_lab.runs.run.run_single", interrupted)
    code, _, err = chicago(capfd, "run", "dice", "--out", "out")
    assert (code, "--resume" in err) == (130, True)
    monkeypatch.setattr("chicago_lab.analysis.dice_odds.odds", lambda *_, **__: interrupted())
    assert chicago(capfd, "odds") == (130, "", "")


@pytest.mark.slow
def test_a_tournaments_folder_can_be_reproduced(capfd, tmp_path):
    (tmp_path / "bot.py").write_text(BOT.format(FIRST))
    chicago(capfd, "tournament", "bot.py:Bot", "basic", "--games", 4, "--out", "first")
    code, out, _ = chicago(capfd, "reproduce", "first", "--json")
    assert (code, json.loads(out)["changed"]) == (0, [])
    code, _, err = chicago(capfd, "reproduce", "first", "--out", "first")
    assert (code, "--resume" in err) == (2, False)
    assert "game-000001.json" in chicago(capfd, "replay", "first").err

    (tmp_path / "bot.py").write_text(BOT.format(LAST))
    code, out, _ = chicago(capfd, "reproduce", "first", "--json")
    assert code in (1, 3)
    assert json.loads(out)["changed"] == ["the agent bot.py:Bot has changed"]

    (tmp_path / "first" / "results.json").unlink()
    assert "chicago tournament --resume" in chicago(capfd, "reproduce", "first").err


@pytest.mark.slow
def test_a_run_shows_the_time_a_move(capfd, tmp_path):
    (tmp_path / "bot.py").write_text(BOT.format(FIRST))
    (tmp_path / "run.yaml").write_text(json.dumps(MATCH))
    out = chicago(capfd, "run", "run.yaml").out
    assert [line for line in out.splitlines() if line.startswith("bot.py")][-1].endswith("s")


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        (MATCH, "tournament.forfeit=true"),
        (tiny(decisions=["call"], partner="bot.py:Bot"), "train.partner"),
    ],
)
def test_a_fault_in_a_run_gets_advice_that_fits_a_run(capfd, tmp_path, config, advice):
    (tmp_path / "bot.py").write_text(BOT.format("'jump'"))
    (tmp_path / "run.yaml").write_text(json.dumps(config))
    code, _, err = chicago(capfd, "run", "run.yaml")
    assert (code, advice in err, "--forfeit" in err) == (2, True, False)


@pytest.mark.parametrize("limits", [True, False])
def test_the_rules_say_who_may_call_and_draw_and_what_hands_score(capfd, monkeypatch, limits):
    monkeypatch.setattr("sys.stdin", io.StringIO("rules\n"))
    rule = [] if limits else ["--rule", "no_draw_from=none,chicago_minimum=none"]
    said = " ".join(chicago(capfd, "play", "basic", *rule).out.split())
    assert ("once you have 15 points" in said, "46 or more" in said) == (limits, limits)
    assert "pair 1, two pair 2, three of a kind 3" in said


def test_a_refused_game_prints_only_its_error(capfd, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    chicago(capfd, "play", "basic")
    assert chicago(capfd, "play", "basic", "--seat", 5)[:2] == (2, "")


def test_a_review_is_summed_up_in_the_terminal(capfd):
    class Contrary:
        def move_values(self, view):
            return {move: float(move == self.act(view)) for move in view.moves}

        def act(self, view):
            return list(view.moves)[-1]

    record = played(moves=2)
    moments = [moment for moment in record.moments() if moment.asked]
    write_replay(record, "page.html", review=Contrary, progress=True)
    lines = capfd.readouterr().err.splitlines()
    count, first, _ = [line for line in lines if not line.startswith("    ")][
        -3:
    ]  # less the reasons
    assert count.endswith("would have made 2 of 2 choices otherwise.")
    assert first.endswith(f"not {moments[0].move} (cost 1.00 points)")

"""However a plug-in ends its process, the lab says which one it was."""

import json
import multiprocessing
import os
import subprocess

import pytest

import chicago_lab
from chicago_lab import PluginError, TournamentStopped, tournament
from support.bots import BOTS, Faulty, First
from support.command import CHICAGO
from support.runs import tiny, tiny_iteration

# A few of these games deal the ace of spades to the plug-in.
SETTINGS = {"games": 24, "seed": 6, "rules": {"target": 10}}
OPTIONS = ["--games", "24", "--seed", "6", "--rule", "target=10"]
ENDED = "ended the process that it ran in"


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def faulty(how):
    return [{"agent": f"{BOTS}:Faulty", "how": how, "label": "mine"}, "basic"]


def command(*arguments):
    return subprocess.run(
        [*CHICAGO, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "workers"), [("quit", 1), ("quit", 2), ("exit", 2), ("segfault", 1), ("kill", 2)]
)
def test_with_forfeits_a_death_loses_just_the_games_that_an_error_would(how, workers):
    expected = tournament([Faulty, "basic"], forfeit=True, **SETTINGS)
    more = ["--forfeit", "--json", "--workers", str(workers)]
    done = command("tournament", f"{BOTS}:Faulty(how={how})", "basic", *OPTIONS, *more)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["forfeited"] == expected["forfeited"] > 0
    assert [row["wins"] for row in found["standings"]] == [
        row["wins"] for row in expected["standings"]
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("how", "workers"), [("quit", 2), ("kill", 1)])
def test_without_forfeits_a_death_stops_the_command_with_the_name_and_the_game(how, workers):
    with pytest.raises(TournamentStopped) as expected:
        tournament(faulty("raise"), **SETTINGS)
    where = str(expected.value).partition("')")[2].partition(".")[0]
    agent = f"{BOTS}:Faulty(how={how})"
    done = command("tournament", agent, "basic", *OPTIONS, "--workers", str(workers))
    assert (done.returncode, done.stdout) == (2, "")
    assert f"error: {agent} {ENDED}{where}" in done.stderr


def test_an_exit_does_not_take_the_callers_python_with_it():
    real_exit = os._exit
    with pytest.raises(TournamentStopped, match=f"mine {ENDED}"):
        tournament(faulty("quit"), **SETTINGS)
    results = [
        tournament([Faulty(how), "basic"], forfeit=True, **SETTINGS) for how in ("quit", "raise")
    ]
    assert results[0] == results[1]
    assert os._exit is real_exit


class Quitter:
    def act(self, view):
        os._exit(0)


@pytest.mark.parametrize(
    "job",
    [
        lambda: chicago_lab.dataset([Quitter], "games.parquet", games=2),
        lambda: chicago_lab.exploit(Quitter, exact=True, rules="tiny"),
        lambda: chicago_lab.run(tiny(opponents=[Quitter]), "out"),
        lambda: tournament([Quitter, "basic"], game="dice"),
    ],
    ids=["dataset", "exploit", "run", "dice"],
)
def test_other_jobs_name_a_plug_in_that_exits(job):
    with pytest.raises(PluginError, match=f"Quitter {ENDED}"):
        job()


def test_an_exit_on_import_is_named(tmp_path):
    (tmp_path / "bot.py").write_text("import os\nos._exit(0)")
    with pytest.raises(PluginError, match=rf"importing .*bot\.py {ENDED}"):
        tournament(["bot.py:Bot", "basic"])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_plug_ins_own_child_process_may_exit():
    class Forking(First):
        def __init__(self):
            child = multiprocessing.get_context("fork").Process(target=os._exit, args=(3,))
            child.start()
            child.join()
            assert child.exitcode == 3

    assert tournament([Forking, "basic"], games=2, rules={"max_rounds": 1})["games"] == 2


@pytest.mark.slow
def test_a_crash_in_a_commands_own_process_is_named(tmp_path):
    agent = f"{BOTS}:Faulty(how=segfault)"
    done = command("dataset", agent, "--games", "20", "--out", "games.parquet")
    assert done.returncode != 0
    assert f"error: the process ended while {agent} was running" in done.stderr
    assert not list(tmp_path.glob("chicago-*"))


@pytest.mark.slow
def test_a_rival_that_ends_a_learners_workers_is_named():
    with pytest.raises(PluginError, match=f"Quitter {ENDED}"):
        chicago_lab.run(tiny_iteration(opponents=[Quitter]), "out", workers=2)


@pytest.mark.parametrize("method", ["act", "act_batch"])
def test_a_plug_in_that_returns_nothing_is_told_so(method):
    silent = type("Silent", (), {method: lambda self, asked: None})
    with pytest.raises(TournamentStopped, match="Silent returned None"):
        tournament([silent, "basic"], games=2)
    with pytest.raises(PluginError, match="Silent returned None"):
        chicago_lab.exploit(silent, exact=True, rules="tiny")

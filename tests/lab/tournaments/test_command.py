"""`chicago tournament` and `chicago agents`."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from chicago_lab import progress, tournament
from support.bots import BOTS
from support.command import CHICAGO, chicago


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_the_table(capfd, tmp_path):
    options = ["--games", "100", "--rule", "max_rounds=8"]
    code, out, _ = chicago(capfd, "tournament", "random", "heuristic", "basic", *options)
    assert code == 0
    assert re.search(r"1 +heuristic +200 +\d+ +\d+\.\d% +\d+\.\d to \d+\.\d%", out)
    for words in ("Head to head", "last trick", "failed calls", "time a move", "Truncated: "):
        assert words in out
    assert not list(tmp_path.iterdir())


def test_json_is_the_functions_result_and_the_saved_one(capfd, tmp_path):
    options = "--players 3 --games 10 --seed 4 --rules swedish --no-duplicate --format Round-Robin"
    out = chicago(
        capfd, "tournament", "basic", "random", *options.split(), "--json", "--out", tmp_path / "o"
    ).out
    settings = {"players": 3, "games": 10, "seed": 4, "rules": "swedish", "format": "round_robin"}
    assert json.loads(out) == tournament(["basic", "random"], duplicate=False, **settings)
    assert out == (tmp_path / "o" / "results.json").read_text()
    times = json.loads((tmp_path / "o" / "times.json").read_text())
    assert all(seconds > 0 for seconds in times["seconds_per_move"].values())


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["1", "2"])
def test_what_a_plug_in_prints_stays_out_of_the_json(workers):
    command = [*CHICAGO, "tournament", f"{BOTS}:Noisy", "basic", "--games", "2", "--json"]
    done = subprocess.run([*command, "--workers", workers], capture_output=True, text=True)
    assert json.loads(done.stdout)["games"] == 2
    assert "built" in done.stderr
    assert "below Python" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "basic",
        "basic nobody",
        "basic basic --players 5",
        "basic basic --games -1",
        "basic basic --rule target=0",
        "basic basic --game dice --rules swedish",
        "basic basic --alpha 2",
        "basic basic --resume",
        "basic heuristic(boldness=\x1b[2J)",
        "basic no/such/run",
    ],
)
def test_a_mistake_gets_one_line_and_exit_2(capfd, arguments):
    code, out, err = chicago(capfd, "tournament", *arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("error: ")
    assert "\x1b" not in err


def test_a_fault_without_a_folder_still_keeps_the_games_and_the_record(capfd):
    code, out, err = chicago(capfd, "tournament", f"{BOTS}:Faulty", "basic", "--json")
    assert (code, out) == (2, "")
    assert err.startswith("Traceback")
    assert "KeyError: 'my own bug'" in err
    assert [Path(path).exists() for path in re.findall(r"\S+\.(?:json|csv)", err)] == [True, True]


@pytest.mark.slow
def test_resuming_needs_only_the_folder(capfd, tmp_path):
    agents, out = [f"{BOTS}:Faulty(card=Ks)", "basic", "basic"], tmp_path / "o"
    options = ["--games", "2e1", "--seed", "2", "--no-duplicate", "--rule", "target=9"]
    assert chicago(capfd, "tournament", *agents, *options, "--out", out).code == 2
    assert "seed was 2" in chicago(capfd, "tournament", "--resume", "--out", out, "--seed", "3").err
    resumed = chicago(capfd, "tournament", "--resume", "--out", out, "--forfeit", "--json")
    assert resumed.out == chicago(capfd, "tournament", *agents, *options, "--forfeit", "--json").out
    assert json.loads(resumed.out)["games"] == 60


def test_a_challenger_gets_a_rate_against_each_rival(capfd):
    arguments = "heuristic basic random --format challenger --players 3 --games 30"
    out = chicago(capfd, "tournament", *arguments.split()).out
    assert re.search(r"among copies of.*\nbasic +\d.*\nrandom +100.0%", out, re.DOTALL)


def test_a_log_gets_lines_of_progress(capfd, monkeypatch):
    clock = iter(range(0, 1000, 6))
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    err = chicago(
        capfd, "tournament", "basic", "random", "--games", "100", "--batch-size", "10"
    ).err
    assert "20 of 100 games (20%), 0:00:48 left" in err


def test_the_list_of_agents(capfd):
    out = chicago(capfd, "agents").out
    for words in ("random", "basic", "boldness=1.0", "champion", "file.py:Class"):
        assert words in out
    assert json.loads(chicago(capfd, "agents", "--json").out)["agents"][0]["name"] == "random"


def test_help_loads_no_machinery():
    code = "import sys, chicago_lab.cli; print({'numba', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"

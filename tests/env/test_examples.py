import runpy
import sys
from pathlib import Path

import pytest

from support.card_tables import Table

ROOT = Path(__file__).parents[2]


def test_a_random_game(capsys):
    runpy.run_path(str(ROOT / "examples" / "random_game.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert (printed.count("reward of +1.0"), printed.count("reward of -0.5")) == (1, 2)
    assert "discards" in printed


@pytest.mark.slow
def test_a_bot_with_memory_plays_a_tournament(capsys):
    runpy.run_path(str(ROOT / "examples" / "bot_with_memory.py"), run_name="__main__")
    assert "Watcher won" in capsys.readouterr().out


def test_what_the_bot_remembers_changes_its_call():
    watcher = runpy.run_path(str(ROOT / "examples" / "bot_with_memory.py"))["Watcher"]
    calling = Table("Ks Qs Js Kh Ad", "2c 3c 4d 5d 7h", scores=[20, 0]).keep_all().view()
    moves = []
    for rival in "2c 3c 4d 5d 7h", "Kc Qd Jh Ks 2h":
        bot = watcher()
        bot.round_over(Table("Ac Ad Ah 9s 9d", rival, max_rounds=1).finish_round().view(0))
        moves.append(bot.act(calling))
    assert moves == ["chicago", "pass"]


@pytest.mark.slow
def test_the_benchmark_runs_without_its_peers(capsys, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    for peer in "jax", "pyspiel", "open_spiel.python.rl_environment", "rlcard":
        monkeypatch.setitem(sys.modules, peer, None)
    monkeypatch.setattr(sys, "argv", ["environments.py", "peers", "bots", "--seconds", "0.001"])
    runpy.run_path(str(ROOT / "benchmarks" / "environments.py"), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    assert sum("skipped" in line for line in lines) == 6
    assert sum("/s " in line for line in lines) == 6

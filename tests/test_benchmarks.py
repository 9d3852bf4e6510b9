import runpy
from pathlib import Path

import pytest

from chicago_agents import make
from support.positions import dealt, to_move

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"


@pytest.mark.parametrize("path", sorted(BENCHMARKS.glob("*.py")), ids=lambda path: path.name)
def test_a_benchmark_finds_all_that_it_imports(path, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    assert runpy.run_path(str(path))["__doc__"]


def test_the_hunt_finds_a_royal_flush_that_is_broken_up():
    cost_of, judge = runpy.run_path(str(BENCHMARKS / "blunders.py"))["cost_of"], make("champion")
    view = to_move(dealt("As Ks Qs Js Ts", "2c 3d 4h 7c 9d", scores=[45, 51]))
    move, better, cost = cost_of(judge, make("champion(version=1)"), view, 1)
    assert move != better == "keep" and cost > 50
    assert cost_of(judge, judge, view, 1) == ("keep", "keep", 0)

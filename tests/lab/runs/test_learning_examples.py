import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize(
    ("example", "length", "entrant"),
    [("maskable_ppo.py", "4096", "maskable_ppo.safetensors"), ("torch_loop.py", "10", "Network")],
)
def test_an_example_trains_and_ranks(tmp_path, monkeypatch, capsys, example, length, entrant):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [example, length])
    runpy.run_path(str(EXAMPLES / example), run_name="__main__")
    rates = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    assert rates.keys() == {entrant, "basic"}
    assert sum(float(rate.rstrip("%")) for rate in rates.values()) == pytest.approx(100, abs=1)

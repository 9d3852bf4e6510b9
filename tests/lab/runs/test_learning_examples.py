import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


# Untrained, these networks win under 1% against `basic`.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "length", "entrant"),
    [
        ("maskable_ppo.py", "100000", "maskable_ppo.safetensors"),
        ("torch_loop.py", "300", "Network"),
    ],
)
def test_an_example_learns_and_ranks(tmp_path, monkeypatch, capsys, example, length, entrant):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [example, length])
    runpy.run_path(str(EXAMPLES / example), run_name="__main__")
    rates = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    assert rates.keys() == {entrant, "basic"}
    assert float(rates[entrant].rstrip("%")) > 15

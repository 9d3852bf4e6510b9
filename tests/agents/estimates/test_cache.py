import subprocess
import sys

import numpy as np
import pytest

from chicago_agents.estimates.cache import SHIPPED, cached_arrays, table_name
from support import shipped_tables

built = []


def squares(count, report):
    built.append(count)
    report(1.0)
    return {"squares": np.arange(count) ** 2}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CHICAGO_CACHE", str(tmp_path / "cache"))
    built.clear()
    return tmp_path / "cache"


def test_tables_are_built_once_for_each_argument_with_a_word_on_stderr(capsys):
    for count in (3, 4, 3):
        assert cached_arrays("squares", squares, count)["squares"][-1] == (count - 1) ** 2
    assert built == [3, 4]
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("Building the squares")) == ("", 2)


@pytest.mark.parametrize("damage", [lambda data: data[:-1] + b"\7", lambda data: data[:20]])
def test_a_damaged_table_is_built_again(cache, damage):
    cached_arrays("squares", squares, 3)
    (path,) = (cache / "tables").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cached_arrays("squares", squares, 3)["squares"].tolist() == [0, 1, 4]
    assert built == [3, 3]


def test_a_cache_that_cannot_be_written_costs_only_time(cache):
    cache.write_text("a file where the folder should be")
    assert cached_arrays("squares", squares, 3)["squares"].tolist() == [0, 1, 4]


def test_the_presets_need_no_fitting(cache):
    for fit in shipped_tables.shipped_fits():
        assert cached_arrays("tables", *fit)
    assert not cache.exists()
    assert SHIPPED.stat().st_size < 1_000_000


def test_other_tables_are_built_again_when_the_shipped_ones_change(tmp_path, monkeypatch):
    cached_arrays("squares", squares, 3)
    np.savez(other := tmp_path / "other.npz", **{f"{table_name(squares, 2)}/squares": [7]})
    monkeypatch.setattr("chicago_agents.estimates.cache.SHIPPED", other)
    assert cached_arrays("squares", squares, 2)["squares"].tolist() == [7]
    assert cached_arrays("squares", squares, 3)["squares"].tolist() == [0, 1, 4]
    assert built == [3, 3]


@pytest.mark.slow
def test_the_shipped_tables_are_those_that_the_code_fits(tmp_path, monkeypatch):
    monkeypatch.undo()  # the usual cache is keyed on the sources, and has the code compiled
    subprocess.run([sys.executable, shipped_tables.__file__, tmp_path / "fit.npz"], check=True)
    with np.load(SHIPPED) as shipped, np.load(tmp_path / "fit.npz") as fitted:
        assert sorted(shipped) == sorted(fitted)
        for name in shipped:
            np.testing.assert_array_equal(shipped[name], fitted[name], name, strict=True)

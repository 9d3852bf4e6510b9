import numpy as np
import pytest

from chicago_agents.estimates.cache import cached_arrays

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
    (path,) = (path for path in (cache / "tables").iterdir() if path.suffix != ".lock")
    path.write_bytes(damage(path.read_bytes()))
    assert cached_arrays("squares", squares, 3)["squares"].tolist() == [0, 1, 4]
    assert built == [3, 3]


def test_a_cache_that_cannot_be_written_costs_only_time(cache):
    cache.write_text("a file where the folder should be")
    assert cached_arrays("squares", squares, 3)["squares"].tolist() == [0, 1, 4]

"""The compile cache, and what importing the package costs."""

import contextlib
import importlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from chicago_env.cards import sets
from chicago_env.jit import cache

INNER = "from chicago_env.jit import inlined\n@inlined\ndef inner(x):\n    return x + {}\n"
OUTER = """from chicago_env.jit import compiled
from chicago_probe_inner import inner
@compiled
def outer(x):
    return 2 * inner(x)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "chicago_probe_inner.py").write_text(INNER.format(1))
    (tmp_path / "chicago_probe_outer.py").write_text(OUTER)
    monkeypatch.setenv("CHICAGO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


def start_afresh():
    """As a new process would: `outer(10)`, and whether its code came from the cache."""
    cache._read.cache_clear()
    cache.source_fingerprint.cache_clear()
    try:
        outer = importlib.import_module("chicago_probe_outer").outer
        return outer(10), bool(outer.stats.cache_hits)
    finally:
        del sys.modules["chicago_probe_inner"], sys.modules["chicago_probe_outer"]


def test_an_edit_in_another_file_is_noticed(folder):
    assert [start_afresh(), start_afresh()] == [(22, False), (22, True)]
    (folder / "chicago_probe_inner.py").write_text(INNER.format(5))
    assert [start_afresh(), start_afresh()] == [(30, False), (30, True)]


@pytest.mark.slow
def test_a_callee_can_raise_whether_it_is_fresh_or_cached(folder):
    raising = INNER.replace("return x + {}", "if x > 5: raise ValueError(x)\n    return x")
    (folder / "chicago_probe_inner.py").write_text(raising)
    command = [sys.executable, "-B", "-c", "from chicago_probe_outer import outer; outer(10)"]
    for edit in ("", "# which leaves only the callee in the cache"):
        (folder / "chicago_probe_outer.py").write_text(OUTER + edit)
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
        assert ran.stderr.endswith("ValueError: 10\n")


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-100], lambda data: data[:900] + bytes(64) + data[964:]],
    ids=["emptied", "cut", "overwritten"],
)
def test_a_damaged_entry_is_compiled_again_and_mended(folder, damage):
    start_afresh()
    for entry in (folder / "cache" / "compiled").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert [start_afresh(), start_afresh()] == [(22, False), (22, True)]


def test_a_folder_that_cannot_be_written_only_costs_time(folder):
    (folder / "cache").write_text("a file in its place stops even root")
    assert [start_afresh(), start_afresh()] == [(22, False), (22, False)]


@pytest.mark.slow
def test_workers_that_start_at_once_share_the_cache(folder):
    command = [sys.executable, "-c", "from chicago_probe_outer import outer; print(outer(10))"]
    command[-1] += "; print(len(outer.stats.cache_hits))"
    workers = [subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) for _ in range(3)]
    printed = sorted(worker.communicate(timeout=300)[0].split() for worker in workers)
    assert printed == [[b"22", b"0"], [b"22", b"1"], [b"22", b"1"]]  # only one of them compiled
    assert start_afresh() == (22, True)
    assert len(list((folder / "cache" / "compiled").iterdir())) == 2


HELPED = """
import time
from pathlib import Path
import joblib, psutil
from chicago_env.jit.helper import meanwhile
from chicago_probe_jobs import compile_and_linger
from chicago_probe_inner import inner
from chicago_probe_outer import outer

joblib.cpu_count = lambda: {cores}
with meanwhile(compile_and_linger), meanwhile(compile_and_linger):
    inner(1)
    helpers = [child.pid for child in psutil.Process().children()]
    while helpers and not Path("compiled").exists():
        time.sleep(0.05)
    print(outer(10), bool(outer.stats.cache_hits), *helpers, flush=True)
    time.sleep({seconds})
assert not psutil.Process().children()
"""
JOBS = """
import time
from pathlib import Path
from chicago_probe_outer import outer
def compile_and_linger():
    outer(10)
    Path("compiled").touch()
    time.sleep(300)
"""


@contextlib.contextmanager
def helped(folder, cores=2, seconds=0):
    """A script without a `__main__` guard: its process, its results, and its helpers' ids."""
    (folder / "chicago_probe_jobs.py").write_text(JOBS)
    (folder / "script.py").write_text(HELPED.format(cores=cores, seconds=seconds))
    with subprocess.Popen([sys.executable, "script.py"], cwd=folder, stdout=subprocess.PIPE) as run:
        value, from_cache, *helpers = run.stdout.readline().decode().split()
        yield run, (int(value), from_cache == "True"), list(map(int, helpers))


@pytest.mark.slow
def test_a_helper_compiles_for_each_spare_core_and_only_while_something_is_missing(folder):
    for count in (1, 0):
        with helped(folder) as (run, results, helpers):
            assert (results, len(helpers), run.wait(60)) == ((22, True), count, 0)


@pytest.mark.slow
@pytest.mark.parametrize("lacking", ["a second core", "a cache"])
def test_no_helper_starts_where_it_could_not_help(folder, lacking):
    if lacking == "a cache":
        (folder / "cache").write_text("a file in its place stops even root")
    with helped(folder, cores=1 if lacking == "a second core" else 2) as (run, results, helpers):
        assert (results, helpers, run.wait(60)) == ((22, False), [], 0)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_helper_ends_with_its_parent(folder, name):
    with helped(folder, seconds=300) as (run, _, (pid,)):
        helper = psutil.Process(pid)
        run.send_signal(getattr(signal, name))
    deadline = time.monotonic() + 30
    with contextlib.suppress(psutil.NoSuchProcess):
        while helper.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_a_lock_that_is_never_freed_only_costs_time(folder):
    with cache.cache_lock("entry") as first, cache.cache_lock("entry", seconds=0.01) as second:
        assert (first, second) == (True, False)
    with cache.cache_lock("entry", seconds=0) as later:
        assert later


def test_cold_code_gives_the_same_and_is_cached(folder):
    (folder / "chicago_probe_outer.py").write_text(OUTER.replace("compiled", "cold"))
    assert [start_afresh(), start_afresh()] == [(22, False), (22, True)]


def test_playing_imports_neither_torch_nor_a_drawing_library():
    script = (
        "import sys, chicago_env\n"
        "for env in chicago_env.cards_env(render_mode='ansi'), chicago_env.dice_env():\n"
        "    env.reset(); env.last(); env.step(0); env.record()\n"
        "print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=300)
    unwanted = {"torch", "PIL", "matplotlib", "pygame", "chicago_agents", "chicago_lab"}
    assert "chicago_env" in printed.split()
    assert not unwanted & set(printed.split())


SET_OPERATIONS = """
import numpy as np
from chicago_env.cards import sets
rng = np.random.default_rng(0)
for _ in range(2000):
    cards = sorted(rng.permutation(52)[: rng.integers(1, 53)].tolist())
    mask, index, slots = sum(1 << c for c in cards), rng.integers(len(cards)), rng.integers(32)
    assert sets.nth_card(mask, index) == cards[index]
    assert sets.ranks_in(mask) == sum({1 << card // 4 for card in cards})
    hand = sum(1 << card for card in cards[-5:])
    chosen = sum(1 << card for slot, card in enumerate(cards[-5:]) if slots >> slot & 1)
    assert sets.cards_in_slots(hand, slots) == chosen
    assert sets.slots_of_cards(hand, chosen | ~hand) == slots % (1 << len(cards[-5:]))
print(sets.FAST_BIT_MOVES)
"""


@pytest.mark.slow
@pytest.mark.parametrize("processor", [{}, {"NUMBA_CPU_NAME": "generic"}], ids=["own", "generic"])
def test_sets_of_cards_with_and_without_special_instructions(processor):
    command = [sys.executable, "-c", SET_OPERATIONS]
    printed = subprocess.check_output(command, env=os.environ | processor, text=True, timeout=300)
    assert printed.strip() == str(sets.FAST_BIT_MOVES and not processor)

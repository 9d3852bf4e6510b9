"""The compile cache, and what importing the package costs."""

import importlib
import os
import subprocess
import sys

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
    workers = [subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) for _ in range(3)]
    assert [int(worker.communicate(timeout=300)[0]) for worker in workers] == [22] * 3
    assert start_afresh() == (22, True)
    assert len(list((folder / "cache" / "compiled").iterdir())) == 2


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

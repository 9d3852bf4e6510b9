import gc
import os
import signal

import pytest

# A shell starts background jobs with Ctrl-C ignored, and `nohup` ignores a closed terminal. The
# commands under test would inherit both, and the tests that interrupt them would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

# The tests run in parallel, and torch's threads would spin while they wait for a core.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def _quick_collections():
    """Numba and torch leave millions of objects, which every full collection would walk."""
    gc.freeze()


@pytest.fixture
def no_reports(monkeypatch):
    """Drawing takes longer than a tiny run does, and has tests of its own."""
    for job in ("run", "tune", "batch"):
        monkeypatch.setattr(f"chicago_lab.runs.{job}.report", lambda folder, **_: None)

"""One job has a folder at a time, and a killed one leaves nothing for good."""

import contextlib
import os
import subprocess
import sys
import threading
import time

import pytest

from chicago_env.files import replacing, write_atomically
from chicago_lab.storage.folders import claim_folder


@pytest.mark.skipif(os.name != "posix", reason="Windows never deletes an open file")
def test_as_one_job_leaves_only_one_of_two_others_gets_the_folder(tmp_path, monkeypatch):
    """The second has opened the lock file, and the third comes before it can lock that."""
    import fcntl

    flock, first, third = fcntl.flock, contextlib.ExitStack(), contextlib.ExitStack()
    first.enter_context(claim_folder(tmp_path, "marker"))

    def overtaken(*arguments):
        monkeypatch.setattr(fcntl, "flock", flock)
        first.close()
        third.enter_context(claim_folder(tmp_path, "marker"))
        flock(*arguments)

    def second():
        try:
            with claim_folder(tmp_path, "marker"):
                outcome.append("it got the folder too")
        except ValueError as error:
            outcome.append(str(error))

    outcome = []
    monkeypatch.setattr(fcntl, "flock", overtaken)
    with third:
        second()
    assert "another process" in outcome[0]
    assert list(tmp_path.iterdir()) == []


def test_jobs_that_race_for_a_folder_never_share_it(tmp_path):
    inside, crowds = [], []

    def job():
        for _ in range(150):
            with contextlib.suppress(ValueError), claim_folder(tmp_path, "marker"):
                inside.append(1)
                time.sleep(0.001)
                crowds.append(len(inside))
                inside.pop()

    threads = [threading.Thread(target=job) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert set(crowds) == {1}


def test_claiming_a_folder_clears_unfinished_files_at_any_depth(tmp_path):
    (tmp_path / "marker").touch()
    for place in ("", "checkpoints", "1-a/seed-0/checkpoints"):
        (tmp_path / place).mkdir(parents=True, exist_ok=True)
        (tmp_path / place / ".state.safetensors.0123abcd.partial").touch()
    with claim_folder(tmp_path, "marker", resume=True):
        assert list(tmp_path.rglob("*.partial")) == []


def test_a_killed_writers_file_goes_with_the_next_write_and_a_live_ones_stays(tmp_path):
    killed = (
        "import os, pathlib, runpy, sys\n"
        "with runpy.run_path(sys.argv[1])['replacing'](pathlib.Path('a-b.parquet')): os._exit(0)"
    )
    files = sys.modules[replacing.__module__]
    subprocess.run([sys.executable, "-c", killed, files.__file__], cwd=tmp_path, check=True)
    assert len(list(tmp_path.iterdir())) == 1
    with replacing(tmp_path / "slow"):
        files._clear_leftovers.cache_clear()
        write_atomically(tmp_path / "quick", "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["quick", "slow"]

"""Mapping tasks over processes."""

import itertools
import os
import subprocess
import sys
import threading
import time

import psutil
import pytest

from chicago_lab.workers import Workers


def test_results_keep_their_order_errors_their_type_and_workers_end_with_the_block():
    def task(shared, number):
        time.sleep(0.2 * (number == 0))
        if number == 5:
            raise ValueError("five")
        return shared * number, os.getpid()

    with Workers(2, shared=10) as pool:
        results = pool.map(task, itertools.count())
        values, workers = zip(*itertools.islice(results, 5), strict=True)
        with pytest.raises(ValueError, match="five"):
            next(results)
    assert values == (0, 10, 20, 30, 40)
    assert os.getpid() not in workers
    assert not any(map(psutil.pid_exists, workers))


@pytest.mark.slow
def test_a_task_that_always_kills_its_worker_is_given_up():
    with Workers(2) as pool, pytest.raises(OSError, match="died 4 times"):
        list(pool.map(lambda shared, task: os._exit(1), [0]))


@pytest.mark.parametrize(("given", "used"), [(None, "1"), ("4", "4")])
def test_accelerate_is_held_to_one_thread_before_numpy_loads(monkeypatch, given, used):
    name = "VECLIB_MAXIMUM_THREADS"
    monkeypatch.setenv(name, given) if given else monkeypatch.delenv(name)
    code = f"import os, sys, chicago_lab; print(os.environ[{name!r}], 'numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{used} False\n"


def test_what_cannot_be_sent_is_refused():
    with pytest.raises(ValueError, match="cannot be sent"), Workers(2, shared=threading.Lock()):
        pass

"""Slow and unreliable agents: retries, a fallback, forced moves, and games that wait at once."""

import json
import random
import threading
from pathlib import Path

import numpy as np
import pytest

import chicago_lab
from chicago_agents import make
from chicago_lab.tournaments.verdicts import verdict
from support.command import chicago

SHORT = {"rules": {"target": 20}, "seed": 2, "games": 12}
BASIC = make("basic")
pytestmark = pytest.mark.usefixtures("no_reports")


class Steady:
    def act(self, view):
        return BASIC.act(view)


class Slips:
    """Plays as `basic`, but one answer in ten fails until it is told why."""

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def act(self, view, error=None):
        if error is None and (lot := self.rng.random()) < 0.1:
            return "fold" if lot < 0.05 else 1 / 0
        assert error is None or "'fold'" in error or "ZeroDivisionError" in error
        return BASIC.act(view)


class NeverCalls:
    def act(self, view):
        return "maybe" if view.phase == "call" else BASIC.act(view)


class BatchThatSlips:
    def act_batch(self, step):
        return np.where(np.random.rand(len(step.seat)) < 0.1, 99, BASIC.act_batch(step))


def play(agent, **settings):
    return chicago_lab.tournament([{"agent": agent, "label": "it"}, "random"], **SHORT | settings)


def own(results, key="standings"):
    return next(row for row in results[key] if row["agent"] == "it")


def test_retries_mend_slips_and_are_counted():
    results = play(Slips, retries=1)
    assert results["why"] == play(Steady)["why"] and own(results)["fallbacks"] == 0
    assert 0.05 < own(results)["retries"] / own(results, "why")["moves"] < 0.15
    assert f"it was asked again {own(results)['retries']} times." in verdict(results)
    assert "retries" not in own(play(Steady))


def test_the_fallback_moves_after_the_retries_and_is_named():
    results = play(NeverCalls, retries=2, fallback="heuristic(boldness=100)")
    assert results["why"] == play("mixed(call=heuristic(boldness=100))")["why"]
    assert own(results)["retries"] == 2 * own(results)["fallbacks"] > 0
    assert f"fallback heuristic(boldness=100) made {own(results)['fallbacks']} of" in verdict(
        results
    )


def test_a_batched_plug_in_gets_both_and_a_plug_in_can_be_the_fallback():
    results = play(BatchThatSlips, retries=1, fallback=Steady, games=40)
    assert results["why"] == play(Steady, games=40)["why"]
    assert own(results)["retries"] > 3 * own(results)["fallbacks"] > 0


def test_a_fault_stands_once_retries_and_the_fallback_have_failed():
    with pytest.raises(
        chicago_lab.TournamentStopped, match=r"'maybe'.*then its fallback NeverCalls"
    ):
        play(NeverCalls, retries=1, fallback=NeverCalls)
    assert play(NeverCalls, retries=1, forfeit=True)["forfeited"] > 0


def test_forced_moves_can_be_skipped():
    class NeedsAChoice:
        def act(self, view):
            assert len(view.moves) > 1
            return BASIC.act(view)

    assert play(NeedsAChoice, skip_forced=True) == play(Steady)
    with pytest.raises(chicago_lab.TournamentStopped):
        play(NeedsAChoice)


def test_a_stopped_tournament_can_go_on_with_a_fallback_that_is_then_fixed(tmp_path):
    with pytest.raises(chicago_lab.TournamentStopped):
        play(NeverCalls, out=tmp_path)
    results = play(NeverCalls, out=tmp_path, resume=True, fallback="basic")
    assert results == play(NeverCalls, fallback="basic")
    with pytest.raises(ValueError, match="fallback was basic and is now odds"):
        play(NeverCalls, out=tmp_path, resume=True, fallback="odds")


def test_the_command_and_a_config_take_them(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text("class Bot:\n    def act(self, view):\n        return 'keep'\n")
    Path("spare.py").write_text("class Bot:\n    act = lambda self, view: min(view.moves)\n")
    options = "--games", 2, "--retries", 1, "--fallback", "spare.py:Bot", "--concurrency", 2
    out = chicago(capfd, "tournament", "bot.py:Bot", "basic", *options, "--skip-forced").out
    assert "fallbacks" in out and "The fallback spare.py:Bot made" in out
    block = {"agents": ["bot.py:Bot", "basic"], "games": 2, "fallback": "spare.py:Bot"}
    Path("config.yaml").write_text(json.dumps({"seed": 0, "tournament": block}))
    chicago_lab.run("config.yaml", "run")
    Path("spare.py").unlink()
    Path("run").rename("moved")
    assert chicago_lab.reproduce("moved")["verdict"] == "identical"


def test_several_games_wait_at_once_and_give_the_same_results():
    together = threading.Barrier(4, timeout=60)

    class Waits(Slips):
        def __init__(self, seed):
            super().__init__(seed)
            together.wait()

    assert play(Waits, concurrency=4, batch_size=1, retries=1) == play(Slips, retries=1)


def test_a_call_that_overruns_in_a_thread_is_left_behind():
    never = threading.Event()

    class Hangs:
        def act(self, view):
            return never.wait(60) if view.phase == "call" else BASIC.act(view)

    results = play(Hangs, concurrency=2, time_limit=0.3, fallback="basic", games=2)
    never.set()
    assert own(results)["fallbacks"] > 0 and results["why"] == play(Steady, games=2)["why"]


def test_a_stop_loses_only_the_games_under_way(tmp_path):
    seeds, stopping = [], [True]

    class Slow(Steady):
        """One of the first two games waits for all that come after it, and is then interrupted."""

        def __init__(self, seed):
            seeds.append(seed)
            self.waits = stopping[0] and seed == seeds[0]

        def act(self, view):
            for _ in range(600 * self.waits):
                if len(list(tmp_path.glob("games-ahead/*.npz"))) >= 10:
                    raise KeyboardInterrupt
                threading.Event().wait(0.1)
            return super().act(view)

    settings = {"out": tmp_path, "concurrency": 2, "batch_size": 1, "records": 12}
    with pytest.raises(KeyboardInterrupt):
        play(Slow, **settings)
    seeds.clear()
    stopping[0] = False
    assert play(Slow, resume=True, retries=1, **settings) == play(Steady, retries=1)
    assert len(seeds) <= 2 and len(list(tmp_path.glob("records/*"))) == 12
    assert not (tmp_path / "games-ahead").exists()


@pytest.mark.parametrize(
    ("agent", "settings", "message"),
    [
        (Steady, {"retries": -1}, "retries"),
        (Steady, {"fallback": "nobody"}, "unknown agent 'nobody'"),
        (Steady, {"fallback": "champion", "rules": "tiny"}, "52 cards"),
        (Steady, {"retries": 1, "game": "dice", "rules": None}, "for the card game"),
        (Steady, {"concurrency": 2, "workers": 2}, "not both"),
        (BatchThatSlips, {"concurrency": 2}, "give --workers"),
    ],
)
def test_mistakes_are_refused(agent, settings, message):
    with pytest.raises(ValueError, match=message):
        play(agent, **settings)

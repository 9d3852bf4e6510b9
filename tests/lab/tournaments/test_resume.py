"""After any stop, resuming ends with the files of an uninterrupted run."""

import contextlib
import errno
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from chicago_lab import TournamentStopped, tournament
from chicago_lab.runs.tournament import play_into
from chicago_lab.storage.folders import claim_folder
from chicago_lab.tournaments import store
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.settings import TournamentSettings
from support.bots import BOTS
from support.command import CHICAGO, chicago

CHECKPOINT = "tournament-checkpoint.npz"


@pytest.fixture(autouse=True)
def checkpoint_every_block(monkeypatch):
    monkeypatch.setattr(store, "_CHECKPOINT_SECONDS", 0)


def play(folder, resume=False, batch_size=None, **settings):
    plan = Plan(TournamentSettings(**{"agents": ["heuristic", "basic"]} | settings))
    play_into(plan, folder, Execution(resume, batch_size=batch_size), report=False)
    return files(folder)


def files(folder):
    paths = [*folder.glob("*/game-*.json"), folder / "results.json", folder / "games.csv"]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def stop_early(folder, monkeypatch, after=3, **settings):
    """The disk fills up in the middle of a row."""
    append, calls = store.Store._append, []

    def filling(self, data):
        calls.append(data)
        append(self, data if len(calls) <= after else data[:-5])
        if len(calls) > after:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(store.Store, "_append", filling)
        with pytest.raises(OSError, match="make room, then pass --resume"):
            play(folder, batch_size=7, **settings)


@pytest.mark.slow
@pytest.mark.parametrize("after", [0, 1, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {"agents": ["heuristic", "basic", "random"], "players": 3, "games": 60, "records": 2},
        {"sequential": True},
        {"game": "dice", "duplicate": False, "games": 60},
    ],
)
def test_after_a_full_disk(tmp_path, monkeypatch, settings, after):
    stop_early(tmp_path / "a", monkeypatch, after, **settings)
    assert play(tmp_path / "a", resume=True, **settings) == play(tmp_path / "b", **settings)
    assert not (tmp_path / "a" / CHECKPOINT).exists()


@pytest.mark.slow
def test_after_a_passing_fault_in_the_middle_of_a_batch(tmp_path):
    mended = tmp_path / "mended"
    agents = [f"{BOTS}:Batched", {"agent": f"{BOTS}:Faulty", "until": str(mended)}]
    settings = {"agents": agents, "games": 30, "seed": 6, "rules": {"max_rounds": 1}}
    with pytest.raises(TournamentStopped):
        play(tmp_path / "a", **settings)
    mended.touch()
    assert play(tmp_path / "a", resume=True, **settings) == play(tmp_path / "b", **settings)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_after_a_signal(tmp_path, how):
    """The plug-in dawdles while a file exists, so the signal always comes in mid-run."""
    slow, out = tmp_path / "slow", tmp_path / "a"
    agent = f"{BOTS}:Dawdler(marker={slow})"
    slow.touch()
    command = [*CHICAGO, "tournament", agent, "random", "--games", "600", "--rule", "max_rounds=1"]
    command += ["--out", out, "--workers", "2"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    while not (out / CHECKPOINT).exists():
        assert process.poll() is None
        time.sleep(0.05)
    workers = psutil.Process(process.pid).children()
    os.killpg(process.pid, getattr(signal, how))
    errors = process.communicate(timeout=120)[1]  # which also waits for the workers to end
    assert len(workers) == 4  # with their guard, and the command's own
    assert "Traceback" not in errors
    if how == "SIGINT":
        assert (process.returncode, "--resume" in errors) == (130, True)
    slow.unlink()
    settings = {"agents": [agent, "random"], "games": 600, "rules": {"max_rounds": 1}}
    assert play(out, resume=True, **settings) == play(tmp_path / "b", **settings)


def test_changed_settings_are_refused(tmp_path, monkeypatch):
    stop_early(tmp_path, monkeypatch)
    before = (tmp_path / "games.csv").read_bytes()
    with pytest.raises(ValueError, match="seed was 0 and is now 1; target was 52 and is now 30"):
        play(tmp_path, resume=True, seed=1, rules={"target": 30})
    assert (tmp_path / "games.csv").read_bytes() == before


def test_edited_settings_are_refused_and_so_is_a_typed_default(tmp_path, monkeypatch, capfd):
    stop_early(tmp_path, monkeypatch, seed=5)
    path, resume = tmp_path / "tournament.json", ["tournament", "--resume", "--out", tmp_path]
    text = path.read_text()
    assert "seed was 5 and is now 0" in chicago(capfd, *resume, "--seed", 0).err
    for old, new, phrase in [
        ('"seed": 5', '"seed": 6', "was edited: seed was 5 and is now 6"),
        ('"target": 52,', "", "was edited: rules.target was 52 and is now missing"),
    ]:
        path.write_text(text.replace(old, new))
        status, _, err = chicago(capfd, *resume)
        assert (status, phrase in err) == (2, True)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
def test_a_plug_in_stuck_in_native_code_ends_with_the_command(tmp_path):
    """SIGTERM is not handled, so it ends the command just as this does."""
    stuck, scratch = tmp_path / "stuck", tmp_path / "scratch"
    scratch.mkdir()
    command = [*CHICAGO, "tournament", f"{BOTS}:Stuck(marker={stuck})", "random", "--game", "dice"]
    command += ["--time-limit", "600", "--workers", "2", "--out", tmp_path / "out"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while not stuck.exists():
            assert process.poll() is None
            time.sleep(0.05)
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()

    def running(one):
        with contextlib.suppress(psutil.Error):
            return one.is_running() and one.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 60
    while (orphans := list(filter(running, family))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for orphan in orphans:
        orphan.kill()
    assert (orphans, list(scratch.iterdir())) == ([], [])


def test_a_changed_agent_is_refused(tmp_path, monkeypatch):
    bot = tmp_path / "bot.py"
    shutil.copy(BOTS, bot)
    agents = [f"{bot}:First", "basic"]
    stop_early(tmp_path / "out", monkeypatch, agents=agents)
    bot.write_text(bot.read_text().replace("next(iter(view.moves))", "max(view.moves)"))
    with pytest.raises(ValueError, match=r"bot\.py:First has changed"):
        play(tmp_path / "out", resume=True, agents=agents)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["games.csv", CHECKPOINT])
def test_damage_is_noticed_and_the_advice_works(tmp_path, monkeypatch, name):
    folder = tmp_path / "a"
    stop_early(folder, monkeypatch, games=60)
    (folder / name).write_bytes((folder / name).read_bytes()[10:200])
    with pytest.raises(ValueError, match=f"delete .*{CHECKPOINT}"):
        play(folder, resume=True, games=60)
    (folder / CHECKPOINT).unlink()
    assert play(folder, resume=True, games=60) == play(tmp_path / "b", games=60)


def test_a_folder_is_never_overwritten(tmp_path):
    out = tmp_path / "out"
    finished = play(out, games=10)
    with pytest.raises(ValueError, match="already holds results"):
        play(out, games=10)
    assert play(out, resume=True, games=10) == finished
    for resume in (False, True):
        with pytest.raises(ValueError, match="holds other files"):
            play(tmp_path, resume=resume)
    with pytest.raises(ValueError, match="is a file"):
        play(out / "games.csv")
    with (
        claim_folder(out, "tournament.json", True),
        pytest.raises(ValueError, match="another process"),
    ):
        play(out, resume=True, games=10)
    assert files(out) == finished


def test_a_newer_folder_is_refused(tmp_path):
    (tmp_path / "tournament.json").write_text(json.dumps({"version": 99}))
    with pytest.raises(ValueError, match="upgrade chicago-lab"):
        tournament(["basic", "random"], out=tmp_path, resume=True)


def test_the_stored_sample_is_still_what_its_settings_give(tmp_path):
    sample = Path(__file__).parents[2] / "samples" / "tournament-v1"
    settings = json.loads((sample / "tournament.json").read_text())["settings"]
    play(tmp_path, **settings)
    assert (tmp_path / "games.csv").read_text() == (sample / "games.csv").read_text()
    results, stored = (json.loads((f / "results.json").read_text()) for f in (tmp_path, sample))
    assert {key: results[key] for key in stored} == stored

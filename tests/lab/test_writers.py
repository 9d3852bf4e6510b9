"""Each output has one writer, a passing refusal is tried again, and an error names the file."""

import contextlib
import errno
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from unittest import mock

import pytest

import chicago_lab
from chicago_env import Record, files
from chicago_env.files import claim_file, write_atomically
from chicago_lab.configs.reader import as_yaml
from chicago_lab.play.saved import GameFile, load_game
from chicago_lab.runs.board import Board
from chicago_lab.storage.folders import claim_folder
from support.command import chicago
from support.runs import tiny

SAMPLES = Path(__file__).parents[1] / "samples"
SAVED = SAMPLES / "records/saved-champion-game-v2.json"


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch, no_reports):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "_RETRY_PAUSES", (0, 0))
    for job in ("runs.exploit", "runs.solve", "reports.build"):
        monkeypatch.setattr(f"chicago_lab.{job}.report", lambda folder: None)


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("more", [[], ["--overwrite"]])
@pytest.mark.parametrize(
    ("command", "work"),
    [
        (["dataset", "basic", "--games", 1, "--out", "x.parquet"], "datasets.writing._blocks"),
        (["replay", SAVED, "--out", "x.html"], "web.replay.page.replay_page"),
    ],
)
def test_a_second_command_on_the_same_file_is_refused(capfd, monkeypatch, command, work, more):
    pytest.importorskip("pyarrow")
    module, _, name = f"chicago_lab.{work}".rpartition(".")
    real, second = getattr(pytest.importorskip(module), name), []

    def overtaken(*arguments, **keywords):
        monkeypatch.setattr(f"{module}.{name}", real)
        second.append(chicago(capfd, *command, *more))
        return real(*arguments, **keywords)

    monkeypatch.setattr(f"{module}.{name}", overtaken)
    first = chicago(capfd, *command)
    assert (first.code, second[0].code, names()) == (0, 2, [command[-1]])
    assert f"another process is writing to {command[-1]}" in second[0].err


def test_a_claim_holds_against_another_process_and_ends_when_that_is_killed():
    holder = (
        "import pathlib, runpy, sys\n"
        "with runpy.run_path(sys.argv[1])['claim_file'](pathlib.Path('x'), False):\n"
        "    print(flush=True), input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-c", holder, files.__file__], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(ValueError, match="another process"), claim_file(Path("x"), True):
            pass
        other.kill()
    with claim_file(Path("x"), False):
        write_atomically(Path("x"), "")
    assert names() == ["x"]


def test_files_whose_long_names_start_alike_are_claimed_apart():
    with claim_file(Path("n" * 200 + "1"), False), claim_file(Path("n" * 200 + "2"), False):
        assert len(names()) == 2


def test_a_job_that_fails_leaves_no_new_folder():
    pytest.importorskip("pyarrow")
    with pytest.raises(ValueError, match="unknown agent"):
        chicago_lab.dataset(["nobody"], "new/deeper/x.parquet")
    assert names() == []


def at_once(jobs):
    start = threading.Barrier(len(jobs))
    threads = [threading.Thread(target=lambda job=job: (start.wait(), job())) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def test_of_records_saved_at_once_under_one_name_only_one_is_accepted():
    record, saved = load_game(SAVED).record, []

    def save():
        with contextlib.suppress(FileExistsError):
            saved.append(record.save("x.json"))

    at_once([save] * 4)
    assert (len(saved), Record.load("x.json"), names()) == (1, record, ["x.json"])


def test_games_saved_at_once_under_one_name_each_get_a_file():
    game = load_game(SAVED)
    writers = [GameFile(Path("x.json"), False) for _ in range(4)]
    at_once([lambda writer=writer: writer.write(game) for writer in writers])
    assert sorted(writer.path.name for writer in writers) == names()


def test_a_run_of_a_sweep_is_held_while_it_trains(monkeypatch):
    def second_writer(experiment, folder, how):
        chicago_lab.run(folder, resume=True)

    monkeypatch.setattr("chicago_lab.runs.batch.run_single", second_writer)
    with pytest.raises(ValueError, match=r"another process is writing to .*seed-3"):
        chicago_lab.run(tiny() | {"seeds": 2}, "out")


@pytest.mark.parametrize(
    ("sample", "command", "suggests_resume"),
    [
        ("exact-exploit-v1", "exploit basic --exact --rules tiny", False),
        ("solve-v1", "exploit basic --exact --rules tiny", False),
        ("solve-v1", "solve", True),
        ("stopped-search-v3", "run quickstart", False),
        ("stopped-run-v3", "run out", True),
        ("stopped-tournament-v2", "tournament basic random", True),
    ],
)
def test_a_used_folder_suggests_resuming_only_where_that_works(
    capfd, sample, command, suggests_resume
):
    shutil.copytree(SAMPLES / sample, "out")
    status, _, err = chicago(capfd, *command.split(), "--out", "out")
    assert (status, "choose another folder" in err) == (2, True)
    assert ("--resume" in err) == suggests_resume


def test_a_folder_in_use_says_so_and_does_not_suggest_resuming():
    with claim_folder("out", "marker") as folder:
        (folder / "marker").touch()
        with pytest.raises(ValueError, match="another process"), claim_folder("out", "marker"):
            pass


def refusing(function, place, times):
    """As Windows does while a virus scanner holds the file: `times` before each success."""
    counts = {}

    def refuse(*arguments, **keywords):
        path = os.fspath(arguments[place])
        counts[path] = counts.get(path, 0) + 1
        if counts[path] % (times + 1):
            raise PermissionError(errno.EACCES, "Access is denied", os.fspath(arguments[0]))
        return function(*arguments, **keywords)

    return refuse


def test_a_tournament_outlasts_passing_refusals_to_replace_append_and_delete(monkeypatch):
    def play(out):
        chicago_lab.tournament(["basic", "random"], games=8, records=2, out=out)
        paths = (p for p in Path(out).rglob("*.*") if p.name not in ("times.json", ".lock"))
        return {path.relative_to(out): path.read_bytes() for path in paths}

    monkeypatch.setattr("chicago_lab.tournaments.store._CHECKPOINT_SECONDS", 0)
    undisturbed, opening, deleting = play("a"), Path.open, Path.unlink
    append, delete = refusing(opening, 0, 1), refusing(deleting, 0, 1)
    monkeypatch.setattr(os, "replace", refusing(os.replace, 1, 1))
    monkeypatch.setattr(
        Path,
        "open",
        lambda p, mode="r", *a, **k: (append if "a" in mode else opening)(p, mode, *a, **k),
    )
    monkeypatch.setattr(
        Path, "unlink", lambda p, **k: (delete if p.suffix == ".npz" else deleting)(p, **k)
    )
    assert play("b") == undisturbed


def test_a_lasting_refusal_names_the_users_file_and_leaves_it_as_it_was(monkeypatch):
    write_atomically(Path("x"), "old")
    monkeypatch.setattr(os, "replace", refusing(os.replace, 1, 99))
    with pytest.raises(PermissionError) as refusal:
        write_atomically(Path("x"), "new")
    assert (refusal.value.filename, Path("x").read_text(), names()) == ("x", "old", ["x"])


@contextlib.contextmanager
def room_for(size):
    """No file may grow beyond this, which writers see as they see a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        # Python would keep the cut-off bytecode of a module that is first imported meanwhile.
        with mock.patch.object(sys, "dont_write_bytecode", True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("command", "file", "can_resume"),
    [
        (["dataset", "basic", "--games", 20, "--out", "x.parquet"], "x.parquet", False),
        (["replay", SAVED, "--out", "x.html"], "x.html", False),
        (["tournament", "basic", "random", "--games", 800, "--out", "out"], "games.csv", True),
        (["run", "config.yaml", "--out", "out"], "step-0.safetensors", True),
    ],
)
def test_a_full_disk_is_reported_with_the_files_name(capfd, command, file, can_resume):
    pytest.importorskip("pyarrow")
    Path("config.yaml").write_text(as_yaml(tiny(steps=256, checkpoints=1)))
    with room_for(12_000):
        status, _, err = chicago(capfd, *command)
    assert (status, f"{file} (File too large); make room" in err) == (2, True), err
    assert ("--resume" in err, list(Path().rglob("*.partial"))) == (can_resume, [])
    assert chicago(capfd, *command, *["--resume"] * can_resume).code == 0


def test_a_full_disk_names_the_training_log():
    board = Board(Path("logs"), None)
    with room_for(16), pytest.raises(OSError, match="tfevents"):
        board.add({"loss": 1}, 1)

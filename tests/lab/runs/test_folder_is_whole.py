"""A folder goes on with its own config and its own copies, and with nothing else."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing import event_accumulator, plugin_event_accumulator

import chicago_lab
from chicago_agents.algorithms.ppo.algorithm import Ppo
from chicago_lab.runs import batch
from chicago_lab.runs.board import Board
from support.command import chicago
from support.runs import TINY, stop_after, tiny

pytestmark = pytest.mark.usefixtures("no_reports")


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(sys, "path", list(sys.path))


def started(monkeypatch, command, config):
    """A folder whose job was stopped before it did any work."""

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("chicago_lab.runs.run.run_single", stop)
        patch.setattr(batch, "run_single", stop)
        getattr(chicago_lab, command)(config, "out")
    return Path("out/config.yaml")


SEARCH = TINY | {"tune": {"trials": 1, "space": {"train.ppo.gamma": [0.5, 1]}}}
SWEEP = TINY | {"grid": {"train.reward": ["win", "lead"]}}


@pytest.mark.slow
@pytest.mark.parametrize(("command", "config"), [("run", TINY), ("run", SWEEP), ("tune", SEARCH)])
def test_an_edited_config_is_refused_by_its_key(monkeypatch, capfd, command, config):
    if command == "tune":
        pytest.importorskip("optuna")
    path = started(monkeypatch, command, config)
    text = path.read_text()
    for old, new, phrase in [
        ("seed: 3\n", "seed: 4\n", "seed was 3 and is now 4"),
        ("  steps: 1024\n", "  steps: 2048\n", "train.steps was 1024 and is now 2048"),
        ("  checkpoints: 4\n", "", "train.checkpoints was 4 and is now missing"),
        ("  threads: 1\n", "", "train.threads was 1 and is now missing"),
    ]:
        path.write_text(text.replace(old, new, 1))
        status, _, err = chicago(capfd, command, "out", "--resume")
        assert (status, phrase in err) == (2, True), err


@pytest.mark.slow
def test_a_config_that_is_only_saved_anew_or_is_lost_still_resumes(monkeypatch):
    config = {"seed": 3, "tournament": {"agents": ["basic", "random"], "games": 2}}
    path = started(monkeypatch, "run", config)
    text = path.read_text()
    path.unlink()
    with pytest.raises(ValueError, match="another value of seed"):
        chicago_lab.run(config | {"seed": 4}, "out", resume=True)
    assert path.read_text() == text
    path.write_bytes(f"# mine\n{text}".replace("\n", "\r\n").encode("utf-8-sig"))
    assert chicago_lab.run("out", resume=True)["seed"] == 3
    path.write_text(text.replace("seed: 3", "seed: 4"))
    assert "in config.yaml, seed was 3 and is now 4" in chicago_lab.reproduce("out")["changed"]


@pytest.mark.slow
def test_a_search_still_grows_by_an_edit_or_a_setting(monkeypatch):
    pytest.importorskip("optuna")
    small = SEARCH | {"train": tiny(steps=256, checkpoints=1)["train"]}
    path = started(monkeypatch, "tune", small)
    path.write_text(path.read_text().replace("trials: 1", "trials: 3"))
    results = chicago_lab.tune("out", resume=True, overrides={"tune.trials": 2})
    assert len(results["trials"]) == 2
    assert "trials: 2" in path.read_text()


BOT = """
from pathlib import Path
{}
    def act(self, view):
        return list(view.moves)[int({}) % len(view.moves)]
"""
READERS = {
    "default": ('class Bot:\n    def __init__(bot, w="{}"): bot.w = Path(w).read_text()', "self.w"),
    "on import": ('W = Path("{}").read_text()\nclass Bot:', "W"),
    "in play": ('NAME = "{}"\nclass Bot:', "Path(NAME).read_text()"),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reader", "bot", "weights"),
    [
        ("default", "bot.py", "w.json"),
        ("default", "../bots/bot.py", "../data/w.dat"),
        ("on import", "bots/bot.py", "bots/w.json"),
        ("in play", "bots/bot.py", "w.txt"),
        ("on import", "whole_bot", "w.json"),
    ],
)
def test_a_plug_in_reads_the_folders_copies(tmp_path, monkeypatch, reader, bot, weights):
    head, value = READERS[reader]
    for name, text in [
        (bot.removesuffix(".py") + ".py", BOT.format(head.format(weights), value)),
        (weights, "1"),
    ]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    tournament = {"agents": [f"{bot}:Bot", "basic"], "games": 4}
    chicago_lab.run({"rules": {"max_rounds": 2}, "tournament": tournament}, "out")

    (elsewhere := tmp_path / "elsewhere" / "work").mkdir(parents=True)
    shutil.copytree("out", elsewhere / "copy")
    monkeypatch.chdir(elsewhere)
    for folder in ("work", "bots", "data"):
        shutil.rmtree(tmp_path / folder, ignore_errors=True)
    if bot == "bot.py":  # as in a folder of the first release
        Path("copy/inputs/bot.py.home").unlink()
    for stranger in (False, True):
        sys.modules.pop(bot, None)
        if stranger:
            Path(weights).parent.mkdir(exist_ok=True)
            Path(weights).write_text("2")
            Path("whole_bot.py").write_text("raise KeyError")
            sys.path.insert(0, str(elsewhere))
        outcome = chicago_lab.reproduce("copy")
        assert (outcome["verdict"], outcome["changed"]) == ("identical", [])
        assert chicago_lab.run("copy", resume=True)["games"] == 4
        assert Path.cwd() == elsewhere
    sys.modules.pop(bot, None)


def test_a_file_that_was_missing_at_first_is_not_taken_from_a_later_working_folder():
    Path("bot.py").write_text(BOT.format("class Bot:", 'Path("w.json").exists()'))
    chicago_lab.run({"tournament": {"agents": ["bot.py:Bot", "basic"], "games": 2}}, "out")
    Path("w.json").touch()
    outcome = chicago_lab.reproduce("out")
    assert (outcome["verdict"], outcome["changed"]) == ("identical", [])


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it makes a link")
def test_a_partners_files_follow_it_through_links_sweeps_and_later_runs(tmp_path, monkeypatch):
    head, value = READERS["default"]
    Path("bot.py").write_text(BOT.format(head.format("latest.json"), value))
    (tmp_path / "step-9.json").write_text("1")
    Path("latest.json").symlink_to(tmp_path / "step-9.json")
    config = tiny(steps=256, checkpoints=1, decisions="discard", partner="bot.py:Bot")
    chicago_lab.run(config | {"seeds": 1}, "sweep")
    tournament = {"agents": ["sweep/1-trained/seed-3", "basic"], "games": 4}
    chicago_lab.run({"rules": TINY["rules"], "tournament": tournament}, tmp_path / "later")
    monkeypatch.chdir(tmp_path)
    shutil.rmtree("work")
    Path("step-9.json").unlink()
    assert chicago_lab.reproduce("later")["verdict"] == "identical"


def logged_steps(folder, tag):
    plain = event_accumulator.EventAccumulator(str(folder), purge_orphaned_data=False).Reload()
    served = plugin_event_accumulator.EventAccumulator(str(folder)).Reload()
    steps = [event.step for event in plain.Scalars(tag)]
    assert [event.step for event in served.Tensors(tag)] == steps
    return sorted(steps)


def test_tensorboard_shows_each_step_once_after_a_resume(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, Ppo, 4)
        chicago_lab.run(tiny(checkpoints=2), "out")
    chicago_lab.run("out", resume=True)
    assert logged_steps("out/tensorboard", "train/loss") == [256, 512, 768, 1024]
    assert logged_steps("out/tensorboard", "selection/win_rate") == [0, 512, 1024]


def test_a_log_that_is_torn_or_has_no_checkpoint_is_cut_too():
    for resumed_at, steps in [(None, [0, 1]), (None, [0, 1, 2]), (1, [2, 3])]:
        board = Board(Path("logs"), resumed_at)
        for step in steps:
            board.add({"loss": 1}, step)
        if steps[-1] == 2:
            (log,) = Path("logs").iterdir()
            os.truncate(log, log.stat().st_size - 7)
    assert logged_steps("logs", "loss") == [0, 1, 2, 3]


def test_a_run_leaves_the_callers_generators_as_they_were():
    import random

    import numpy as np
    import torch

    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    before = states()
    chicago_lab.run(tiny(steps=256, checkpoints=1), "out")
    assert states() == before


def test_a_device_that_is_not_here_is_refused_before_a_folder_is_made():
    with pytest.raises(ValueError, match=r"train\.device: torch cannot use 'cuda:99' here"):
        chicago_lab.run(tiny(device="cuda:99"), "out")
    assert not Path("out").exists()

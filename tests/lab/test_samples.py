"""Checkpoints and summaries that an earlier release wrote can still be read."""

import contextlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import chicago_lab
from chicago_agents.models.model import read_tensors, write_tensors
from chicago_lab.runs.folder import stored_experiment
from chicago_lab.runs.trainer import STATE_VERSION, Trainer
from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json, write_json
from chicago_lab.storage.results import read_results
from chicago_lab.storage.training import read_training
from chicago_lab.terminal.runs import print_run
from chicago_lab.tournaments.dealer import Dealer
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.settings import checked_settings
from chicago_lab.tournaments.store import stored_settings

SAMPLES = Path(__file__).parents[1] / "samples"
STATE = "checkpoints/state.safetensors"


def copy_of(sample, tmp_path):
    return shutil.copytree(SAMPLES / sample, tmp_path / sample)


def amend(path, **fields):
    write_json(path, json.loads(path.read_bytes()) | fields)


@pytest.fixture(params=[1, 2])
def stopped_tournament(tmp_path, request):
    """Five of eight games."""
    folder = copy_of(f"stopped-tournament-v{request.param}", tmp_path)
    return Plan(checked_settings(**stored_settings(folder))), folder


@pytest.fixture(params=[1, 2, 3])
def stopped_run(tmp_path, request):
    """One of two stretches."""
    return copy_of(f"stopped-run-v{request.param}", tmp_path)


def test_a_tournament_goes_on_from_its_checkpoint(stopped_tournament, monkeypatch):
    (plan, folder), whole = stopped_tournament, SAMPLES / "tournament-v1"
    play, played = Dealer.play, []

    def counting(self, games):
        played.extend(games)
        return play(self, games)

    monkeypatch.setattr(Dealer, "play", counting)
    results, stored = play_tournament(plan, folder).results, read_json(whole / layout.RESULTS, 1)
    assert played == [5, 6, 7]
    assert {key: results[key] for key in stored} == stored
    assert (folder / layout.GAMES).read_bytes() == (whole / layout.GAMES).read_bytes()


def test_a_newer_tournament_checkpoint_is_refused(stopped_tournament):
    plan, folder = stopped_tournament
    with np.load(folder / layout.CHECKPOINT) as stored:
        arrays = dict(stored)
    np.savez(folder / layout.CHECKPOINT, **arrays | {"version": layout.VERSION + 1})
    with pytest.raises(ValueError, match="newer release"):
        play_tournament(plan, folder)


def test_a_run_goes_on_from_its_checkpoint(stopped_run, monkeypatch):
    tensors, saved = read_tensors(stopped_run / STATE, "checkpoint", STATE_VERSION)
    experiment = stored_experiment(stopped_run)
    loaded = Trainer(experiment, experiment.config.train, stopped_run).algorithm.state_dict()
    assert any(name.startswith("adam/") for name in tensors)
    np.testing.assert_equal(loaded, tensors)

    monkeypatch.setattr("chicago_lab.runs.run.report", lambda folder, **_: None)
    chicago_lab.run(stopped_run, resume=True)
    *earlier, last = read_training(stopped_run)["curve"]
    assert (earlier, earlier[-1]["step"], last["step"]) == (saved["curve"], 256, 512)


def test_a_newer_training_checkpoint_is_refused(stopped_run):
    write_tensors(stopped_run / STATE, {}, {"version": STATE_VERSION + 1})
    with pytest.raises(ValueError, match="upgrade chicago-lab"):
        chicago_lab.run(stopped_run, resume=True)


@pytest.mark.parametrize(
    ("sample", "phrases"),
    [
        ("sweep-v1", ["calls over all", "+35.0", "+21.8 to +46.9"]),
        ("sweep-v2", ["plain over greedy", "deal seeds 0, 1 and 2"]),
        ("sweep-v3", ["heuristic to heuristic(tricks=greedy)", "deal seeds 0, 1 and 2"]),
        ("study-v3", ["chicago_points", "5 to 15", "training seeds 0 and 1"]),
        ("tune-v1", ["Trial 2", "train.ppo.gae_lambda", "0.507", "22.5%"]),
    ],
)
def test_the_results_of_many_runs_are_printed_and_reported(tmp_path, capsys, sample, phrases):
    folder = copy_of(sample, tmp_path)
    print_run(read_results(folder))
    page = chicago_lab.report(folder).read_text(encoding="utf-8")
    for text in (capsys.readouterr().out, page.replace("<wbr>", "")):
        assert [phrase for phrase in phrases if phrase not in text] == []

    amend(folder / layout.RESULTS, version=layout.SWEEP_VERSION + 1)
    with pytest.raises(ValueError, match="upgrade chicago-lab"):
        chicago_lab.report(folder)


@pytest.mark.parametrize("sample", ["tournament-v1", "untrained-sweep-v1", "sweep-v2", "sweep-v3"])
def test_stored_results_reproduce_whatever_keys_have_been_added(sample, no_reports, tmp_path):
    folder = copy_of(sample, tmp_path)
    assert chicago_lab.reproduce(folder)["verdict"] == "identical"
    results = read_results(folder)
    results["standings"][0]["wins"] += 1
    amend(folder / layout.RESULTS, **results)
    assert chicago_lab.reproduce(folder)["verdict"] == "agrees"


def test_a_sweep_keeps_its_released_keys():
    then, now = (read_results(SAMPLES / name) for name in ("untrained-sweep-v1", "sweep-v3"))
    assert then.keys() <= now.keys()
    for part in ("standings", "differences"):
        assert then[part][0].keys() <= now[part][0].keys()
    (before,), (after,) = then["differences"], now["differences"]
    assert after["ci95_seeds"] == pytest.approx(np.clip(before["ci95_seeds"], -1, 1))


@pytest.mark.slow
def test_points_that_the_first_release_left_out_are_shown_and_not_compared(tmp_path, capsys):
    folder = copy_of("forfeited-tournament-v1", tmp_path)
    print_run(read_results(folder))
    assert " other " in capsys.readouterr().out
    with contextlib.chdir(folder):
        outcome = chicago_lab.reproduce(".")
    assert outcome["verdict"] == "identical"
    assert "a forfeited game's last round" in outcome["changed"][-1]


def test_a_report_plots_the_curve_of_a_training_file_of_version_2(tmp_path):
    folder = copy_of("policy-iteration-run-v3", tmp_path)
    shutil.copy(SAMPLES / "training-v2.json", folder / "training.json")
    chicago_lab.report(folder, games=0)
    assert "300032,policy_iteration,0.6," in (folder / "plots" / "learning-curve.csv").read_text(
        "utf-8"
    )

import json
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import chicago_agents
import chicago_lab
from chicago_agents.algorithms.ppo.algorithm import Ppo
from chicago_agents.algorithms.ppo.learner import Learner
from chicago_agents.models.model import load_model
from chicago_agents.registry.resolve import resolve
from chicago_lab.configs.reader import as_yaml
from chicago_lab.storage.training import read_training
from support.command import CHICAGO, chicago
from support.runs import TINY, outputs, stop_after, tiny, wins, write_bot

SAMPLE = Path(__file__).parents[2] / "samples" / "run-v1"
pytestmark = pytest.mark.usefixtures("no_reports")


def test_the_command_leaves_a_full_folder_that_is_an_agent(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    settings = "train.steps=4e5", "train.checkpoints=2", "train.selection.games=100"
    arguments = [word for setting in settings for word in ("--set", setting)]
    status, out, err = chicago(
        capfd,
        "run",
        "quickstart",
        *arguments,
        "--set",
        "tournament.games=300",
        "--json",
    )
    folder = Path("runs/quickstart")
    assert status == 0
    assert json.loads(out) == json.loads((folder / "results.json").read_text())
    assert "decisions: wins" in err
    assert {row["agent"] for row in json.loads(out)["standings"]} == {"trained", "basic", "random"}
    assert "numba==" in (folder / "requirements.txt").read_text()
    assert "gae_lambda" in (folder / "config.yaml").read_text()
    logs = EventAccumulator(str(folder / "tensorboard")).Reload()
    assert len(logs.Scalars("selection/win_rate")) == 3
    fresh = chicago_lab.tournament([folder, "basic"], games=1000, seed=99)["standings"][0]
    assert fresh["agent"] == str(folder)


@pytest.mark.slow
def test_a_call_policy_learns_to_beat_basics_calls_and_never_calling(tmp_path):
    overrides = {"train.steps": 3e5, "train.checkpoints": 1, "train.selection.games": 2}
    results = chicago_lab.run("call", tmp_path, overrides=overrides | {"tournament.games": 4000})
    best, second, _ = results["standings"]
    assert (best["agent"], best["ci95"][0] > second["ci95"][1]) == ("trained", True)


@pytest.mark.slow
def test_imitation_learns_the_teachers_moves(tmp_path):
    config = {"train": {"steps": 0, "checkpoints": 1, "selection": {"games": 2}}}
    imitate = {"agent": "basic", "steps": 100_000, "minibatch": 256}
    results = chicago_lab.run(config, tmp_path, overrides={"train.imitate": imitate})
    logs = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert logs.Scalars("imitation/agreement")[-1].value > 0.9
    assert wins(results) > 0.45


@pytest.mark.parametrize(
    "train",
    [
        {"reward": "win", "network": "mlp"},
        {"reward": "lead", "decisions": ["discard", "call"], "partner": "random"},
        {
            "reward": "points",
            "episode": "game",
            "ppo": {"games": 5, "rollout": 13, "minibatch": 32},
        },
    ],
)
def test_a_seed_decides_the_run(tmp_path, train):
    config = tiny(**train | {"steps": 100, "checkpoints": 2})
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        chicago_lab.run(config | {"seed": seed, "players": [2, 4]}, tmp_path / name)
    assert outputs(tmp_path / "a") == outputs(tmp_path / "b")
    assert outputs(tmp_path / "a")[0] != outputs(tmp_path / "c")[0]
    assert load_model(tmp_path / "a").players == (2, 4)


def test_the_best_checkpoint_is_kept(tmp_path):
    chicago_lab.run(TINY, tmp_path)
    record = read_training(tmp_path)
    assert [point["step"] for point in record["curve"]] == [0, 256, 512, 768, 1024]
    rates = {point["step"]: point["win_rate"] for point in record["curve"][1:]}
    assert rates[record["best_step"]] == max(rates.values())
    best = tmp_path / "checkpoints" / f"step-{record['best_step']}.safetensors"
    assert resolve(best).fingerprint() == resolve(tmp_path).fingerprint()


def test_self_play_meets_the_newest_weights(tmp_path, monkeypatch):
    update, matches = Learner.update, []

    def watched(self, *schedules):
        rival = self.env.groups[0][0].arena.parts[-1].model.tensors["head.weight"]
        matches.append(np.array_equal(rival, self.policy.network.tensors()["head.weight"]))
        update(self, *schedules)

    monkeypatch.setattr(Learner, "update", watched)
    chicago_lab.run(tiny(opponents="self", checkpoints=1), tmp_path)
    assert matches == [True] * 4


@pytest.mark.parametrize("updates", [1, 7])
def test_a_stopped_run_resumes_to_the_same_bits(tmp_path, monkeypatch, capfd, updates):
    bot, path = write_bot(tmp_path), tmp_path / "x.yaml"
    imitate = {"agent": bot, "steps": 1024}
    path.write_text(as_yaml(tiny(opponents=["self", "snapshots", bot], imitate=imitate)))
    chicago_lab.run(path, tmp_path / "whole")

    stop_after(monkeypatch, Ppo, updates)
    status, _, err = chicago(capfd, "run", path, "--out", tmp_path / "cut")
    assert (status, "--resume" in err) == (130, True)
    with pytest.raises(ValueError, match="--resume"):
        chicago_lab.run(path, tmp_path / "cut")
    with pytest.raises(ValueError, match="another value of seed"):
        chicago_lab.run(path, tmp_path / "cut", resume=True, overrides={"seed": 9})
    (tmp_path / "cut").rename(tmp_path / "moved")
    chicago_lab.run(tmp_path / "moved", resume=True)
    assert outputs(tmp_path / "moved") == outputs(tmp_path / "whole")


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_bits(tmp_path):
    path = tmp_path / "x.yaml"
    path.write_text(as_yaml(tiny(steps=4096, checkpoints=8, opponents=["self", "snapshots"])))
    command = [*CHICAGO, "run", path, "--out", tmp_path / "cut"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "cut/checkpoints/step-1024.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    chicago_lab.run(path, tmp_path / "cut", resume=True)
    chicago_lab.run(path, tmp_path / "whole")
    assert outputs(tmp_path / "cut") == outputs(tmp_path / "whole")


def test_resuming_refuses_a_changed_plug_in_and_a_damaged_checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = tiny(opponents=write_bot(tmp_path))
    stop_after(monkeypatch, Ppo, 2)
    with pytest.raises(KeyboardInterrupt):
        chicago_lab.run(config, "out")
    Path("bots/bot_helper.py").write_text("pick = lambda xs, n: xs[0]\n")
    with pytest.raises(ValueError, match="has changed"):
        chicago_lab.run(config, "out", resume=True)
    Path("out/checkpoints/state.safetensors").write_bytes(b"half")
    with pytest.raises(ValueError, match=r"state\.safetensors is damaged"):
        chicago_lab.run("out", resume=True)


@pytest.mark.slow
def test_a_copied_folder_reproduces_without_the_original_files(tmp_path, capfd):
    home = tmp_path / "home"
    bot = write_bot(home)
    chicago_lab.run(TINY, home / "first")
    config = tiny(start="first", network=None, decisions="trick", partner=bot, opponents="first")
    (home / "x.yaml").write_text(as_yaml(config | {"tournament": {"agents": [bot], "games": 8}}))
    chicago_lab.run(home / "x.yaml", home / "out")
    start = load_model(home / "out/checkpoints/step-0.safetensors").tensors
    assert np.array_equal(start["head.weight"], load_model(home / "first").tensors["head.weight"])

    copy = shutil.copytree(home / "out", tmp_path / "a colleague's (copy)")
    shutil.rmtree(home)
    assert (copy / "inputs/bots/bot_helper.py").exists()
    status, out, _ = chicago(capfd, "reproduce", copy)
    assert (status, out) == (0, "Identical: the weights and the results match bit for bit.\n")
    assert resolve(copy).parts()[0].batched is False


@pytest.mark.slow
def test_reproduce_tells_agreement_from_difference(tmp_path, capfd):
    results = chicago_lab.run(TINY, tmp_path)
    run = json.loads((tmp_path / "run.json").read_text())
    run["packages"]["numpy"] = "1.0"
    (tmp_path / "run.json").write_text(json.dumps(run))
    for shift, expected in ((0.01, 3), (0.9, 1)):
        results["standings"][-1]["win_rate"] += shift
        (tmp_path / "results.json").write_text(json.dumps(results))
        status, out, _ = chicago(capfd, "reproduce", tmp_path)
        assert status == expected
        assert f"numpy was 1.0 and is now {np.__version__}" in out
    (tmp_path / "results.json").unlink()
    status, _, err = chicago(capfd, "reproduce", tmp_path)
    assert (status, "unfinished" in err) == (2, True)


def test_reproduce_compares_the_weights(tmp_path):
    chicago_lab.run(TINY, tmp_path)
    shutil.copy(tmp_path / "checkpoints/step-0.safetensors", tmp_path / "model.safetensors")
    outcome = chicago_lab.reproduce(tmp_path)
    assert (outcome["verdict"], outcome["same_results"]) == ("agrees", True)
    assert "differ by up to" in outcome["weight_differences"][0]


def test_the_stored_sample_reproduces_and_a_newer_one_is_refused(tmp_path):
    assert chicago_lab.reproduce(SAMPLE)["verdict"] != "differs"
    (tmp_path / "run.json").write_text('{"version": 99}')
    with pytest.raises(ValueError, match="upgrade"):
        chicago_lab.reproduce(tmp_path)


def test_a_local_module_travels_with_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my_bots").mkdir()
    Path("my_bots/first.py").write_text("class Bot:\n  act = lambda _, view: min(view.moves)\n")
    config = {"tournament": {"agents": ["my_bots.first:Bot", "basic"], "games": 2}}
    chicago_lab.run(config, "out")
    assert Path("out/modules/my_bots/first.py").exists()


def test_a_tournament_config_gives_the_tournaments_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        results = chicago_lab.run("dice", overrides={"tournament.games": 500})
    settings = {"game": "dice", "games": 500, "duplicate": False}
    assert results == chicago_lab.tournament(["random", "basic"], **settings)
    assert sorted(path.name for path in Path("runs").iterdir()) == ["dice", "dice-2"]


@pytest.mark.slow
def test_exploit_finds_a_leak_in_an_agent_object(tmp_path):
    class Keeper:
        def act_batch(self, step):
            return step.action_mask.argmax(axis=1)

    overrides = {"train.ppo.games": 16, "train.checkpoints": 1}
    results = chicago_lab.exploit(
        Keeper(), tmp_path, method="train", steps=256, games=100, overrides=overrides
    )
    assert results["best_response"]["win_rate"] >= wins(results) > 0.8
    assert chicago_agents.make(tmp_path).model.shape == chicago_agents.make("ppo").model.shape
    with pytest.raises(ValueError, match="was a Python object"):
        chicago_lab.reproduce(tmp_path)


@pytest.mark.slow
def test_exploit_starts_from_the_best_known_model_and_never_reports_less_than_a_known_reply(
    tmp_path,
):
    ruinous = {"train.policy_iteration": {"learning_rate": 1, "batch": 32}, "train.checkpoints": 1}
    settings = {"steps": 640, "games": 200, "overrides": ruinous | {"train.selection.keep": "last"}}
    for agent, least in (("champion", 0.5), ("basic", 0.7)):
        results = chicago_lab.exploit(agent, tmp_path / agent, method="train", **settings)
        best, rates = (
            results["best_response"],
            {r["agent"]: r["win_rate"] for r in results["standings"]},
        )
        assert rates["best_response"] == best["win_rate"] >= least > rates["trained"]
        assert chicago_agents.make(tmp_path / agent).model.shape.kind == "values"
        assert len(results["known_replies"]) == 9

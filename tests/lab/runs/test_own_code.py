"""Users' own networks and algorithms."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import chicago_agents
import chicago_lab
from chicago_agents.algorithms.custom import CustomLearner
from chicago_agents.algorithms.ppo.algorithm import Ppo
from chicago_agents.models.model import load_model
from chicago_lab.configs.reader import as_yaml
from support.command import chicago
from support.own_code import ALGORITHM, NETWORK, with_algorithm, with_network
from support.positions import first_view
from support.runs import TINY, outputs, stop_after, wins

pytestmark = pytest.mark.usefixtures("no_reports")
ROOT = Path(__file__).parents[3]

POOL = ["self", "snapshots", "basic"]


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.py").write_text(NETWORK)
    Path("learner.py").write_text(ALGORITHM)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "kind", "tensor", "shape"),
    [
        (with_network, Ppo, "value.weight", (1, 5)),
        (with_algorithm, CustomLearner, "taste", (2, 39)),
    ],
)
def test_it_resumes_moves_reproduces_and_plays(monkeypatch, config, kind, tensor, shape):
    config = config(opponents=POOL, decisions=["discard", "trick"], partner="heuristic")
    results = chicago_lab.run(config, "whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, kind, 3)
        chicago_lab.run(config, "cut")
    Path("net.py").unlink(), Path("learner.py").unlink()
    folder = Path(shutil.move("cut", "moved"))
    chicago_lab.run(folder, resume=True)
    assert outputs(folder) == outputs(Path("whole"))
    assert load_model(folder).tensors[tensor].shape == shape
    assert chicago_lab.reproduce(folder)["verdict"] == "identical"

    again = chicago_lab.tournament(
        [folder, "basic"], games=40, seed=3, rules=TINY["rules"], workers=2
    )
    assert [row["wins"] for row in again["standings"]] == [
        row["wins"] for row in results["standings"]
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "key", "tensor"),
    [
        (with_network, "train.network.width", "body.0.bias"),
        (with_algorithm, "train.algorithm.width", "taste"),
    ],
)
def test_its_settings_can_be_swept_and_a_run_can_go_on_from_it(config, key, tensor):
    chicago_lab.run(config(checkpoints=1) | {"grid": {key: [3, 4]}}, "out")
    runs = sorted(Path("out").glob("*/seed-3"))
    assert [len(load_model(run).tensors[tensor]) for run in runs] == [3, 4]
    chicago_lab.run(config(start=runs[0], checkpoints=1), "next", overrides={key: 3})
    first = load_model(Path("next/checkpoints/step-0.safetensors"))
    np.testing.assert_equal(first.tensors, load_model(runs[0]).tensors)


@pytest.mark.filterwarnings("ignore:.*was trained under")
def test_a_model_file_runs_no_code_unless_it_is_named_and_figures_are_logged():
    chicago_lab.run(with_algorithm(), "out")
    logged = EventAccumulator("out/tensorboard").Reload().Scalars("done")
    assert [(event.step, event.value) for event in logged] == [
        (n, n) for n in range(256, 1025, 256)
    ]
    with pytest.raises(ValueError, match=r"never runs code.*\(code=...\)"):
        chicago_agents.make("out/model.safetensors")
    named = chicago_agents.make("out/model.safetensors", code="learner.py:Mine")
    assert named.act(first_view()) == chicago_agents.make("out").act(first_view())


def test_an_edited_copy_is_not_resumed_unasked(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, CustomLearner, 2)
        chicago_lab.run(with_algorithm(), "out")
    Path("out/inputs/learner.py").write_text(ALGORITHM.replace("// 8", "// 4"))
    with pytest.raises(ValueError, match=r"learner.py:Mine.* has changed.*--accept-changes"):
        chicago_lab.run("out", resume=True)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("learner", "def learn", "def train", "Mine needs a method learn(self, steps, seed)"),
        ("learner", "def state_dict", "def save", "Mine needs a method state_dict(self)"),
        (
            "learner",
            "task, seed, width=1",
            "*, width=1",
            "Mine.__init__ must start with (self, task, seed",
        ),
        ("learner", "width=1", "size=1", "Mine has no setting 'width'"),
        ("learner", "task, np.random", "tsk, np.random", "Mine.__init__ raised NameError"),
        ("learner", "steps, seed):", "steps):", "Mine.learn must take (self, steps, seed)"),
        (
            "learner",
            "-np.inf).argmax(1)",
            "-np.inf)",
            "Mine returned float64 values of shape (16, 39) from act_batch",
        ),
        ("learner", "-np.inf", "np.inf", "Mine made an illegal action 32"),
        (
            "learner",
            '{"taste": self.taste,',
            '{"taste": {},',
            "Mine.state_dict must give {name: array or tensor} of plain numbers,"
            " but has 'taste': dict",
        ),
        (
            "learner",
            "self.taste, self.done = state",
            "_, self.done = state",
            "Mine.load_state_dict does not bring back 'taste'",
        ),
        (
            "net",
            "observations, actions, width",
            "*, width",
            "Mine.__init__ must start with (self, observations, actions",
        ),
        ("net", "def forward", "def other", "Mine.forward raised NotImplementedError"),
        (
            "net",
            ", self.value(hidden)",
            "",
            "Mine.forward must give (logits, value) of the shapes (16, 39) and (16,)",
        ),
        ("net", "width, actions", "width, 5", "not (16, 5) and (16, 1)"),
        (
            "net",
            "logits(hidden),",
            "logits(hidden).detach(),",
            "Mine.forward gives logits that no gradient",
        ),
        ("net", "logits(hidden),", "logits(hidden) / 0,", "its logits as finite float32"),
    ],
)
def test_a_broken_contract_is_named_before_any_training(capfd, file, old, new, message):
    path = Path(f"{file}.py")
    path.write_text(path.read_text().replace(old, new))
    Path("x.yaml").write_text(as_yaml(with_network() if file == "net" else with_algorithm()))
    status, _, err = chicago(capfd, "run", "x.yaml", "--out", "out")
    assert (status, Path("out").exists()) == (2, False)
    assert message in err
    assert ("Traceback" in err) == (" raised " in message)


def test_figures_that_are_no_numbers_are_refused():
    Path("learner.py").write_text(ALGORITHM.replace('return {"done": self.done}', "return 0.5"))
    with pytest.raises(chicago_lab.PluginError, match=r"Mine.learn must give nothing or"):
        chicago_lab.run(with_algorithm(), "out")


@pytest.mark.slow
def test_an_own_network_learns():
    train = {
        "network": "net.py:Mine(width=64)",
        "steps": 2e5,
        "checkpoints": 1,
        "selection": {"games": 2},
    }
    assert wins(chicago_lab.run({"train": train, "tournament": {"games": 400}}, "out")) > 0.15


@pytest.mark.slow
def test_the_mirror_descent_example_is_short_and_learns():
    assert len((ROOT / "examples/mirror_descent.py").read_bytes().splitlines()) < 150
    overrides = {"train.steps": 3e5, "train.checkpoints": 2, "train.selection.games": 2}
    overrides |= {"tournament.agents": "basic", "tournament.games": 400}
    assert (
        wins(chicago_lab.run(ROOT / "examples/mirror_descent.yaml", "out", overrides=overrides))
        > 0.3
    )


@pytest.mark.slow
def test_the_recurrent_example_is_short_and_learns():
    assert len((ROOT / "examples/recurrent.py").read_bytes().splitlines()) < 120
    overrides = {"train.steps": 2e5, "train.checkpoints": 2, "train.selection.games": 2}
    overrides |= {"tournament.games": 400}
    assert wins(chicago_lab.run(ROOT / "examples/recurrent.yaml", "out", overrides=overrides)) > 0.2

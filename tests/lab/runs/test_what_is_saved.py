"""What a run saves is what it trained, and weights that are not finite stop it."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

import chicago_lab
from chicago_agents.algorithms.policy_iteration.algorithm import PolicyIteration
from chicago_agents.algorithms.ppo.algorithm import Ppo
from chicago_agents.models.model import load_model
from chicago_lab import PluginError
from support.own_code import ALGORITHM, NETWORK, with_algorithm, with_network
from support.runs import outputs, tiny, tiny_iteration

pytestmark = pytest.mark.usefixtures("no_reports")

BUFFER = 'self.register_buffer("count", torch.tensor(3))'
PROJECTED = ("self.body(observation)", "self.body(observation) @ self.projection")
FIRST_TASTE, TASTED = "np.random.rand(width, 39)", "action_mask, self.taste[0],"
CONSTRUCTED, LEARNED = "task.single_seat(1, seed).reset()", "self.done += steps"


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])


def edited(source, *edits, **train):
    """Write the network or the algorithm with these replacements, and give a config for it."""
    file, config = ("net.py", with_network) if source is NETWORK else ("learner.py", with_algorithm)
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    Path(file).write_text(source)
    return config(**train)


def then(line, more):
    return line, f"{line}; {more}"


@pytest.mark.parametrize(
    ("source", "edits", "message"),
    [
        (
            NETWORK,
            [(BUFFER, "self.projection = torch.randn(width, width)"), PROJECTED],
            r"Mine, saved and loaded again, answers differently .* in self\.projection\. ",
        ),
        (
            NETWORK,
            [(BUFFER, "self.register_buffer('projection', torch.rand(5, 5), False)"), PROJECTED],
            r"other values in self\.projection\. ",
        ),
        (
            NETWORK,  # it shows only once the network has been trained
            [
                (BUFFER, "self.steps = 0"),
                ("self.body(observation)", "self.body(observation) / (1 + self.steps)"),
                ("        return", "        self.steps += self.training\n        return"),
            ],
            r"other values in self\.steps\. ",
        ),
        (
            NETWORK,
            [("self.value(hidden)", "self.value(hidden).squeeze()")],
            r"for 1 observations, not \(1, 39\) and \(\)",
        ),
        (
            NETWORK,  # only a backward pass meets this
            [("self.value(hidden)", "self.value(hidden).exp().mul_(2)")],
            r"Mine.*inplace operation",
        ),
        (NETWORK, [("torch.tensor(3)", "torch.tensor(torch.nan)")], "'count' with NaN"),
        (
            ALGORITHM,
            [
                then(CONSTRUCTED, "self.bias = np.random.default_rng().random(39)"),
                (TASTED, "action_mask, self.taste[0] + 9 * self.bias,"),
            ],
            r"answers differently .* in self\.bias\. ",
        ),
        (ALGORITHM, [(FIRST_TASTE, "np.full((width, 39), np.nan)")], "'taste' with NaN"),
        (ALGORITHM, [(FIRST_TASTE, f"{FIRST_TASTE}.astype('>f8')")], "'taste' in big-endian"),
        (ALGORITHM, [('"done"', '"__metadata__"')], "'__metadata__', a name that model files"),
        (
            ALGORITHM,
            [("-np.inf).argmax(1)", "-np.inf).argmax(1).squeeze()")],
            "must give 1 whole numbers",
        ),
    ],
)
def test_what_would_not_survive_the_run_is_named_before_there_is_a_folder(source, edits, message):
    with pytest.raises(PluginError, match=message):
        chicago_lab.run(edited(source, *edits), "out")
    assert not Path("out").exists()


def kept_steps():
    steps = [int(path.stem[5:]) for path in Path("out/checkpoints").glob("step-*")]
    assert all(np.isfinite(tensor).all() for tensor in load_model(Path("out")).tensors.values())
    return sorted(steps)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("self.taste[0, 3] = np.nan", "'taste' with NaN"),
        ("self.taste[0, 3] = np.inf", "'taste' with an infinity"),
        ("self.taste = self.taste.astype('>f8')", "'taste' in big-endian"),
        ("self.bias = 99 * np.random.rand(39)", r"other values in self\.bias"),
    ],
)
def test_what_goes_wrong_in_learning_stops_the_run_at_its_next_checkpoint(change, message):
    config = edited(
        ALGORITHM,
        then(CONSTRUCTED, "self.bias = 0"),
        (TASTED, "action_mask, self.taste[0] + self.bias,"),
        (LEARNED, f"{LEARNED}\n        if self.done > 256: {change}"),
    )
    with pytest.raises(PluginError, match=message):
        chicago_lab.run(config, "out")
    assert kept_steps() == [0, 256]


def spoil_ppos_weights(ppo):
    next(ppo._learner.policy.parameters()).data[0] = np.inf


def spoil_adam(ppo):
    next(iter(ppo._learner.policy.optimizer.state.values()))["exp_avg_sq"][0] = np.inf


def spoil_unaveraged_weights(iteration):
    iteration._optimiser.weights.flat[0] = np.nan


@pytest.mark.parametrize(
    ("config", "kind", "spoil"),
    [
        (tiny, Ppo, spoil_ppos_weights),
        (tiny, Ppo, spoil_adam),
        (tiny_iteration, PolicyIteration, spoil_unaveraged_weights),
    ],
)
def test_the_labs_learners_stop_too_and_go_on_from_the_last_good_checkpoint(
    monkeypatch, config, kind, spoil
):
    learn = kind.learn

    def diverging(algorithm, stretch, seed):
        yield from learn(algorithm, stretch, seed)
        if stretch.updates.start:
            spoil(algorithm)

    with monkeypatch.context() as patch, pytest.raises(ValueError, match="training diverged"):
        patch.setattr(kind, "learn", diverging)
        chicago_lab.run(config(checkpoints=2), "out")
    assert kept_steps() == [0, 512]
    chicago_lab.run("out", resume=True)
    chicago_lab.run(config(checkpoints=2), "whole")
    assert outputs(Path("out")) == outputs(Path("whole"))


SAMPLING_AND_MASKED = [
    then(CONSTRUCTED, "self.rng = np.random.default_rng(seed)"),
    (TASTED, "action_mask, self.taste[0] + self.rng.random(step.action_mask.shape),"),
    ("np.random.rand(8, 39)", "self.rng.random((8, 39))"),
    ('{"taste":', '{"mask": np.array([0, -np.inf]), "taste":'),
]
NORMALISING = [
    (BUFFER, 'self.register_buffer("mean", torch.zeros(observations))'),
    ("hidden = self", "self.mean.lerp_(observation.mean(0), 0.1); hidden = self"),
    ("self.body(observation)", "self.body(observation - self.mean)"),
]


@pytest.mark.parametrize(
    ("source", "edits"), [(ALGORITHM, SAMPLING_AND_MASKED), (NETWORK, NORMALISING)]
)
def test_sound_code_passes_and_trains_to_the_same_bits_as_without_the_checks(
    monkeypatch, source, edits
):
    config = edited(source, *edits, opponents=["self"], checkpoints=2)
    chicago_lab.run(config, "checked")
    monkeypatch.setattr("chicago_lab.runs.trainer.check_saving", lambda *_: None)
    monkeypatch.setattr("chicago_lab.runs.folder.try_learners", lambda _: None)
    chicago_lab.run(config, "unchecked")
    assert outputs(Path("checked")) == outputs(Path("unchecked"))


def test_a_start_that_rests_on_its_own_runs_seed_is_refused_under_another():
    config = edited(
        ALGORITHM,
        then(CONSTRUCTED, "self.bias = 99 * np.random.rand(39)"),
        (TASTED, "action_mask, self.taste[0] + self.bias,"),
        checkpoints=1,
    )
    chicago_lab.run(config, "first")
    with pytest.raises(PluginError, match=r"other values in self\.bias"):
        chicago_lab.run(config, "next", overrides={"train.start": "first", "seed": 4})


@pytest.mark.parametrize("source", [NETWORK, ALGORITHM], ids=["network", "algorithm"])
def test_a_class_trains_if_it_has_a_file_and_is_sent_to_one_if_it_is_a_notebooks(
    monkeypatch, source
):
    config = with_network if source is NETWORK else with_algorithm
    notebook = type(sys)("__main__")
    exec(source, vars(notebook))
    monkeypatch.setitem(sys.modules, "__main__", notebook)
    for given in (notebook.Mine, "__main__:Mine"):
        with pytest.raises(ValueError, match=r"Mine is defined in a notebook.* put it in a file"):
            chicago_lab.run(config(given), "out")
    assert not Path("out").exists()

    module = f"my_{config.__name__}"
    Path(f"{module}.py").write_text(source)
    importlib.invalidate_caches()
    chicago_lab.run(config(importlib.import_module(module).Mine, checkpoints=1), "out")
    Path(f"{module}.py").unlink()
    assert chicago_lab.reproduce("out")["verdict"] == "identical"


def test_a_partner_with_a_memory_gets_no_exact_exploitability():
    class Partner:
        moves = 0

        def act(self, view):
            self.moves += 1
            return list(view.moves)[self.moves % len(view.moves)]

    config = tiny(steps=256, checkpoints=1, decisions="discard", partner=Partner)
    with pytest.warns(UserWarning, match="exploitability is not measured"):
        chicago_lab.run(config | {"rules": "tiny"}, "out")
    assert "exploitability" not in Path("out/training.json").read_text()

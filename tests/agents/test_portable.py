"""A model outside the lab gives the probabilities that it gives inside."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from chicago_agents import make, to_torch
from support.command import chicago
from support.models import random_model
from support.positions import every_phase, played_views

SAMPLES = Path(__file__).parents[1] / "samples"

pytestmark = pytest.mark.filterwarnings("ignore:.*was trained")


def in_torch(agent, views):
    inputs = {name: torch.as_tensor(array) for name, array in agent.inputs(views).items()}
    return to_torch(agent)(**inputs).detach().numpy()


@pytest.mark.parametrize(
    "name",
    [
        "champion",
        "champion(temperature=0.5)",
        "champion(version=1, temperature=2)",
        "ppo",
        "ppo(proofs=true)",
        SAMPLES / "run-v1",
    ],
)
def test_the_torch_module_gives_the_agents_probabilities_in_every_phase(name):
    agent, views = make(name), every_phase()
    np.testing.assert_allclose(in_torch(agent, views), agent.action_probabilities(views), atol=1e-4)


def test_a_network_has_no_probabilities_for_a_custom_that_it_never_met():
    agent, views = make("ppo(temperature=1)"), played_views(50)
    np.testing.assert_allclose(in_torch(agent, views), agent.action_probabilities(views), atol=1e-4)
    with pytest.raises(ValueError, match="never met the open card"):
        agent.inputs(every_phase())


def test_a_model_with_a_partner_leaves_the_lab_with_its_own_decisions(tmp_path):
    random_model(decisions=("trick",)).save(tmp_path / "m.safetensors")
    agent = make(tmp_path / "m.safetensors", temperature=1)
    views = [view for view in played_views(60) if view.phase == "trick"]
    np.testing.assert_allclose(in_torch(agent, views), agent.action_probabilities(views), atol=1e-4)


def test_the_module_can_be_trained_without_touching_the_agent():
    agent, views = make("champion(temperature=1)"), played_views(20)
    before, module = agent.action_probabilities(views), to_torch(agent)
    inputs = {name: torch.as_tensor(array) for name, array in agent.inputs(views).items()}
    module(**inputs)[:, 0].sum().backward()
    torch.optim.SGD(module.parameters(), 0.01).step()
    assert module(**inputs)[:, 0].sum() < before[:, 0].sum()
    np.testing.assert_allclose(in_torch(agent, views), before, atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["heuristic", "--out", "m.onnx"], "heuristic is not a network"),
        ([SAMPLES / "solve-v1", "--out", "m.onnx"], "is not a network"),
        (["champion(samples=8)", "--out", "m.onnx"], "leave out samples"),
        (["ppo", "--out", "m.pt"], "ends in .onnx"),
        (["ppo", "--out", "mine.onnx"], "add --overwrite"),
    ],
)
def test_what_cannot_be_written_is_refused(arguments, message, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.onnx").write_text("mine")
    outcome = chicago(capfd, "onnx", *arguments)
    assert outcome.code == 2 and message in outcome.err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("mine.onnx", "mine")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "needs_the_lab"), [("champion(temperature=0.5)", True), ("ppo", False)]
)
def test_onnxruntime_gives_the_agents_probabilities(name, needs_the_lab, capfd, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    assert chicago(capfd, "onnx", name, "--out", tmp_path / "m.onnx").code == 0
    session, agent = onnxruntime.InferenceSession(tmp_path / "m.onnx"), make(name)
    for views in (every_phase(), played_views(1, 4)):
        found = session.run(None, agent.inputs(views))[0]
        np.testing.assert_allclose(found, agent.action_probabilities(views), atol=1e-4)
    told = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    assert (told["origin"]["agent"], told["rules"]["target"]) == (name, 52)
    assert list(told["inputs"]) == [one.name for one in session.get_inputs()]
    assert told["needs_the_lab"] == needs_the_lab
    assert str(Path(torch.__file__).parent).encode() not in (tmp_path / "m.onnx").read_bytes()
    if not needs_the_lab:
        (view,) = views
        plain = {"observation": view.observation[None], "action_mask": view.action_mask[None]}
        assert session.run(None, plain)[0].argmax() == view.moves[agent.act(view)]

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import chicago_agents
import chicago_lab
from chicago_agents.models.model import load_model, write_tensors
from chicago_agents.models.policy_agent import PolicyAgent
from chicago_agents.networks.shapes import PolicyShape
from chicago_agents.registry.resolve import resolve
from chicago_env import Rules
from support.models import random_model
from support.positions import first_view, played_views
from support.runs import write_bot

SAMPLE = Path(__file__).parents[2] / "samples" / "run-v1"


@pytest.mark.parametrize("setting", ["playout", "discards"])
def test_a_search_changes_with_the_model_that_it_uses(tmp_path, setting):
    path, prints, model = tmp_path / "m.safetensors", set(), random_model()
    for bias in (0, 0, 1):
        model.tensors["head.bias"][0] = bias
        model.save(path)
        prints.add(resolve("search", **{setting: str(path)}).fingerprint())
    assert len(prints) == 2


def test_temperature_samples_the_softmax():
    shape, view = PolicyShape(()), first_view()
    bias = np.full(39, -50, np.float32)
    bias[:2] = 0, 2 * np.log(3)
    tensors = {"head.weight": np.zeros((241, 39), np.float32), "head.bias": bias}
    player = PolicyAgent(random_model(shape, tensors=tensors), temperature=2).new_player(0)
    assert sum(player.act(view) == "keep" for _ in range(2000)) == pytest.approx(500, abs=60)


def test_results_do_not_depend_on_the_batch_or_on_the_file(tmp_path):
    random_model().save(tmp_path / "m.safetensors")
    agent = resolve(tmp_path / "m.safetensors", temperature=0.5)
    twin = pickle.loads(pickle.dumps(agent))
    (tmp_path / "m.safetensors").unlink()
    results = [
        chicago_lab.tournament([one, "random"], games=20, batch_size=size)
        for one, size in ((agent, 3), (twin, 20))
    ]
    assert results[0] == results[1]
    assert twin.fingerprint() == agent.fingerprint() != resolve("ppo").fingerprint()


def test_a_model_of_some_decisions_plays_with_its_partner(tmp_path):
    path = tmp_path / "m.safetensors"
    random_model(decisions=("call",), partner="heuristic(boldness=2)").save(path)
    assert [part.name for part in resolve(path).parts()][::2] == ["heuristic(boldness=2)"] * 2
    view = first_view()
    assert chicago_agents.make(path).act(view) == chicago_agents.make("heuristic").act(view)
    assert resolve(path, partner="random").parts()[0].name == "random"


def test_only_a_run_folder_runs_its_partners_code(tmp_path):
    random_model(decisions=("call",), partner=write_bot(tmp_path)).save(
        tmp_path / "model.safetensors"
    )
    with pytest.raises(ValueError, match="a model file never runs code"):
        resolve(tmp_path / "model.safetensors")
    assert chicago_agents.make(tmp_path, seed=0).act(first_view()) in first_view().moves


def test_a_model_that_is_its_own_partner_is_refused(tmp_path):
    random_model(decisions=("call",), partner="m.safetensors").save(tmp_path / "m.safetensors")
    with pytest.raises(ValueError, match=r"^.{0,400}partners of partners"):
        resolve(tmp_path / "m.safetensors")


def test_use_outside_its_game_is_warned_of():
    player = PolicyAgent(random_model())
    with pytest.warns(UserWarning, match="for 2 players, and is now at a table of 4"):
        player.act(first_view(players=4))
    with pytest.warns(UserWarning, match="target=52, and now plays under target=30.*same rules"):
        player.act(first_view(rules=Rules(target=30)))


@pytest.mark.filterwarnings("error")
def test_only_an_unfinished_run_is_warned_of():
    stopped = SAMPLE.with_name("stopped-run-v1")
    with pytest.warns(UserWarning, match="is unfinished.*--resume"):
        resolve(stopped)
    for path in (SAMPLE, stopped / "model.safetensors"):
        resolve(path)


def rewritten(path, tensors=None, **changes):
    model = random_model()
    write_tensors(
        path, tensors or model.tensors, model.describe() | {"graph": model.graph.stored()} | changes
    )


def edited(path, old, new):
    random_model().save(path)
    path.write_bytes(path.read_bytes().replace(old, new))


def flipped(path):
    random_model().save(path)
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "there is no model file"),
        (Path.mkdir, "has no model.safetensors"),
        (Path.touch, "is damaged"),
        (lambda path: path.write_text("train:\n  steps: 100\n"), r"not a model file \(\S+\)$"),
        (
            lambda path: path.write_bytes((SAMPLE / "model.safetensors").read_bytes()[:-9]),
            "damaged",
        ),
        (lambda path: edited(path, b"relu", b"tanh"), "does not match its checksum"),
        (flipped, "does not match its checksum"),
        (lambda path: path.write_bytes(pickle.dumps(list(range(9)))), "zip or pickle"),
        (lambda path: safetensors.numpy.save_file({"a": np.ones(1)}, path), "not a Chicago model"),
        (lambda path: rewritten(path, version=9), "version 9 model.*upgrade"),
        (lambda path: rewritten(path, observation_version=7), "observation version 7"),
        (lambda path: write_tensors(path, {}, {"version": 1}), "holds no model"),
        (lambda path: rewritten(path, graph={"sizes": {}}), "graph is missing"),
        (
            lambda path: rewritten(path, graph={"sizes": {"head.bias": [9]}, "nodes": [[]]}),
            "head.bias of shape",
        ),
        (lambda path: rewritten(path, network={"hidden": [10**6]}), "from 1 to 4,096"),
        (lambda path: rewritten(path, {"head.bias": np.ones(39)}), "is missing"),
    ],
)
def test_bad_files_get_a_clear_error(tmp_path, write, message):
    write(tmp_path / "m.safetensors")
    with pytest.raises(ValueError, match=message):
        resolve(tmp_path / "m.safetensors")


def test_the_stored_sample_plays_as_it_did():
    stored = json.loads((SAMPLE / "results.json").read_text())["standings"]
    again = chicago_lab.tournament(
        [SAMPLE, "basic"], games=40, seed=3, rules=load_model(SAMPLE).rules
    )
    assert [row["wins"] for row in again["standings"]] == [row["wins"] for row in stored]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("players", "floor"), [(2, 0.72), (3, 0.51), (4, 0.41)])
def test_the_shipped_model_is_strong_at_every_table(players, floor):
    results = chicago_lab.tournament(["ppo", "basic"], players=players, games=600, seed=1)
    assert results["standings"][0]["agent"] == "ppo"
    assert results["standings"][0]["win_rate"] > floor


@pytest.mark.parametrize("kind", ["policy", "values"])
def test_a_stored_graph_plays_as_it_did(kind):
    folder = SAMPLE.with_name("model-v4")
    agent = chicago_agents.make(folder / f"{kind}.safetensors", temperature=1)
    stored = json.loads((folder / "probabilities.json").read_text())[kind]
    found = agent.action_probabilities(played_views(16)).max(axis=1)
    assert found == pytest.approx(stored, abs=1e-4)

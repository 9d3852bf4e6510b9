import dataclasses
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch

import chicago_agents
import chicago_lab
from chicago_agents.algorithms.ppo.hidden import HIDDEN_SIZE
from chicago_agents.algorithms.ppo.networks import Network
from chicago_agents.envs.single_seat import SingleSeatGames
from chicago_agents.models.agent import PolicyAgent
from chicago_agents.models.model import Model, load_model, write_tensors
from chicago_agents.models.shapes import Shape
from chicago_agents.registry.resolve import resolve
from chicago_env import Rules
from support.positions import first_view
from support.runs import write_bot

SAMPLE = Path(__file__).parents[2] / "samples" / "run-v1"


def random_network(shape):
    torch.manual_seed(0)
    network = Network(shape)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return network


def random_model(**changes):
    shape = Shape((8,), 4)
    return dataclasses.replace(
        Model(shape, random_network(shape).tensors(), Rules(), (2,)), **changes
    )


@pytest.mark.parametrize("setting", ["playout", "discards"])
def test_a_search_changes_with_the_model_that_it_uses(tmp_path, setting):
    path, prints, model = tmp_path / "m.safetensors", set(), random_model()
    for bias in (0, 0, 1):
        model.tensors["head.bias"][0] = bias
        model.save(path)
        prints.add(resolve("search", **{setting: str(path)}).fingerprint())
    assert len(prints) == 2


@pytest.mark.parametrize(
    "shape",
    [Shape((33, 9), 7, inputs=196), Shape((5, 6, 7), 3, "tanh", input_clip=1.0), Shape(())],
    ids=str,
)
def test_compiled_code_makes_torchs_moves(shape):
    network = random_network(shape)
    agent = PolicyAgent(Model(shape, network.tensors(), Rules(), (3,)))
    tables = SingleSeatGames(64, 3, rules={"chicago_minimum": None})
    tables.seed(0)
    tables.reset()
    for _ in range(12):
        observations, masks = tables.observe(tables.rows)
        hidden = torch.rand(64, HIDDEN_SIZE)  # which only the critic may use
        logits = network(torch.cat([torch.as_tensor(observations), hidden], 1))[0].detach().numpy()
        logits[~masks] = -np.inf
        actions = agent.choose(tables.knowledge(tables.rows))
        assert logits[tables.rows, actions] == pytest.approx(logits.max(axis=1), abs=1e-4)
        tables.begin(np.flatnonzero(tables.step(tables.rows, actions).terminated))


def test_temperature_samples_the_softmax():
    shape, view = Shape(()), first_view()
    bias = np.full(39, -50, np.float32)
    bias[:2] = 0, 2 * np.log(3)
    tensors = {"head.weight": np.zeros((241, 39), np.float32), "head.bias": bias}
    player = PolicyAgent(Model(shape, tensors, Rules(), (2,)), temperature=2).new_player(0)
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
    write_tensors(path, tensors or model.tensors, model.describe() | changes)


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
        (lambda path: rewritten(path, network={"hidden": [9]}), "trunk.0.weight of shape"),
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

import numpy as np
import pytest
import torch

import chicago_lab
from chicago_agents import make
from chicago_agents.algorithms.policy_iteration import experience
from chicago_agents.bots.champion import SHIPPED
from chicago_agents.champion import training
from chicago_agents.models.values.brain import Brain, load_networks
from chicago_agents.models.values.network import THOUGHT, think
from chicago_env import Rules
from chicago_env.cards.view import knowledge_in
from support.positions import dealt, play, positions, to_move


@pytest.mark.parametrize(("players", "floor"), [(2, 0.76), (3, 0.56), (4, 0.45)])
def test_the_shipped_networks_are_strong(players, floor):
    agents = ["champion", "basic"]
    best = chicago_lab.tournament(agents, players=players, games=2400, seed=8)["standings"][0]
    assert best["agent"] == agents[0] and best["win_rate"] > floor


def test_the_compiled_networks_agree_with_those_that_were_trained():
    weights = load_networks(SHIPPED)
    brain, networks = Brain(weights, Rules(), 3), [training.Network(), training.Network()]
    for network, record in zip(networks, weights, strict=True):
        for name, values in network.arrays().items():
            values[...] = record[name]
    phases = set()
    for env in positions("heuristic", 3, seed=1, count=300):
        view = to_move(env)
        if len(view.moves) < 2:
            continue
        work, choice = np.zeros(1, THOUGHT)[0], np.zeros(1, experience.CHOICE)
        trial, legal = np.zeros(1, experience.TRIAL)[0], sum(1 << a for a in view.moves.values())
        best = think(knowledge_in(view)[0], brain.record[0], work)
        count = experience.pick_trials(work, legal, best, 0, trial, choice[0])
        with torch.no_grad():
            values = networks[view.phase != "discard"].move_values(training.batch(choice, [0]))
        expected = work["values"][trial["actions"][:count]]
        assert values[0, :count].numpy() == pytest.approx(expected, abs=2e-3)
        phases.add(view.phase)
    assert phases == {"discard", "call", "trick"}


def test_training_is_reproducible_and_moves_the_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "TABLES", [("standard", 2, None, 4), ("standard", 3, "basic", 4)])
    monkeypatch.setattr(training, "ROOM", 1000)
    paths = [tmp_path / f"{name}.safetensors" for name in "abc"]
    for path, steps in zip(paths, (2, 2, 1), strict=True):
        training.train(path, steps=steps, rate=1e-3, seed=0)
    first, second, shorter = (path.read_bytes() for path in paths)
    assert first == second != shorter
    assert np.isfinite(load_networks(paths[0]).view(np.float32)).all()


def test_it_does_not_take_points_that_would_cost_it_the_draws():
    # Keeping the pair would most likely end the round on 46 or a little more.
    env = dealt("8c 8d 2h 3s 5d", "2c 3d 4h 7c 9d", scores=[43, 30])
    view = play(env, *["keep"] * 4)
    assert view.scores == (45, 30)
    assert {"8c", "8d"} & set(make("champion", seed=0).act(view).split())


def test_without_samples_it_needs_no_beliefs_to_move(monkeypatch):
    monkeypatch.delattr("chicago_agents.bots.champion.tendencies")
    for env in positions("champion", 2, seed=0, count=30):
        assert to_move(env).moves


def test_its_estimates_rank_the_discards():
    view = to_move(dealt("As Ah Ad 4c 2h", "2c 3d 4h 7c 9d"))
    values = make("champion", seed=0).move_values(view)
    assert values.keys() == view.moves.keys()
    assert max(values, key=values.get) == "discard 2h 4c"
    assert 1 > values["discard 2h 4c"] > values["discard Ad Ah As"] + 0.1

"""Policy iteration with a policy that mixes, and under rules other than the full-deck race."""

import csv
from pathlib import Path

import numpy as np
import pytest
import torch

import chicago_agents
import chicago_lab
from chicago_agents.models.model import load_model
from chicago_env import BatchEnv
from chicago_lab.storage.folders import read_json
from support.runs import tiny_iteration

SAMPLE = Path(__file__).parents[2] / "samples/mixing-model-v4"


def exploitability(agent):
    return chicago_lab.exploit(agent, exact=True)["exploitability"]


def some_decisions(rules, players=2):
    games = BatchEnv(64, players, rules, seed=0)
    games.reset()
    player = chicago_agents.make("random", seed=0)
    for _ in range(4):
        games.step(player.act_batch(games))
    return games


@pytest.mark.slow
def test_self_play_nears_the_equilibrium_and_its_report_plots_the_way(tmp_path):
    fewer = {"train.checkpoints": 2, "tournament.games": 2}
    chicago_lab.run("tiny-selfplay", tmp_path / "run", overrides=fewer)
    with (tmp_path / "run/plots/exploitability.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    curve = [float(row["exploitability"]) for row in rows]
    assert [row["moves"] for row in rows] == ["sampled moves"] * 3
    assert curve[0] > 1 and curve[-1] < 0.1  # mostly 0.02, but another CPU acts like another seed
    assert exploitability(str(tmp_path / "run")) == pytest.approx(curve[-1], abs=1e-3)


def test_a_stored_mixing_model_plays_as_it_did():
    stored = read_json(SAMPLE / "results.json", 1)["exploitability"]
    assert exploitability(str(SAMPLE)) == pytest.approx(stored, abs=1e-3)
    assert exploitability(f"{SAMPLE}(temperature=0)") > stored + 0.01


def test_a_mixing_model_keeps_its_temperature_outside_the_lab():
    agent, games = chicago_agents.make(SAMPLE), some_decisions("tiny")
    expected = agent.action_probabilities(games)
    inputs = {name: torch.as_tensor(array) for name, array in agent.inputs(games).items()}
    found = chicago_agents.to_torch(agent)(**inputs).detach().numpy()
    assert expected.max(1).min() < 0.9
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_values_in_a_game_for_points_are_what_its_play_returns():
    agent, games = chicago_agents.make(SAMPLE), BatchEnv(300, 2, "tiny", seed=0)
    games.reset()
    assert agent.value_unit == "points"
    # The seat that draws first wins 2.625 points a game in equilibrium.
    assert np.nanmax(agent.action_values(games), 1).mean() == pytest.approx(2.625, abs=0.4)


@pytest.mark.parametrize(
    ("rules", "reason"),
    [("standard", "with a small deck"), ({"preset": "tiny", "rounds": None}, "rounds=1")],
)
def test_a_model_refuses_another_kind_of_game(rules, reason):
    with pytest.raises(ValueError, match=reason):
        chicago_lab.tournament([SAMPLE, "basic"], rules=rules, games=2)


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, {"rounds": 3, "open_card": True, "four_of_a_kind": "choice"}),
        (3, {"ranks": 5, "suits": 4, "hand_size": 4, "target": 20, "chicago_minimum": 5}),
        (4, {"preset": "mini", "ranks": 6, "draws": 3, "open_card": True}),
    ],
    ids=["for points", "a small deck's race", "many reshuffles"],
)
def test_it_learns_under_any_rules(players, rules, tmp_path, no_reports):
    settings = {"batch": 256, "temperature": [0.5, 0.1], "mixes": True}
    network = {"hidden": [16], "card_width": 8, "history": True}
    config = tiny_iteration(steps=16_384, opponents="self", policy_iteration=settings)
    config["train"] |= {"network": network, "checkpoints": 2}
    config |= {"players": players, "rules": rules}
    chicago_lab.run(config, run := tmp_path / "run")
    first, *_, last = sorted(run.glob("checkpoints/step-*"), key=lambda f: int(f.stem[5:]))
    assert [load_model(file).temperature for file in (first, last)] == [0.5, 0.1]
    table = {"players": players, "rules": load_model(run).rules, "games": 600, "seed": 1}
    rivals = [last, f"{first}(temperature=0.1)"]
    assert chicago_lab.tournament(rivals, **table)["standings"][0]["entrant"] == 0

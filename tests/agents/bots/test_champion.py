import pytest

import chicago_lab
from chicago_agents import make
from chicago_agents.bots.shipped import shipped_file
from chicago_agents.champion import training
from chicago_lab.configs.experiment import checked, drafted
from support.positions import dealt, play, positions, to_move


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rival", "players", "floor"),
    [("basic", 2, 0.72), ("basic", 3, 0.52), ("basic", 4, 0.42), ("champion(version=1)", 2, 0.52)],
)
def test_the_shipped_networks_are_strong(rival, players, floor):
    agents = ["champion", rival]
    best = chicago_lab.tournament(agents, players=players, games=2400, seed=8)["standings"][0]
    assert best["agent"] == agents[0] and best["win_rate"] > floor


@pytest.mark.slow
def test_its_training_command_is_reproducible_and_leaves_an_agent(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "BATCH", 60)
    paths = [tmp_path / f"{name}.safetensors" for name in "abc"]
    for path, more in zip(
        paths, ([], [], ["--start", str(shipped_file("champion", 1))]), strict=True
    ):
        monkeypatch.setattr("sys.argv", ["training", str(path), "--steps", "1", *more])
        training.main()
    first, second, started = (path.read_bytes() for path in paths)
    assert first == second != started
    assert make(paths[2]).act(to_move(dealt("As Ah Ad 4c 2h", "2c 3d 4h 7c 9d"))) == "discard 2h 4c"


def test_it_does_not_take_points_that_would_cost_it_the_draws():
    # Keeping the pair would most likely end the round on 46 or a little more.
    env = dealt("8c 8d 2h 3s 5d", "2c 3d 4h 7c 9d", scores=[43, 30])
    view = play(env, *["keep"] * 4)
    assert view.scores == (45, 30)
    assert {"8c", "8d"} & set(make("champion", seed=0).act(view).split())


@pytest.mark.parametrize("rival", [0, 7, 14])
def test_it_keeps_four_aces_that_win_the_game(rival):
    view = to_move(dealt("Ac Ad Ah As Kd", "2c 3d 4h 7c 9d", scores=[45, rival]))
    chances = make("champion").move_probabilities(view)
    assert not any("A" in move for move, chance in chances.items() if chance)


def test_its_weights_are_those_of_its_config():
    train, model = checked(drafted("champion")).config.train, make("champion").model
    assert model.shape.hidden == tuple(train.network.hidden) and model.shape.history
    assert model.temperature == train.policy_iteration.temperature[-1]  # so the run had ended


def test_without_samples_it_needs_no_beliefs_to_move(monkeypatch):
    monkeypatch.delattr("chicago_agents.models.value_agent.opponent_model_for")
    for env in positions("champion", 2, seed=0, count=30):
        assert to_move(env).moves


def test_its_estimates_rank_the_discards():
    view = to_move(dealt("As Ah Ad 4c 2h", "2c 3d 4h 7c 9d"))
    values = make("champion", seed=0).move_values(view)
    assert values.keys() == view.moves.keys()
    assert max(values, key=values.get) == "discard 2h 4c"
    assert 1 > values["discard 2h 4c"] > values["discard Ad Ah As"] + 0.1

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import chicago_agents
import chicago_lab
from chicago_agents.algorithms.policy_iteration.algorithm import PolicyIteration
from chicago_agents.models.model import load_model
from chicago_lab.storage.folders import read_json
from chicago_lab.storage.training import read_training
from support.positions import first_view, played_views, positions, to_move
from support.runs import outputs, stop_after, tiny_iteration, wins, write_bot

pytestmark = pytest.mark.usefixtures("no_reports")
SAMPLES = Path(__file__).parents[2] / "samples"

# It fails if one instance is ever shown a position that does not follow from the last.
HISTORIAN = """
class Bot:
    def __init__(self):
        self.round, self.plays, self.told = 1, (), 0

    def act(self, view):
        assert view.round == self.round, "it missed the end of a round"
        assert view.plays[: len(self.plays)] == self.plays, "it saw a deal twice"
        self.plays = view.plays
        return list(view.moves)[-1] if view.phase == "trick" else next(iter(view.moves))

    def round_over(self, view):
        assert view.phase == "over"
        self.round, self.plays = view.round + 1, ()

class Late(Bot):
    def act(self, view):
        return 1 / 0 if view.plays else super().act(view)

class Illegal:
    def act_batch(self, step):
        return [38]
"""


@pytest.mark.slow
def test_it_learns_to_beat_basic(tmp_path):
    overrides = {"train.steps": 2e5, "train.checkpoints": 1, "train.selection.games": 400}
    overrides |= {"tournament.games": 1000, "tournament.agents": "basic"}
    assert wins(chicago_lab.run("strong", tmp_path, overrides=overrides)) > 0.64
    assert read_training(tmp_path)["curve"][0]["win_rate"] < 0.56


@pytest.mark.slow
def test_any_number_of_workers_and_a_stop_give_the_same_bits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pool = ["self", "snapshots", "random", "mixed(discard=odds)", write_bot(tmp_path)]
    config = tiny_iteration(opponents=pool) | {"players": [2, 3]}
    chicago_lab.run(config, "one")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, PolicyIteration, 7)
        chicago_lab.run(config, "three")
    chicago_lab.run("three", resume=True, workers=3)
    assert outputs(Path("three")) == outputs(Path("one"))
    chicago_lab.run(config | {"seed": 4}, "other")
    assert outputs(Path("other"))[0] != outputs(Path("one"))[0]


@pytest.mark.slow
def test_it_trains_and_plays_without_torch(tmp_path):
    chicago_lab.run(tiny_iteration(), tmp_path / "first")  # torch traces a network once
    script = (
        f"import sys, chicago_lab; chicago_lab.run({tiny_iteration()!r}, 'out')\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert "learning-curve" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore:.*was trained under")
@pytest.mark.parametrize(
    ("decisions", "untouched"), [(["discard"], "tricks"), (["call", "trick"], "draws")]
)
def test_it_learns_only_its_decisions_and_gives_their_values(tmp_path, decisions, untouched):
    config = tiny_iteration(
        decisions=decisions, partner="heuristic", start="champion", network=None
    )
    chicago_lab.run(config, tmp_path, overrides={"train.selection.keep": "last"})
    start, end = chicago_agents.make("champion").model.tensors, load_model(tmp_path).tensors
    moved = {name.partition(".")[0] for name in start if (start[name] != end[name]).any()}
    assert moved == {"draws", "tricks", "chances"} - {untouched}

    bot, partner = chicago_agents.make(tmp_path), chicago_agents.make("heuristic")
    for env in positions("heuristic", 2, seed=1, count=25):
        move, values = bot.act(view := to_move(env)), bot.move_values(view)
        if view.phase in decisions:
            assert (
                values.keys() == view.moves.keys()
                and 0 <= max(values.values()) == values[move] <= 1
            )
        else:
            assert (move, values) == (partner.act(view), {})


@pytest.mark.slow
def test_it_learns_the_chance_of_winning_under_each_of_its_rules(tmp_path):
    club = {"preset": "swedish-club"}
    settings = {"batch": 512, "more_rules": [club], "learning_rate": 0.02}
    config = tiny_iteration(opponents="random", policy_iteration=settings, steps=30_000)
    chicago_lab.run(config | {"rules": None}, tmp_path, overrides={"train.checkpoints": 1})
    bot, chances = chicago_agents.make(tmp_path), {}
    for rules in ("standard", "swedish-club", "swedish"):
        chances[rules] = max(bot.move_values(first_view(rules=rules)).values())
    # Against this rival it nearly always wins, which the fitted chance knows nothing of.
    assert min(chances["standard"], chances["swedish-club"]) > 0.8 > chances["swedish"]


@pytest.mark.slow
def test_a_run_goes_on_from_another_and_reproduces(tmp_path):
    chicago_lab.run(tiny_iteration(), tmp_path / "a")
    chicago_lab.run(tiny_iteration(start=tmp_path / "a", network=None), tmp_path / "b")
    first = load_model(tmp_path / "b/checkpoints/step-0.safetensors").tensors
    np.testing.assert_equal(first, load_model(tmp_path / "a").tensors)
    assert chicago_lab.reproduce(tmp_path / "b")["verdict"] == "identical"


def test_a_sweep_compares_the_algorithms_and_a_search_tunes_this_one(tmp_path):
    base = {"steps": 256, "checkpoints": 1, "selection": {"games": 4}}
    variants = {"ppo": {"train.ppo.games": 32}, "pi": {"train.algorithm": "policy_iteration"}}
    config = tiny_iteration() | {"train": base, "variants": variants}
    chicago_lab.run(config, tmp_path / "sweep")
    kinds = [load_model(path).shape.kind for path in sorted(tmp_path.glob("sweep/*/seed-3"))]
    assert kinds == ["policy", "values"]

    pytest.importorskip("optuna")
    space = {"train.policy_iteration.learning_rate": {"low": 1e-3, "high": 1e-2}}
    search = tiny_iteration(checkpoints=1) | {"tune": {"trials": 2, "space": space}}
    chicago_lab.tune(search, tmp_path / "tune")
    assert len({outputs(path)[0] for path in tmp_path.glob("tune/trials/*")}) == 2


@pytest.mark.slow
def test_a_plug_in_with_memory_follows_its_own_game_and_no_play_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(HISTORIAN)
    chicago_lab.run(
        tiny_iteration(opponents="bot.py:Bot", decisions="trick", partner="bot.py:Bot"), "a"
    )
    assert load_model(Path("a")).partner == "inputs/bot.py:Bot"
    for name, why in (
        ("Late", "raised ZeroDivisionError"),
        ("Illegal", "made an illegal action 38"),
    ):
        with pytest.raises(chicago_lab.PluginError, match=f"{name} {why}"):
            chicago_lab.run(tiny_iteration(opponents=f"bot.py:{name}"), name)


@pytest.mark.parametrize(
    ("train", "message"),
    [
        ({"algorithm": "policy iteration"}, "did you mean 'policy_iteration'"),
        ({"reward": "lead"}, "train.reward: has no effect on the algorithm policy_iteration"),
        ({"ppo": {"epochs": 2}}, "train.ppo: has no effect"),
        ({"imitate": "basic"}, "train.imitate: has no effect"),
        ({"network": "mlp"}, "train.network.kind: has no effect"),
        ({"network": {"card_width": 300}}, "train.network: card_width .* 1 to 256"),
        ({"algorithm": "ppo"}, "train.policy_iteration: has no effect on the algorithm ppo"),
        ({"start": "ppo", "network": None}, "only by the algorithm that made it, ppo"),
        ({"start": "champion"}, "the starting model has another network"),
        ({"policy_iteration": {"more_rules": ["tiny"]}}, "more_rules.0: one model cannot learn"),
        ({"policy_iteration": {"more_rules": [{"rounds": 2}]}}, "more_rules.0: one model cannot"),
        ({"policy_iteration": {"mixes": True}}, "mixes: needs a 'temperature' that stays above 0"),
        ({"policy_iteration": {"more_rules": [{"draws": 4}]}}, "more_rules.*draws must be"),
        ({"policy_iteration": {"batch": 2, "shards": 3}}, "must be at most the batch"),
    ],
)
def test_a_setting_that_cannot_take_effect_is_refused(tmp_path, train, message):
    with pytest.raises(ValueError, match=message):
        chicago_lab.run(tiny_iteration(**train), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_model_plays_as_it_did(version):
    sample = SAMPLES / f"policy-iteration-run-v{version}"
    stored = read_json(sample / "results.json", 1)["standings"]
    again = chicago_lab.tournament(
        [sample, "basic"], games=40, seed=3, rules=load_model(sample).rules
    )
    assert [row["wins"] for row in again["standings"]] == [row["wins"] for row in stored]


def test_a_stored_run_resumes(tmp_path):
    stopped = shutil.copytree(SAMPLES / "stopped-policy-iteration-run-v3", tmp_path / "out")
    with pytest.raises(ValueError, match=r"policy iteration, from version 3, .* in lowest terms"):
        chicago_lab.run(stopped, resume=True)
    chicago_lab.run(stopped, resume=True, accept_changes=True)
    for name, tensor in load_model(SAMPLES / "policy-iteration-run-v3").tensors.items():
        np.testing.assert_allclose(load_model(stopped).tensors[name], tensor, atol=0.02)


def test_a_run_of_the_first_networks_resumes_from_its_weights(tmp_path):
    sample = SAMPLES / "stopped-policy-iteration-run-v2"
    stopped = shutil.copytree(sample, tmp_path / "out")
    with pytest.raises(ValueError, match="policy iteration, from version 2, has more inputs"):
        chicago_lab.run(stopped, resume=True)
    chicago_lab.run(stopped, resume=True, accept_changes=True)
    before, after = load_model(sample), load_model(max(stopped.glob("checkpoints/*1024*")))
    assert (before.shape.inputs_version, after.shape.inputs_version) == (1, 2)
    for name in ("draws.trunk.0.weight", "tricks.embed.weight", "tricks.head.bias"):
        rows = min(len(before.tensors[name]), 167)  # later inputs come after these
        assert 0 < abs(after.tensors[name][:rows] - before.tensors[name][:rows]).max() < 0.05


def test_it_keeps_the_history_of_the_model_that_it_starts_from(tmp_path):
    network = {"hidden": [192, 128], "card_width": 64}
    config = tiny_iteration(start="champion", network=network, steps=64, checkpoints=1)
    chicago_lab.run(config | {"rules": "standard"}, tmp_path)
    assert load_model(tmp_path).shape.history


def test_it_may_add_the_history_to_the_model_that_it_starts_from(tmp_path):
    start = chicago_agents.make("champion(version=2)")
    network = {"hidden": [192, 128], "card_width": 64, "history": True}
    config = tiny_iteration(start="champion(version=2)", network=network, steps=64, checkpoints=1)
    config["train"]["policy_iteration"] |= {"learning_rate": 0}
    chicago_lab.run(config | {"rules": "standard"}, tmp_path)
    grown, views = chicago_agents.make(tmp_path), played_views(60)
    assert grown.model.shape.history and not start.model.shape.history
    assert [grown.act(view) for view in views] == [start.act(view) for view in views]

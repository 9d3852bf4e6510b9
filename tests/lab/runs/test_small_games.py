import csv
import json
import shutil
from pathlib import Path

import pytest

import chicago_lab
from chicago_agents.algorithms.cfr.solver import Solver
from chicago_agents.models.model import load_model
from chicago_lab.storage.folders import read_json
from support.command import chicago
from support.own_code import ALGORITHM, SAMPLING_ALGORITHM, with_algorithm
from support.runs import tiny, tiny_iteration

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_pages(monkeypatch, no_reports):
    for job in ("solve", "exploit"):
        monkeypatch.setattr(f"chicago_lab.runs.{job}.report", lambda folder, **_: None)


def test_a_solved_folder_is_an_agent_with_a_plot_and_the_exploitability_that_it_states(capfd):
    status, out, _ = chicago(capfd, "solve", "--rules", "tiny", "--out", "solved", "--json")
    solved = json.loads(out)
    assert status == 0 and solved["exploitability"] <= 0.001 < solved["curve"][-2]["exploitability"]
    assert solved["value"] == pytest.approx(2.625, abs=0.002)
    assert Path("solved/plots/convergence.pdf").exists()
    exact = json.loads(chicago(capfd, "exploit", "solved", "--exact", "--json")[1])
    assert exact["exploitability"] == pytest.approx(solved["exploitability"], abs=1e-6)
    assert (
        chicago_lab.tournament(["heuristic", "solved"], rules="tiny")["standings"][0]["entrant"]
        == 1
    )
    for command, reason in [
        (["solve", "--out", "solved"], "already holds results"),
        (["solve", "--out", "solved", "--resume", "--rules", "mini"], "other rules"),
        (["solve", "--rules", "standard", "--out", "new"], "histories in each round"),
        (["solve", "--target", "nan", "--out", "new"], "target must be"),
        (["tournament", "solved", "basic"], "needs draws=1"),
        (["exploit", "basic", "--exact"], "try --rules tiny"),
        (["exploit", "solved", "--exact", "--steps", "5"], "steps is for training"),
    ]:
        status, _, err = chicago(capfd, *command)
        assert (status, reason in err, Path("new").exists()) == (2, True, False), err


def test_a_stopped_or_finished_solve_goes_on_to_the_same_bits(no_pages, monkeypatch):
    whole = chicago_lab.solve("tiny", "whole", target=1e-4)
    chicago_lab.solve("tiny", "further", iterations=13)
    assert chicago_lab.solve(out="further", resume=True, target=1e-4, iterations=10_000) == whole

    iterate = Solver.iterate
    monkeypatch.setattr("chicago_lab.runs.solve._CHECKPOINT_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            Solver, "iterate", lambda solver: iterate(solver) or 1 / (solver.iterations - 17)
        )
        chicago_lab.solve("tiny", "stopped", target=1e-4)
    assert chicago_lab.solve(out="stopped", resume=True) == whole
    assert (
        len({Path(n, "model.safetensors").read_bytes() for n in ("whole", "further", "stopped")})
        == 1
    )


def test_a_stored_solution_plays_and_goes_on(no_pages):
    stored = json.loads((SAMPLES / "solve-v1/results.json").read_bytes())
    found = chicago_lab.exploit(SAMPLES / "solve-v1", exact=True)
    assert found["exploitability"] == pytest.approx(stored["exploitability"], abs=1e-6)
    further = chicago_lab.solve(
        out=shutil.copytree(SAMPLES / "solve-v1", "out"), resume=True, target=0.001
    )
    assert further["curve"][:3] == stored["curve"][:3] and further["exploitability"] <= 0.001


def test_the_output_says_when_an_agent_was_asked_once_a_state(capfd):
    Path("bot.py").write_text(
        "class Bot:\n    def act(self, view):\n        return min(view.moves)\n"
    )
    said = [
        chicago(capfd, "exploit", *more, "--exact", "--rules", "tiny")[1]
        for more in (["bot.py:Bot", "--out", "reply"], ["random"])
    ]
    assert ["asked once" in text for text in said] == [True, False]
    assert "asked once" in Path("reply/report.html").read_text(encoding="utf-8")
    assert load_model(Path("reply")).shape.kind == "table"


@pytest.mark.slow
def test_a_run_on_a_small_game_learns_for_points_and_plots_exact_exploitability():
    settings = [
        "train.steps=6e4",
        "train.checkpoints=2",
        "train.ppo.games=256",
        "train.ppo.minibatch=256",
    ]
    results = chicago_lab.run("tiny", "run", overrides=[*settings, "tournament.games=100"])
    curve = json.loads(Path("run/training.json").read_bytes())["curve"]
    assert curve[-1]["sampled_exploitability"] < 0.6 * curve[0]["sampled_exploitability"]
    assert chicago_lab.exploit("run", exact=True)["exploitability"] == curve[-1]["exploitability"]
    assert Path("run/plots/exploitability.pdf").exists() and "points" in results["standings"][0]
    assert "reward: lead" in Path("run/config.yaml").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "moves"),
    [
        (ALGORITHM, "best moves"),
        (SAMPLING_ALGORITHM, "sampled moves"),
        (SAMPLING_ALGORITHM.replace("def action_probabilities", "def unused"), "sampled moves"),
    ],
    ids=["greedy", "with probabilities", "only sampled"],
)
def test_the_exploitability_of_a_users_algorithm_is_labelled_as_it_plays(source, moves):
    Path("learner.py").write_text(source)
    chicago_lab.run(with_algorithm(checkpoints=1, steps=64) | {"rules": "tiny"}, "run")
    with Path("run/plots/exploitability.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["moves"] for row in rows] == [moves] * 2
    exact = chicago_lab.exploit("run", exact=True)
    assert float(rows[-1]["exploitability"]) == pytest.approx(exact["exploitability"], abs=1e-3)
    assert exact["asked_once"] == ("def action_probabilities" not in source)


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        (tiny_iteration(start="champion", network=None), "train.start: .* 52 cards"),
        (tiny(reward="chance"), "train.reward: .* use 'lead'"),
        (tiny(opponents="odds"), "train.opponents.* 52 cards"),
        (tiny() | {"players": 3}, "players: 3 players .* need a deck of 8"),
    ],
)
def test_what_cannot_handle_the_rules_says_so_before_there_is_a_folder(config, reason):
    with pytest.raises(ValueError, match=reason):
        chicago_lab.run(config | {"rules": "tiny"}, "out")
    assert not Path("out").exists()


@pytest.mark.filterwarnings("ignore:.* was trained")
@pytest.mark.parametrize(
    ("config", "version"),
    [
        (tiny(imitate={"agent": "heuristic", "steps": 128}), 2),
        (tiny(start="ppo", network=None), 2),
        (tiny_iteration(), 1),
    ],
)
def test_both_learners_train_under_the_table_customs(config, version, no_pages):
    chicago_lab.run(config | {"rules": "swedish-club"}, "run")
    assert load_model(Path("run")).describe()["observation_version"] == version
    assert chicago_lab.tournament(["run", "basic"], games=2)["games"] == 2


@pytest.mark.filterwarnings("ignore:a pupil of")
def test_a_dataset_names_the_customs_phases_and_can_be_imitated(no_pages):
    import pyarrow.parquet

    chicago_lab.dataset(["heuristic"], "club.parquet", games=4, rules="swedish-club")
    table = pyarrow.parquet.read_table("club.parquet", filters=[("phase", "=", "open")])
    assert (
        set(table["move"].to_pylist()) == {"take", "refuse"} and len(table["observation"][0]) == 285
    )
    for rules in ("swedish-club", "standard"):
        config = tiny(imitate={"data": "club.parquet", "steps": 128}, steps=0)
        assert chicago_lab.run(config | {"rules": rules}, rules)["standings"]


def test_stored_best_responses_open():
    folder = shutil.copytree(SAMPLES / "exact-exploit-v1", "out")
    assert "heuristic has an exploitability" in chicago_lab.report(folder).read_text(
        encoding="utf-8"
    )
    assert read_json(SAMPLES / "best-response-v1.json", 1)["best_response"]["reply"]

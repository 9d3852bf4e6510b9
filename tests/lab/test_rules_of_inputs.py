"""Models, tables, datasets and records are checked against the rules of the job that uses them."""

import json
import shutil
import warnings
from pathlib import Path

import pytest

import chicago_lab
from chicago_env import Rules
from chicago_env.cards.rules import as_rules
from chicago_lab.cli.rule_options import chosen_rules
from chicago_lab.configs.experiment import checked, drafted
from chicago_lab.configs.reader import as_yaml
from support.command import chicago
from support.runs import tiny

SAMPLES = Path(__file__).parents[1] / "samples"
DEARER_CALLS = Rules.preset("tiny", chicago_points=8)


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch, no_reports):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES / "solve-v1", "solved")


@pytest.fixture
def pq():
    return pytest.importorskip("pyarrow.parquet")


def warnings_of(data, **table):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        checked(drafted({"train": {"imitate": data}} | table))
    return "\n".join(str(warning.message) for warning in caught)


@pytest.mark.filterwarnings("always")
def test_imitating_a_small_games_data_under_the_standard_rules_warns_once(capfd, pq):
    chicago(capfd, "dataset", "heuristic", "--rules", "tiny", "--games", 40, "--out", "x.parquet")
    config = tiny(imitate={"data": "x.parquet", "steps": 128}, steps=0) | {"rules": "standard"}
    Path("pupil.yaml").write_text(as_yaml(config))
    status, _, err = chicago(capfd, "run", "pupil.yaml", "--out", "out")
    assert (status, err.count("warning: a pupil of x.parquet is taught under the rules")) == (0, 1)
    assert "ranks=3" in err and "ranks=13" in err
    assert "pyarrow" in json.loads(Path("out/run.json").read_bytes())["packages"]


@pytest.mark.parametrize("data", ["x.parquet", "games"])
def test_data_is_checked_for_its_rules_and_its_table_size(data, pq):
    table = {"rules": "swedish", "players": 3}
    chicago_lab.dataset(["basic"], "x.parquet", games=1, **table)
    chicago_lab.tournament(["basic", "random"], games=1, out="games", **table)
    assert warnings_of(data, **table) == ""
    assert warnings_of(data, players=3, rules={"preset": "swedish", "max_rounds": 7}) == ""
    assert "no_draw_from=42, caller_leads=True, and now" in warnings_of(data, players=3)
    assert "for 3 players, and is now at a table of 2" in warnings_of(data, rules="swedish")


def test_every_file_of_a_folder_is_checked_and_saved_games_too(pq):
    chicago_lab.dataset(["basic"], "tables/a.parquet", games=1)
    chicago_lab.dataset(["basic"], "tables/b.parquet", games=1, rules={"target": 9})
    assert "target=9" in warnings_of("tables")
    Path("games").mkdir()
    shutil.copy(SAMPLES / "records/saved-champion-game-v2.json", "games")
    assert "deuce_bonus=3" in warnings_of("games", rules={"deuce_bonus": 3})


@pytest.mark.parametrize("phase", ["discard", "call", "trick"])
def test_a_file_that_lost_its_metadata_still_shows_its_hand_and_table(pq, phase):
    def saved_as_by_pandas(name, **table):
        chicago_lab.dataset(["heuristic"], name, games=4, **table)
        rows = pq.read_table(name, filters=[("phase", "=", phase)])
        pq.write_table(rows.replace_schema_metadata(), name)
        return name

    small = saved_as_by_pandas("small.parquet", rules="tiny")
    assert "hand_size=2, and now plays under hand_size=5" in warnings_of(small)
    assert warnings_of(small, rules="tiny") == ""
    three = saved_as_by_pandas("three.parquet", players=3)
    assert "for 3 players" in warnings_of(three)
    assert warnings_of(three, players=3) == ""


def test_a_table_for_another_game_is_refused_before_any_work(capfd, monkeypatch):
    monkeypatch.setattr("chicago_lab.runs.exploit.best_response", None)
    status, _, err = chicago(capfd, "exploit", "solved", "--exact", "--rules", "mini", "--out", "x")
    assert (status, "hand_size=2; give --rules tiny" in err) == (2, True)
    with pytest.raises(ValueError, match=r"train\.opponents.*is a table for one small game"):
        chicago_lab.run(tiny(opponents="solved"), "x")
    assert not Path("x").exists()


@pytest.mark.filterwarnings("always")
def test_a_solution_is_exploited_under_its_own_rules_with_one_changed(capfd):
    options = ["solved", "--exact", "--json", "--rule", "chicago_points=8"]
    status, out, err = chicago(capfd, "exploit", *options)
    assert (status, as_rules(json.loads(out)["rules"])) == (0, DEARER_CALLS)
    assert err.count("solved was made under the rules chicago_points=4") == 1
    assert out == chicago(capfd, "exploit", *options, "--rules", "tiny").out
    with pytest.warns(UserWarning, match="chicago_points=4"):
        found = chicago_lab.exploit("solved", exact=True, rules={"chicago_points": 8})
    own = chicago_lab.exploit("solved", exact=True)["exploitability"]
    assert found["exploitability"] == json.loads(out)["exploitability"] > own
    # With another deck there are states that it has never seen.
    status, _, err = chicago(capfd, "exploit", "solved", "--exact", "--rule", "ranks=4")
    assert (status, "needs ranks=3;" in err) == (2, True)


@pytest.mark.parametrize(
    ("command", "job", "rules_given"),
    [
        ("tournament basic solved", "runs.tournament.play_into", lambda plan, *_, **__: plan.rules),
        ("dataset solved --out x.parquet", "datasets.writing.dataset", lambda *_, **k: k["rules"]),
        ("play mixed(call=solved)", "terminal.session.play_game", lambda *_, **k: k["rules"]),
        ("serve solved", "web.serve.menu.Menu", lambda agents, hint, rules: rules),
        ("exploit solved", "runs.exploit.Hunt", lambda agent, players, rules, *_: rules),
    ],
)
@pytest.mark.filterwarnings("ignore:solved was made")
def test_each_command_applies_a_rule_to_the_models_own(
    capfd, monkeypatch, command, job, rules_given
):
    def stop(*arguments, **keywords):
        seen.append(as_rules(rules_given(*arguments, **keywords)))
        raise ValueError("far enough")

    seen = []
    monkeypatch.setattr(f"chicago_lab.{job}", stop)
    chicago(capfd, *command.split(), "--rule", "chicago_points=8")
    assert seen == [DEARER_CALLS]


def test_a_preset_a_whole_small_game_and_a_full_size_model_keep_their_meaning():
    assert chosen_rules("mini", ["draws=1"], ["solved"]) == {"preset": "mini", "draws": 1}
    assert chosen_rules(None, ["rounds=1", "ranks=4"], ["solved"]) == {"rounds": 1, "ranks": 4}
    assert chosen_rules(None, ["draws=2"], [str(SAMPLES / "run-v1")]) == {"draws": 2}

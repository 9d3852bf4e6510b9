"""Stopped work goes on after an upgrade, and real changes are named and put on record."""

import json
import shutil
from pathlib import Path

import pytest

import chicago_lab
from chicago_agents.base.versions import CHANGES
from chicago_agents.legacy.names import as_released, as_stored
from chicago_agents.models.model import load_model
from chicago_agents.registry.resolve import resolve
from chicago_lab.configs.reader import read_file
from chicago_lab.legacy.fingerprints import first_fingerprint
from chicago_lab.play.saved import load_game
from support.command import chicago

SAMPLES = Path(__file__).parents[1] / "samples"
BOT = "class Bot:\n    def act(self, view):\n        return min(view.moves)\n"
# As the first release gave them.
FIRST_FINGERPRINTS = {
    "bot.py:Bot": "ea4ec2c02d06a3e9",
    "model.safetensors(temperature=1)": "5bf98f14633dd858",
    "mixed(discard=bot.py:Bot, call=champion, trick=heuristic(boldness=2))": "43794ebb5f62bfec",
    "mixed(discard=odds, call=search(samples=3), trick=bot.py:Bot)": "4020bec5f6719125",
    "mixed(discard=ppo, call=random, trick=model.safetensors)": "9303fb235950070b",
    "search(playout=model.safetensors, discards=sampled)": "eba9748b32af5363",
}


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch, no_reports):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_bytes(BOT.encode())
    shutil.copy(SAMPLES / "run-v1/model.safetensors", tmp_path)


def stored(path):
    return json.loads(Path(path).read_bytes())


@pytest.mark.parametrize("name", FIRST_FINGERPRINTS)
def test_the_first_releases_fingerprints_can_still_be_worked_out(name):
    assert first_fingerprint(resolve(as_released(name, 1))).startswith(FIRST_FINGERPRINTS[name])


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("kind", "part", "command"),
    [
        ("run", "chance of winning", ["run", "out", "--resume"]),
        ("tournament", "basic", ["tournament", "--out", "out", "--resume"]),
    ],
)
def test_a_real_change_is_named_and_can_be_accepted(
    monkeypatch, capfd, kind, part, command, version
):
    shutil.copytree(SAMPLES / f"stopped-{kind}-v{version}", "out")
    before = stored(f"out/{kind}.json")
    monkeypatch.setitem(CHANGES, part, ["is bolder"])
    status, _, err = chicago(capfd, *command)
    change = f"{part}, from version 2, is bolder"
    assert (status, change in err, "--accept-changes" in err) == (2, True, True)
    assert stored(f"out/{kind}.json") == before

    assert chicago(capfd, *command, "--accept-changes").code == 0
    after = stored(f"out/{kind}.json")
    assert (after["accepted_changes"], after["parts"][part]) == ([change], 2)
    assert f"it was resumed although {change}" in chicago_lab.reproduce("out")["changed"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_change_to_an_unused_part_stops_nothing(monkeypatch, version):
    monkeypatch.setitem(CHANGES, "search", ["is bolder"])
    chicago_lab.run(shutil.copytree(SAMPLES / f"stopped-run-v{version}", "out"), resume=True)
    assert "accepted_changes" not in stored("out/run.json")
    assert Path("out/results.json").exists()


def test_a_first_release_folder_still_knows_its_plug_in_and_its_model(capfd):
    for folder in ("same", "edited"):
        shutil.copytree(SAMPLES / "stopped-tournament-v1-own-agents", folder)
    assert chicago(capfd, "tournament", "--out", "same", "--resume").code == 0
    Path("bot.py").write_text(BOT.replace("min", "max"))
    status, _, err = chicago(capfd, "tournament", "--out", "edited", "--resume")
    assert (status, err.count("has changed"), "bot.py:Bot) has changed" in err) == (2, 1, True)


def test_a_first_release_label_cannot_be_given_to_another_built_in():
    shutil.copytree(SAMPLES / "stopped-tournament-v1", "out")
    agents = [{"agent": "random", "label": "heuristic"}, "basic"]
    settings = stored("out/tournament.json")["settings"] | {"agents": agents}
    with pytest.raises(ValueError, match=r"heuristic was heuristic.* and is now random"):
        chicago_lab.tournament(out="out", resume=True, **settings)


def test_accepting_changes_needs_a_resume():
    with pytest.raises(ValueError, match="add --resume"):
        chicago_lab.tournament(["basic", "random"], accept_changes=True)


def test_a_first_release_sweep_resumes_although_its_variants_have_gained_keys():
    chicago_lab.run(shutil.copytree(SAMPLES / "stopped-sweep-v1", "out"), resume=True)
    assert [row["agent"] for row in stored("out/results.json")["standings"]] == ["taught"]


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("Champion", "Champion(version=1)"),
        ("champion(samples=8)", "champion(samples=8, version=1)"),
        ("search(playout=ppo)", "search(playout=ppo(version=1), version=1)"),
        ("a/b(partner=mixed(call=champion))", "a/b(partner=mixed(call=champion(version=1)))"),
        ("bot.py:Bot(partner=champion)", "bot.py:Bot(partner=champion)"),
        ("runs/champion", "runs/champion"),
    ],
)
def test_a_stored_name_means_the_agent_of_its_time(then, now):
    assert as_released(then, 1) == now


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("typed", [[], ["champion", "mixed(trick=ppo)", "--games", "40"]])
def test_a_stored_tournament_goes_on_with_its_champion(capfd, typed, version):
    sample = SAMPLES / f"champion-tournament-v{version}"
    shutil.copytree(sample, "out", ignore=shutil.ignore_patterns("results.json"))
    for _ in range(2):  # the second finds the folder as this release writes it
        Path("out/results.json").unlink(missing_ok=True)
        assert chicago(capfd, "tournament", *typed, "--out", "out", "--resume").code == 0
        assert Path("out/games.csv").read_bytes() == (sample / "games.csv").read_bytes()
    assert chicago_lab.reproduce(sample)["verdict"] == "identical"


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_run_goes_on_with_its_champion(version):
    sample = SAMPLES / f"champion-run-v{version}"
    assert resolve(sample).partner.fingerprint() == resolve("champion(version=1)").fingerprint()
    shutil.copytree(sample, "out", ignore=shutil.ignore_patterns("results.json"))
    config = read_file(sample / "config.yaml").data
    del config["version"]  # as its user wrote it
    results = chicago_lab.run(config, "out", resume=True)
    assert results["standings"] == stored(sample / "results.json")["standings"]
    assert "accepted_changes" not in stored("out/run.json")
    chicago_lab.reproduce(sample, "again")
    assert load_model(Path("again")).partner == "champion(version=1)"


def test_a_stored_search_for_a_best_response_goes_on_with_its_champion():
    sample = SAMPLES / "champion-exploit-v2"
    shutil.copytree(sample, "out", ignore=shutil.ignore_patterns("best-response.json"))
    found = chicago_lab.exploit("champion", "out", steps=1, games=10, resume=True)
    then = stored(sample / "best-response.json")
    assert found["best_response"] == then["best_response"]
    assert all(reply in found["known_replies"] for reply in then["known_replies"])


@pytest.mark.parametrize("version", [1, 2])
def test_a_saved_game_goes_on_with_its_champion(version):
    saved = load_game(SAMPLES / f"records/saved-champion-game-v{version}.json")
    assert saved.rivals == (f"champion({version=})",)


@pytest.mark.parametrize(("version", "rival"), [(2, "search(version=1)"), (3, "search")])
def test_a_saved_game_goes_on_with_its_search(version, rival):
    assert load_game(SAMPLES / f"records/saved-search-game-v{version}.json").rivals == (rival,)


def test_a_run_of_the_search_with_uneven_beliefs_goes_on_once_the_change_is_accepted():
    shutil.copytree(SAMPLES / "search-run-v4", "run", ignore=shutil.ignore_patterns("results.json"))
    with pytest.raises(ValueError, match="no longer favours the ranks"):
        chicago_lab.run("run", resume=True)
    results = chicago_lab.run("run", resume=True, accept_changes=True)
    stored = json.loads((SAMPLES / "search-run-v4/results.json").read_bytes())
    assert (results["games"], results["rules"]) == (stored["games"], stored["rules"])
    assert {row["agent"] for row in results["standings"]} == {
        row["agent"] for row in stored["standings"]
    }


def test_a_stored_run_and_its_tournament_go_on_with_their_search(capfd):
    sample = SAMPLES / "search-run-v3"
    shutil.copytree(sample, "run", ignore=shutil.ignore_patterns("results.json"))
    only_the_tournament = shutil.ignore_patterns("results.json", "run.json", "config.yaml")
    shutil.copytree(sample, "tournament", ignore=only_the_tournament)
    chicago_lab.run("run", resume=True)
    assert chicago(capfd, "tournament", "--out", "tournament", "--resume").code == 0
    for folder in ("run", "tournament"):
        assert Path(folder, "games.csv").read_bytes() == (sample / "games.csv").read_bytes()
    assert chicago_lab.reproduce(sample)["verdict"] == "identical"


def test_a_released_models_partner_keeps_its_search():
    meant = [as_stored("mixed(trick=search)", "model", version) for version in (3, 4)]
    assert meant == ["mixed(trick=search(version=1))", "mixed(trick=search)"]

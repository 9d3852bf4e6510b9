"""A trial keeps the settings that it ran with, whatever Optuna would propose today."""

import json
import shutil
from pathlib import Path

import pytest

import chicago_lab
from chicago_lab.configs.reader import read_file
from support.runs import tiny, write_bot

optuna = pytest.importorskip("optuna")
SAMPLES = Path(__file__).parents[2] / "samples"
RATE, EPOCHS, HIDDEN = "train.ppo.learning_rate", "train.ppo.epochs", "train.network.hidden"
SPACE = {RATE: {"low": 1e-4, "high": 1e-2, "log": True}, HIDDEN: [[4], [2, 2], [3]]}


def search(space=SPACE, trials=2):
    return tiny(steps=256, checkpoints=1) | {
        "tune": {"trials": trials, "at_once": 2, "space": space}
    }


def stored(path):
    return json.loads(Path(path).read_bytes())


def settings_in(results):
    return [trial["settings"] for trial in results["trials"]]


def ran_with(config):
    train = read_file(Path(config)).data["train"]
    ppo = train["ppo"]
    return {
        RATE: ppo["learning_rate"][0],
        EPOCHS: ppo["epochs"],
        HIDDEN: train["network"]["hidden"],
    }


def assert_results_are_what_ran(results, folder):
    for trial in results["trials"]:
        assert (
            trial["settings"].items() <= ran_with(f"{folder}/{trial['folder']}/config.yaml").items()
        )
    assert ran_with(f"{folder}/best.yaml") == ran_with(
        f"{folder}/{results['best']['folder']}/config.yaml"
    )


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch, no_reports):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def change_optuna(monkeypatch):
    """From the call on, the sampler proposes other settings from the same seed."""
    sampler = optuna.samplers.TPESampler

    def other(seed, **options):
        return sampler(seed=seed ^ 1, **options)

    return lambda: monkeypatch.setattr(optuna.samplers, "TPESampler", other)


def test_a_search_is_extended_and_reproduced_under_another_optuna(change_optuna, monkeypatch):
    first = chicago_lab.tune(search(), "out")
    assert stored("out/run.json")["packages"]["optuna"] == optuna.__version__
    assert "optuna==" in Path("out/requirements.txt").read_text()
    change_optuna()
    assert chicago_lab.reproduce("out")["verdict"] == "identical"

    studies, create = [], optuna.create_study
    monkeypatch.setattr(
        optuna, "create_study", lambda **o: studies.append(create(**o)) or studies[0]
    )
    more = chicago_lab.tune(search(trials=3), "out", resume=True)
    assert more["trials"][:2] == first["trials"]
    assert_results_are_what_ran(more, "out")
    told = studies[0].get_trials(states=[optuna.trial.TrialState.COMPLETE])
    assert [trial.params[RATE] for trial in told] == [one[RATE] for one in settings_in(more)]
    assert len(studies[0].trials) == 5  # two proposals were set aside
    assert stored("out/search.json")["trials"] == [
        {"settings": settings, "optuna": optuna.__version__} for settings in settings_in(more)
    ]


@pytest.mark.parametrize("sample", ["stopped-search-v1", "stopped-search-v3", "search-log-v1"])
def test_a_stored_search_goes_on_under_another_optuna(sample, change_optuna):
    """Each has two finished trials and one that was started."""
    shutil.copytree(SAMPLES / sample, "out")
    change_optuna()
    results = chicago_lab.tune("out", resume=True)
    before = [ran_with(SAMPLES / sample / f"trials/{n}/config.yaml") for n in (1, 2, 3)]
    assert settings_in(results)[:3] == before
    assert_results_are_what_ran(results, "out")
    versions = [trial["optuna"] for trial in stored("out/search.json")["trials"]]
    logged = sample == "search-log-v1"
    assert versions == (["4.5.0"] * 4 if logged else [None] * 3 + [optuna.__version__])


def test_settings_that_a_config_holds_in_other_forms_are_found_without_a_log(change_optuna):
    bot = write_bot(Path())
    space = {
        "train.opponents": ["basic", bot, "random"],
        "train.partner.boldness": {"low": 1.0, "high": 3.0},
        "train.ppo.entropy.0": {"low": 0, "high": 0.1},
        "train.ppo.entropy.1": {"low": 0, "high": 0.1},
    }
    config = search(space)
    config["train"] |= {"partner": "heuristic", "decisions": ["trick"]}
    config["train"]["ppo"]["entropy"] = [0.01, 0]
    first = chicago_lab.tune(config, "out")
    Path("out/search.json").unlink(), Path("out/results.json").unlink()
    change_optuna()
    assert chicago_lab.tune("out", resume=True) == first


def test_finished_results_stand_unless_they_name_settings_that_never_ran(monkeypatch):
    first = chicago_lab.tune(search(), "out")
    with monkeypatch.context() as patch:
        patch.setattr("chicago_lab.runs.tune.play_tournament", None)
        assert chicago_lab.tune("out", resume=True) == first

    # As an earlier release left it, after a resume under another Optuna.
    wrong = stored("out/results.json")
    wrong["trials"][1]["settings"][RATE] = 0.005
    Path("out/results.json").write_text(json.dumps(wrong))
    Path("out/search.json").unlink()
    assert chicago_lab.tune("out", resume=True) == first == stored("out/results.json")


def test_a_search_that_was_stopped_while_it_was_extended_is_not_reproduced(monkeypatch):
    chicago_lab.tune(search(trials=1), "out")
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("chicago_lab.runs.tune.make_runs", None)
        chicago_lab.tune(search(trials=2), "out", resume=True)
    with pytest.raises(ValueError, match="unfinished; finish it with: chicago tune"):
        chicago_lab.reproduce("out")


@pytest.mark.parametrize(
    ("sample", "file", "old", "new", "message"),
    [
        ("search-log-v1", "search.json", '"version": 1', '"version": 2', "upgrade chicago-lab"),
        ("search-log-v1", "search.json", "ppo.epochs", "ppo.games", "damaged; delete it"),
        ("stopped-search-v1", "trials/1/config.yaml", "rollout: 8", "rollout: 9", "undo any edit"),
    ],
)
def test_settings_that_cannot_be_known_are_refused(sample, file, old, new, message):
    path = shutil.copytree(SAMPLES / sample, Path("out")) / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        chicago_lab.tune("out", resume=True)


def test_a_best_response_keeps_its_start_and_its_replies(monkeypatch):
    settings = {"rules": "tiny", "steps": 1, "games": 10, "overrides": {"train.ppo.games": 8}}
    settings["samples"] = 8
    first = chicago_lab.exploit("basic", "out", **settings)
    monkeypatch.setattr("chicago_lab.runs.hunt.Hunt._starts", lambda *_: ["ppo"])
    with monkeypatch.context() as patch:
        patch.setattr("chicago_lab.runs.replies.play_tournament", None)
        assert chicago_lab.exploit("basic", "out", resume=True, **settings) == first
    Path("out/best-response.json").write_text('{"version": 1}')
    with pytest.raises(ValueError, match="damaged; delete it"):
        chicago_lab.exploit("basic", "out", resume=True, **settings)
    Path("out/best-response.json").unlink()
    assert chicago_lab.exploit("basic", "out", resume=True, **settings) == first

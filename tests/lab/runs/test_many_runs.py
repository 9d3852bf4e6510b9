import csv
import json
import re
import shutil

import numpy as np
import pytest

import chicago_lab
from chicago_lab.configs.reader import as_yaml
from support.command import chicago
from support.runs import tiny

pytestmark = pytest.mark.slow

SWEEP = tiny(steps=512, checkpoints=2) | {
    "seeds": 2,
    "variants": {"all": None, "<b>=calls$": {"train.decisions": "call"}},
}
SEARCH = tiny(steps=256, checkpoints=1) | {
    "tune": {
        "trials": 4,
        "at_once": 2,
        "space": {
            "train.ppo.gae_lambda": {"low": 0, "high": 1},
            "train.ppo.epochs": {"low": 1, "high": 3},
            "train.network.hidden": [[8], [4, 4]],
        },
    }
}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    return folder, chicago_lab.run(SWEEP, folder)


def test_a_sweep_is_summed_up_across_seeds_and_on_shared_deals(sweep):
    folder, results = sweep
    for row in results["standings"]:
        rates = [run["win_rate"] for run in row["runs"]]
        assert [run["seed"] for run in row["runs"]] == [3, 4]
        assert row["win_rate"] == pytest.approx(np.mean(rates))
        assert 0 <= row["ci95"][0] < row["win_rate"] < row["ci95"][1] <= 1
    (difference,), (first, second) = results["differences"], results["standings"]
    assert difference["difference"] == pytest.approx(first["win_rate"] - second["win_rate"])
    (low, high), over_deals = difference["ci95"], difference["ci95_deals"]
    assert -1 <= low <= over_deals[0] < difference["difference"] < over_deals[1] <= high <= 1
    assert -1 <= difference["ci95_seeds"][0] <= difference["ci95_seeds"][1] <= 1
    settings = [
        json.loads(path.read_text())["settings"] for path in folder.rglob("tournament.json")
    ]
    assert [one["seed"] for one in settings] == [3] * 4


def test_seeds_that_play_alike_keep_the_interval_of_their_deals(sweep):
    """No call is ever made in these short games, so each policy plays just as its partner."""
    calls = sweep[1]["standings"][0]
    assert [run["ci95"] for run in calls["runs"]] == [calls["ci95"]] * 2


def test_each_run_has_a_linked_report_that_says_what_it_learned(sweep):
    folder, results = sweep
    links = re.findall(r'href="([^"]+/report.html)"', (folder / "report.html").read_text("utf-8"))
    assert links == sorted(
        f"{run['folder']}/report.html" for row in results["standings"] for run in row["runs"]
    )
    page = (folder / links[-1]).read_text("utf-8")
    assert "learned the calls by ppo, against basic; 2 players" in page
    assert "Its partner, basic, plays the discards and tricks." in page


def test_the_report_has_each_plot_with_its_data_and_keeps_names_as_text(sweep):
    folder, _ = sweep
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert "&lt;b&gt;=calls$" in page.replace("<wbr>", "")
    assert ["95%" in caption for caption in re.findall("<figcaption>(.*)", page)] == [True] * 7
    for name in (
        "variants",
        "factors",
        "learning-curve",
        "calls",
        "keeps",
        "breaks",
        "disagreement",
    ):
        assert (folder / "plots" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        with (folder / "plots" / f"{name}.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        assert rows
        assert all(float(r["low"]) <= float(r["rate"]) <= float(r["high"]) for r in rows)


def test_a_sweep_resumes_on_workers_to_the_same_results(sweep, tmp_path, monkeypatch, capfd):
    folder = shutil.copytree(sweep[0], tmp_path / "copy")
    shutil.rmtree(folder / "1-all/seed-4")
    (folder / "results.json").unlink()
    status, out, _ = chicago(capfd, "run", folder, "--resume", "--workers", 2)
    assert (status, "Paired differences" in out) == (0, True)
    for name in ("results.json", "1-all/seed-4/model.safetensors"):
        assert (folder / name).read_bytes() == (sweep[0] / name).read_bytes()


def test_a_search_resumes_and_measures_its_best_on_fresh_deals(
    tmp_path, monkeypatch, request, capfd
):
    pytest.importorskip("optuna")
    monkeypatch.setattr("chicago_lab.runs.batch.report", lambda run: (run / "report.html").touch())
    (tmp_path / "x.yaml").write_text(as_yaml(SEARCH))
    status, out, _ = chicago(capfd, "tune", tmp_path / "x.yaml", "--out", tmp_path / "a")
    assert (status, "on fresh deals" in out) == (0, True)
    assert 'href="trials/4/report.html"' in (tmp_path / "a/report.html").read_text(encoding="utf-8")
    results = json.loads((tmp_path / "a/results.json").read_text())
    settings = [trial["settings"] for trial in results["trials"]]
    assert all(0 < one["train.ppo.gae_lambda"] < 1 for one in settings)
    assert results["best"]["win_rate"] == max(trial["win_rate"] for trial in results["trials"])
    assert results["seed"] != SEARCH["seed"]

    request.getfixturevalue("no_reports")
    chicago_lab.tune(SEARCH, tmp_path / "b", overrides={"tune.trials": 2})
    assert chicago_lab.tune(SEARCH, tmp_path / "b", resume=True) == results
    chicago_lab.run(tmp_path / "a/best.yaml", tmp_path / "best")
    trial = tmp_path / "a" / results["best"]["folder"]
    assert (tmp_path / "best/results.json").read_text() == (trial / "results.json").read_text()

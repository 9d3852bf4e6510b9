"""One study of runs that were not planned together."""

import itertools
import json
import re
import shutil
import warnings
from pathlib import Path

import pandas as pd
import pytest

import chicago_lab
from chicago_lab.studies.factors import factors_of, matched_pairs
from support.command import chicago
from support.runs import tiny

SAMPLES = Path(__file__).parents[2] / "samples"
SHORT = {"target": 12, "chicago_minimum": None}


@pytest.fixture(scope="module", autouse=True)
def _no_drawing():
    with pytest.MonkeyPatch.context() as patch:
        for module in ("study", "training"):
            patch.setattr(f"chicago_lab.reports.{module}.save_plot", lambda *_: "")
        for job in ("run", "batch"):
            patch.setattr(
                f"chicago_lab.runs.{job}.report", lambda run, **_: (run / "report.html").touch()
            )
        yield


def play(folder, seed=0, agents=("heuristic", "basic"), games=120, players=2, **rules):
    tournament = {"agents": list(agents), "games": games}
    config = {"seed": seed, "players": players, "rules": SHORT | rules, "tournament": tournament}
    return chicago_lab.run(config, folder)


def study(tmp_path, *folders, **options):
    page = chicago_lab.report(*folders, out=tmp_path / "study", games=0, **options)
    results = json.loads((page.parent / "results.json").read_bytes())
    return results, page.read_text("utf-8").replace("<wbr>", "")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    top, rates = tmp_path_factory.mktemp("runs"), {}
    for players in (4, 2):
        for stake in (15, 5):
            for seed in (0, 1):
                folder = top / f"{players} players" / f"{stake}-{seed}"
                results = play(folder, seed, players=players, chicago_points=stake)
                own = next(row for row in results["standings"] if row["agent"] == "heuristic")
                rates[players, stake] = rates.get((players, stake), 0) + own["win_rate"] / 2
    return top, rates


def test_seeds_are_pooled_and_the_keys_that_differ_are_the_factors(runs, tmp_path):
    (top, rates), before = runs, contents(runs[0])
    results, page = study(tmp_path, top)
    assert contents(top) == before
    assert [(one["name"], one["levels"]) for one in results["factors"]] == [
        ("players", ["2", "4"]),
        ("chicago_points", ["5", "15"]),
    ]
    table = pd.read_csv(tmp_path / "study/table.csv").set_index(["players", "rules.chicago_points"])
    assert table["win_rate"].to_dict() == pytest.approx(rates)
    assert (list(table["seeds"]), {*table["seeds_are"]}) == ([2] * 4, {"deal seeds"})
    long_form = pd.read_csv(tmp_path / "study/runs.csv")
    means = long_form.groupby(["players", "rules.chicago_points"])["win_rate"].mean()
    assert (len(long_form), means.to_dict()) == (8, pytest.approx(rates))
    assert page.count("<table") == 2  # the variants, and the effects
    assert "beside its own fair share" in page


def test_effects_are_means_of_matched_pairs_and_agree_in_every_form(runs, tmp_path):
    top, rates = runs
    _, page = study(tmp_path, top)
    effects = pd.read_csv(tmp_path / "study/effects.csv").set_index("factor")
    assert effects["effect"].to_dict() == pytest.approx(
        {
            "players": sum(rates[4, s] - 0.25 - (rates[2, s] - 0.5) for s in (5, 15)) / 2,
            "chicago_points": sum(rates[n, 15] - rates[n, 5] for n in (2, 4)) / 2,
        },
        abs=1e-7,
    )
    tex = (tmp_path / "study/table.tex").read_text("utf-8").replace("$-$", "-").replace("\\%", "%")
    spans = [
        f"{100 * e.effect_low:+.1f} to {100 * e.effect_high:+.1f}" for e in effects.itertuples()
    ]
    for row in pd.read_csv(tmp_path / "study/table.csv").itertuples():
        spans += [f"{row.win_rate:.1%}", f"{100 * row.win_rate_low:.1f} to {row.win_rate_high:.1%}"]
    assert [span for span in spans if span not in page or span not in tex] == []


def test_a_sweep_and_a_study_of_it_say_the_same(tmp_path):
    config = {
        "seeds": 2,
        "rules": SHORT,
        "tournament": {"agents": ["heuristic", "basic"], "games": 40},
    }
    config["variants"] = {"usual": None, "bold": {"tournament.agents.0": "heuristic(boldness=3)"}}
    sweep = chicago_lab.run(config | {"grid": {"rules.draws": [2, 3]}}, tmp_path / "sweep")
    chicago_lab.report(tmp_path / "sweep", games=0)
    results, page = study(tmp_path, tmp_path / "sweep")
    assert [results[key] == sweep[key] for key in ("effects", "differences")] == [True, True]
    for name in ("table.csv", "table.tex", "effects.csv"):
        assert (tmp_path / "study" / name).read_bytes() == (tmp_path / "sweep" / name).read_bytes()
    assert re.findall(r'<th class="name">(\w+)', page)[:3] == ["variant", "draws", "entrant"]


def test_what_cannot_be_compared_is_named(runs, tmp_path):
    play(tmp_path / "in/a")
    shutil.copytree(tmp_path / "in/a", tmp_path / "in/copy")
    play(tmp_path / "in/b", games=20, draws=2, caller_leads=True, agents=("random", "basic"))
    play(tmp_path / "in/points", games=20, rounds=1)
    shutil.copytree(SAMPLES / "stopped-run-v3", tmp_path / "in/stopped")
    shutil.copytree(SAMPLES / "solve-v1", tmp_path / "in/solved")
    results, page = study(tmp_path, tmp_path / "in", tmp_path / "in/a")
    assert [len(row["runs"]) for row in results["standings"]] == [1, 1, 1]
    phrases = [
        "copy is left out, since it repeats",
        "stopped is unfinished",
        "solved is left out",
        "some for wins and others for points",
        "rules.draws, rules.caller_leads and entrant change together",
        "cannot be compared with",
    ]
    assert [phrase for phrase in phrases if phrase not in page] == []


def test_a_bot_that_was_edited_between_runs_is_not_pooled(tmp_path):
    for seed, move in enumerate(("min", "min", "max")):
        bot = tmp_path / str(seed) / "bot.py"
        bot.parent.mkdir()
        bot.write_text(f"class Bot:\n    def act(self, view): return {move}(view.moves)\n")
        agents = [{"agent": f"{bot}:Bot", "label": "mine"}, "basic"]
        play(tmp_path / f"runs/{seed}", seed, agents, games=4)
    results, page = study(tmp_path, tmp_path / "runs")
    assert {row["entrant"]: len(row["runs"]) for row in results["standings"]} == {
        "mine": 2,
        "mine #2": 1,
    }
    assert "The name mine stands for several agents" in page


def test_models_that_their_runs_store_under_one_name_are_told_apart(tmp_path):
    for seed, sample in enumerate(("run-v1", "policy-iteration-run-v3")):
        with warnings.catch_warnings(action="ignore"):  # they were trained under other rules
            play(tmp_path / f"in/{seed}", seed, ["basic", str(SAMPLES / sample)], games=4)
    results, _ = study(tmp_path, tmp_path / "in")
    assert [len(row["runs"]) for row in results["standings"]] == [1, 1]


def test_a_preset_can_be_crossed_with_a_rule(tmp_path):
    for preset, stake in itertools.product(("standard", "swedish"), (5, 15)):
        play(tmp_path / f"in/{preset}-{stake}", games=4, preset=preset, chicago_points=stake)
    results, _ = study(tmp_path, tmp_path / "in")
    effects = {(row["factor"], row["level"].split()[0], row["pairs"]) for row in results["effects"]}
    assert effects == {("rules", "swedish", 2), ("chicago_points", "15", 2)}


def test_equal_agents_have_no_effect_of_table_size_when_games_are_truncated(tmp_path):
    for players in (2, 4):
        play(tmp_path / f"in/{players}", 0, ["random"] * 2, 40, players, target=99, max_rounds=1)
    assert study(tmp_path, tmp_path / "in")[0]["effects"][0]["effect"] == 0


def test_damaged_runs_are_left_out_and_an_edited_config_makes_no_factor(tmp_path):
    for seed in range(5):
        play(tmp_path / f"in/{seed}", seed, games=8)
    config, games = tmp_path / "in/1/config.yaml", tmp_path / "in/2/games.csv"
    config.write_text(config.read_text().replace("target: 12", "target: 30"))
    games.write_text("".join(games.read_text().splitlines(True)[:5]))
    (tmp_path / "in/3/results.json").write_text('{"version": 1}')
    (tmp_path / "in/4/games.csv").unlink()
    (tmp_path / "in/results.json").write_text("[]")
    results, _ = study(tmp_path, tmp_path / "in")
    assert (results["seeds"], results["factors"], len(results["cautions"])) == ([0, 1], [], 4)
    (tmp_path / "in").rename(tmp_path / "moved")
    assert "are not where they were" in chicago_lab.report(tmp_path / "study").read_text("utf-8")


def test_a_rival_has_one_name_and_a_short_variant_says_what_its_lead_rests_on(tmp_path):
    play(tmp_path / "a", games=400)
    play(tmp_path / "b", games=40, agents=("basic", "basic"))
    chicago_lab.tournament(["random", "basic"], games=40, rules=SHORT, out=tmp_path / "c")
    _, page = study(tmp_path, *(tmp_path / name for name in "abc"))
    for text in (
        page,
        *((tmp_path / "study" / n).read_text("utf-8") for n in ("table.csv", "table.tex")),
    ):
        assert "#2" not in text
    assert page.count("rests only on the 20 shared deals") == 2


@pytest.mark.slow
def test_separate_training_runs_have_intervals_across_their_seeds(tmp_path):
    for seed in (1, 2, 3):
        chicago_lab.run(
            tiny(steps=256, checkpoints=1), tmp_path / f"runs/{seed}", overrides={"seed": seed}
        )
    results, page = study(tmp_path, tmp_path / "runs")
    (row,) = results["standings"]
    assert (row["deal_seeds"], results["intervals_span"]) == ([1, 2, 3], "seeds and deals")
    assert "Means over the training seeds 1, 2 and 3" in page


def test_the_command_never_writes_over_results(runs, tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    one, other = sorted(runs[0].glob("2 players/*-0"))
    status, out, err = chicago(capfd, "report", one, other, "--games", 0)
    assert (status, Path(out.strip()), "Each factor's effect" in err) == (
        0,
        Path("studies/study/report.html"),
        True,
    )
    (mine := Path("studies/study/plots/mine.pdf")).parent.mkdir(exist_ok=True)
    mine.touch()
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/mine.txt").touch()
    for arguments, message in (
        ((one, "--out", "studies/study"), "add --overwrite"),
        ((one, "--out", other, "--overwrite"), "which a study never changes"),
        ((one, "--out", other / "inner"), "which a study never changes"),
        ((one, "--out", "notes"), "holds other files"),
        ((one, "notes"), "holds no finished run"),
        ((one, "nowhere"), "there is no folder"),
        ((one, other, "--against", "nobody"), "also takes a variant: chicago_points=5"),
    ):
        status, _, err = chicago(capfd, "report", *arguments)
        assert (status, message in err) == (2, True), err
    assert (
        chicago(capfd, "report", one, "--out", "studies/study", "--overwrite", "--games", 0)[0] == 0
    )
    assert [path.name for path in Path("studies").iterdir()] == ["study"]
    assert not Path("studies/study/effects.csv").exists()
    assert mine.exists()


def test_a_key_of_one_learner_is_compared_only_within_it():
    variants = [{"learner": "ppo", "rate": 2}, {"learner": "ppo", "rate": 1}, {"learner": "other"}]
    learner, rate = factors = factors_of(variants)
    assert list(matched_pairs(factors, rate, "2")) == [(0, 1)]
    assert list(matched_pairs(factors, learner, "other")) == [(2, 0), (2, 1)]

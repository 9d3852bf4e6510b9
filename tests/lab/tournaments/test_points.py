"""A game with `rounds` is ranked by points, wherever agents are compared."""

import csv
import json

import numpy as np
import pytest

import chicago_lab
from chicago_env.records import Record
from chicago_lab.runs.tournament import play_into
from chicago_lab.statistics.intervals import points_interval
from chicago_lab.statistics.measures import POINTS
from chicago_lab.terminal.runs import print_run
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.games_csv import read_deals
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.returns import stakes_of
from chicago_lab.tournaments.settings import checked_settings
from chicago_lab.tournaments.summary import rules_phrase
from support.bots import BOTS
from support.runs import tiny

FIELD = ["random", "basic", "heuristic"]
ONE_ROUND = {"rounds": 1, "chicago_minimum": None}


class Gambler:
    """Always calls, so its score falls ever further below zero."""

    def act(self, view):
        return "chicago" if "chicago" in view.moves else next(iter(view.moves))


def play(folder, agents, **settings):
    plan = Plan(checked_settings(agents=agents, **settings))
    results = play_into(plan, folder, Execution(), report=False).results
    with (folder / "games.csv").open(encoding="utf-8") as file:
        return results, list(csv.DictReader(file))


def records_in(folder):
    return [Record.load(path) for path in sorted((folder / "records").glob("*.json"))]


@pytest.mark.parametrize("players", [2, 3])
def test_a_return_is_the_score_less_the_mean_of_the_others(tmp_path, players):
    results, games = play(tmp_path, FIELD, players=players, rules="mini", games=60)
    returns = {agent: [] for agent in FIELD}
    for game in games:
        scores = np.array([int(game[f"score_{seat}"]) for seat in range(players)])
        for seat, score in enumerate(scores):
            returns[game[f"agent_{seat}"]].append(score - np.delete(scores, seat).mean())
    means = {agent: np.mean(own) for agent, own in returns.items()}
    assert [row["agent"] for row in results["standings"]] == sorted(means, key=means.get)[::-1]
    deals, stakes = read_deals(tmp_path), stakes_of(results["rules"])
    for row in results["standings"]:
        assert row["points"] == pytest.approx(means[row["agent"]])
        own, games = deals.means(POINTS, row["entrant"]), deals.schedule.games_a_deal[0]
        assert row["points_ci95"] == pytest.approx(points_interval(own, games, stakes)[1:])


@pytest.mark.parametrize(("max_rounds", "outcome"), [(2, "tied"), (1, "truncated")])
def test_a_tie_is_no_truncation(tmp_path, max_rounds, outcome):
    rules = {"preset": "tiny", "rounds": 2, "max_rounds": max_rounds}
    results, games = play(tmp_path, ["basic", "random"], rules=rules, games=40, records=40)
    ends = [record.views[0] for record in records_in(tmp_path)]
    said = ["truncated" if v.truncated else "tied" if v.winner is None else "won" for v in ends]
    assert [game["outcome"] for game in games] == said
    assert results[outcome] == results["tied"] + results["truncated"] == said.count(outcome) > 0


@pytest.mark.slow
def test_a_lead_beyond_the_target_keeps_its_interval():
    rules = ONE_ROUND | {"rounds": 10, "target": 100, "chicago_points": 100}
    best = chicago_lab.tournament(["basic", Gambler], rules=rules, games=40)["standings"][0]
    assert 400 < best["points_ci95"][0] < best["points"] < best["points_ci95"][1]


def test_a_forfeit_costs_more_than_any_game_could(tmp_path):
    results, games = play(
        tmp_path, [f"{BOTS}:Faulty(card=Ac)", "basic"], rules="mini", forfeit=True, games=60
    )
    played = [game for game in games if "forfeited" not in game["outcome"]]
    most = stakes_of(results["rules"]).most
    leads = [
        (int(game["score_0"]) - int(game["score_1"])) * (1 if game["agent_0"] == "basic" else -1)
        for game in played
    ]
    assert (results["forfeited"] > 0, max(map(abs, leads)) <= most) == (True, True)
    expected = (sum(leads) + most * results["forfeited"]) / 60
    assert results["standings"][0]["points"] == pytest.approx(expected)


def test_a_sequential_test_is_refused():
    with pytest.raises(ValueError, match="give a number of games instead"):
        chicago_lab.tournament(FIELD[:2], rules="tiny", sequential=True)


@pytest.mark.slow
def test_points_lost_to_resets_have_their_own_entry(tmp_path):
    rules = {"four_of_a_kind": "both", "ranks": 4, "rounds": 3}
    results, _ = play(tmp_path, FIELD[1:], rules=rules, games=20, records=20)
    lost = dict.fromkeys(FIELD[1:], 0)
    for record in records_in(tmp_path):
        for seat, name in enumerate(record.names):
            points = (e.points for e in record.events() if (e.kind, e.seat) == ("points", seat))
            lost[name] += record.scores[seat] - sum(points)
    assert max(lost.values()) < 0
    assert {why["agent"]: why["mean_points"]["resets"] for why in results["why"]} == pytest.approx(
        {name: total / 20 for name, total in lost.items()}
    )


def test_rules_that_a_file_leaves_out_are_named_where_they_differ_from_the_preset():
    rules = {"preset": "mini", "suits": 4}
    stored = chicago_lab.tournament(FIELD[:2], rules=rules, games=2)["rules"]
    assert rules_phrase("cards", stored) == "mini rules with suits=4"


@pytest.mark.slow
def test_a_sweep_of_runs_is_judged_and_reported_by_points(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("chicago_lab.runs.batch.report", lambda run: (run / "report.html").touch())
    variants = {"calls": {"train.decisions": "call"}, "all": None}
    config = tiny(steps=768, checkpoints=3) | {"rules": ONE_ROUND, "variants": variants}
    results = chicago_lab.run(config, tmp_path)
    first, second = results["standings"]
    assert first["points"] > second["points"]
    (lead,) = results["differences"]
    assert lead["points_difference"] == pytest.approx(first["points"] - second["points"])
    for row in (first, second):
        record = json.loads((tmp_path / row["runs"][0]["folder"] / "training.json").read_bytes())
        points = {point["step"]: point["points"] for point in record["curve"][1:]}
        assert points[record["best_step"]] == max(points.values())
    print_run(results)
    written = [(tmp_path / name).read_text("utf-8") for name in ("report.html", "table.tex")]
    for text in (capsys.readouterr().out, *written):
        assert ("Mean return of trained" in text, "win rate" in text) == (True, False)


@pytest.mark.slow
def test_a_search_keeps_the_trial_with_most_points(tmp_path, no_reports):
    pytest.importorskip("optuna")
    search = {"trials": 3, "space": {"train.ppo.learning_rate": {"low": 0.001, "high": 0.1}}}
    config = tiny(steps=256, checkpoints=1) | {"rules": ONE_ROUND, "tune": search}
    results = chicago_lab.tune(config, tmp_path)
    assert results["best"]["points"] == max(trial["points"] for trial in results["trials"])

"""Watching finds the habits that were planted in a policy."""

import csv
import json

import pytest

import chicago_lab
from chicago_lab.studies.behaviour import Watcher

BOTS = '''
import chicago_agents
from chicago_env import hand_category

BASIC = chicago_agents.make("basic")

class Planted:
    """Calls only on lead, and throws away a hand with one pair at the second draw."""

    value_unit = "win chance"

    def __init__(self, claim=0.5):
        self.claim = claim

    def act(self, view):
        if view.phase == "call":
            return "chicago" if view.seat != view.dealer and "chicago" in view.moves else "pass"
        if view.phase == "discard" and view.draw == 2 and hand_category(view.hand) == "pair":
            return max(view.moves, key=len)
        return "keep" if view.phase == "discard" else BASIC.act(view)

    def move_values(self, view):
        return dict.fromkeys(view.moves, self.claim)
'''
RULES = {"rounds": None, "target": 15, "chicago_minimum": None, "chicago_points": 2}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    top = tmp_path_factory.mktemp("watched")
    (top / "bots.py").write_text(BOTS)
    planted = f"{top / 'bots.py'}:Planted"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("chicago_lab.runs.run.report", lambda folder, **_: None)
        for name, agents in {
            "honest": [planted, planted],
            "boastful": [f"{planted}(claim=0.9)", planted],
            "basic": ["basic", "basic"],
        }.items():
            entrants = [{"agent": agents[0], "label": name}, agents[1]]
            chicago_lab.run(
                {"rules": RULES, "tournament": {"agents": entrants, "games": 2}}, top / name
            )
    return {name: [top / name] for name in ("honest", "boastful", "basic")}


def rates(behaviour, figure, panel):
    return {
        r["case"]: r["rate"] for r in behaviour.rows if (r["figure"], r["panel"]) == (figure, panel)
    }


def test_calls_discards_and_disagreements_are_those_planted(folders):
    found = Watcher(folders, games=120, against="basic").behaviour("honest")
    assert rates(found, "calls", "the first trick") == {
        "leads anyway": 1
    }  # then none is left to call
    assert rates(found, "breaks", "draw 2")["pair, 2 to 6"] == 1
    assert {*rates(found, "breaks", "draw 1").values()} == {0}
    assert {*rates(found, "keeps", "draw 3").values()} == {1}
    assert {*rates(found, "disagreement", "cards played").values()} == {0}
    assert min(rates(found, "disagreement", "discards").values()) > 0.5


def test_calls_and_their_success_are_counted_as_a_tournament_counts_them(tmp_path, no_reports):
    rules = RULES | {"caller_leads": True, "chicago_points": 15}
    config = {"rules": rules, "tournament": {"agents": ["heuristic", "basic"], "games": 6000}}
    why = next(w for w in chicago_lab.run(config, tmp_path)["why"] if w["agent"] == "heuristic")
    found = Watcher({"it": [tmp_path]}, games=3000, in_depth=False).behaviour("it")
    success = found.overall("call-success")
    assert success["cases"] / 3000 == pytest.approx(why["calls"] / 6000, rel=0.15)
    assert success["rate"] == pytest.approx(why["calls_made"] / why["calls"], abs=0.06)
    assert rates(found, "calls", "the first trick").keys() == {"leads anyway", "leads by calling"}


@pytest.mark.slow
def test_an_overconfident_estimate_is_caught_and_a_true_one_is_not(folders):
    watcher, covered = Watcher(folders, games=160, against="basic"), {}
    for name in ("honest", "boastful"):
        (row,) = (row for row in watcher.behaviour(name).rows if row["figure"] == "calibration")
        covered[round(row["estimate"], 3)] = row["low"] <= row["estimate"] <= row["high"]
    assert covered == {0.5: True, 0.9: False}


def test_slow_and_faulty_agents_are_watched_only_when_asked(tmp_path, no_reports):
    for name, forfeit in (("slow", False), ("faulty", True)):
        closing = {"agents": ["heuristic", "basic"], "games": 2, "forfeit": forfeit}
        chicago_lab.run({"tournament": closing}, tmp_path / name)
    (tmp_path / "slow/times.json").write_text(
        json.dumps({"version": 1, "seconds_per_move": {"x": 1}})
    )
    variants = {name: [tmp_path / name] for name in ("slow", "faulty")}
    for games in (None, 5):
        found = Watcher(variants, games, in_depth=False).behaviours(list(variants)).values()
        assert ["give --games" in one.left_out for one in found] == [games is None] * 2


@pytest.mark.slow
def test_each_figure_names_every_variant_that_it_can_show(folders, tmp_path):
    page = chicago_lab.report(
        *(own[0] for own in folders.values()), out=tmp_path, games=100, workers=2
    )
    names = {
        row["agent"] for row in json.loads((tmp_path / "results.json").read_bytes())["standings"]
    }
    for figure in ("calls", "keeps", "breaks", "disagreement", "calibration"):
        assert (tmp_path / f"plots/{figure}.pdf").read_bytes().startswith(b"%PDF")
        with (tmp_path / f"plots/{figure}.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        absent = names - {row["variant"] for row in rows}
        assert len(absent) == (figure == "calibration")
    text = page.read_text("utf-8")
    assert f"too few estimates to check for {absent.pop()}" in text
    assert "the likeliest one of champion" in text


def test_a_tournaments_bot_is_not_watched_once_it_has_been_edited(tmp_path):
    (bot := tmp_path / "bot.py").write_text(
        "class Bot:\n    act = lambda _, view: min(view.moves)\n"
    )
    chicago_lab.tournament([f"{bot}:Bot", "basic"], games=2, rules=RULES, out=tmp_path / "out")
    watcher = Watcher({"it": [tmp_path / "out"]}, games=2, in_depth=False)
    assert not watcher.behaviour("it").left_out
    bot.write_text(bot.read_text().replace("min", "max"))
    assert "has changed since its tournament" in watcher.behaviour("it").left_out

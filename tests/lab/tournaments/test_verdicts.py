"""What is said of a tournament is what its numbers show."""

import csv
import random
import re

import pytest

from chicago_agents import make
from chicago_env.records import Record
from chicago_lab import tournament
from chicago_lab.runs.tournament import play_into
from chicago_lab.terminal.standings import print_results
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.settings import checked_settings
from chicago_lab.tournaments.summary import rules_phrase
from chicago_lab.tournaments.verdicts import verdict


class Flaky:
    """Plays as `heuristic`, but fails on 2% of its moves."""

    def __init__(self, seed):
        self.chance, self.bot = random.Random(seed), make("heuristic")

    def act(self, view):
        return 1 / 0 if self.chance.random() < 0.02 else self.bot.act(view)


def printed(capsys, agents, **settings):
    results = tournament(agents, **settings)
    print_results(results)
    return results, capsys.readouterr().out


def test_the_table_and_the_rules_are_named(capsys):
    rules = {"preset": "swedish", "target": 9}
    _, out = printed(capsys, ["basic", "random"], players=3, games=6, rules=rules)
    assert "3 players, swedish rules with target=9;" in out
    assert rules_phrase("dice", {"dice": 3, "rolls": 1}) == "standard dice rules with dice=3"


@pytest.mark.slow
def test_a_challenger_is_set_against_each_rival_and_the_rivals_are_not_ranked(capsys):
    agents = ["basic", "random", "heuristic", "basic"]
    results, out = printed(capsys, agents, players=4, games=3000, format="challenger")
    rate = results["lineups"][1]["standings"][0]["win_rate"]
    assert re.search(rf"\nheuristic +{rate:.1%}", out)
    assert "Standings" not in out
    assert "than random; and worse than heuristic; and not shown to differ from basic #2" in out


@pytest.mark.slow
def test_forfeits_are_said_to_decide_and_their_points_add_up():
    results = tournament([Flaky, "basic"], games=60, forfeit=True)
    basic, flaky = results["standings"]
    assert verdict(results) == (
        f"Forfeits decided this result: basic is ahead because Flaky forfeited {flaky['forfeits']} "
        f"of the 60 games. Of the {60 - flaky['forfeits']} games won in play, basic won "
        f"{basic['wins'] - flaky['forfeits']} and Flaky {flaky['wins']}."
    )
    for why in results["why"]:
        assert sum(why["mean_points"].values()) == pytest.approx(why["mean_score"])


def test_forfeits_in_a_field_may_have_decided_who_came_first():
    results = tournament([Flaky, "basic", "random"], games=20, forfeit=True)
    assert verdict(results).endswith("of the 60 games, and may have decided who came first.")


def test_a_sequential_test_gives_the_winners_lead_and_no_plain_interval(capsys):
    results, out = printed(capsys, ["basic", "heuristic"], sequential=True)
    lead, (low, high) = (results["sequential"][key] for key in ("lead", "ci95"))
    assert f"The lead of heuristic is +{-100 * lead:.1f} percentage points" in out
    assert re.findall(r"(\S+) to ([+\d]\S*\d)", out) == [
        (f"+{-100 * high:.1f}", f"+{-100 * low:.1f}")
    ]


def test_nobody_is_better_at_dice_whatever_the_interval_says():
    settings = {"game": "dice", "duplicate": False, "games": 50}
    runs = (tournament(["basic", "random"], seed=seed, **settings) for seed in range(200))
    fluke = next(results for results in runs if results["standings"][0]["ci95"][0] > 0.5)
    assert verdict(fluke) == "The dice game is pure luck: no agent plays it better than another."


def test_equals_are_tied(capsys):
    _, out = printed(capsys, ["basic", "random", "basic"], games=10)
    assert re.findall(r"^ ?(\d=?) +\S.*%.*\+/-", out, re.MULTILINE) == ["1=", "1=", "3"]
    assert "basic and basic #2 tied for the highest win rate" in out


@pytest.mark.slow
def test_a_round_robin_has_a_verdict_on_its_top_two_and_keeps_their_games(tmp_path):
    plan = Plan(checked_settings(agents=["random"] * 3 + ["basic", "heuristic"], games=200))
    results = play_into(plan, tmp_path, Execution(), report=False).results
    assert verdict(results).endswith("Head to head, heuristic is better than basic (95% level).")
    with (tmp_path / "games.csv").open(encoding="utf-8") as file:
        games = list(csv.DictReader(file))
    kept = {int(path.stem[5:]): Record.load(path) for path in (tmp_path / "samples").iterdir()}
    assert sorted(kept) == [1, 2, 3, 4, 10, 20]
    for number in (10, 20):
        assert set(kept[number].names) == {"basic", "heuristic"}
        assert kept[number].scores[0] == int(games[number - 1]["score_0"])

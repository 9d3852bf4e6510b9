"""Who plays whom, and the numbers that come out."""

import csv
import itertools
import json
from collections import Counter

import numpy as np
import pytest

from chicago_agents import make
from chicago_env.records import Record
from chicago_lab import tournament
from chicago_lab.statistics.intervals import rate_interval
from chicago_lab.statistics.measures import WIN_RATE
from chicago_lab.tournaments.games_csv import read_deals
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.schedule import Schedule
from chicago_lab.tournaments.settings import TournamentSettings
from support.bots import BOTS, First

FIELD = ["heuristic", "basic", "random", "heuristic(boldness=3)"]


def by_agent(rows):
    return {row["agent"]: row for row in rows}


def play(folder, **settings):
    played = play_tournament(TournamentSettings(**settings), folder)
    with (folder / "games.csv").open(encoding="utf-8", newline="") as file:
        return played.results, list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("entrants", "players", "format", "lineups", "orders"),
    [
        (2, 2, "auto", [(0, 1)], 2),
        (2, 4, "auto", [(0, 1, 1, 1)], 4),
        (2, 4, "round_robin", [(0, 0, 1, 1)], 6),
        (2, 3, "round_robin", [(0, 0, 1), (0, 1, 1)], 3),
        (3, 2, "auto", [(0, 1), (0, 2), (1, 2)], 2),
        (3, 3, "challenger", [(0, 1, 1), (0, 2, 2)], 3),
        (3, 4, "auto", [(0, 0, 1, 2), (0, 1, 1, 2), (0, 1, 2, 2)], 12),
        (4, 4, "auto", [(0, 1, 2, 3)], 24),
    ],
)
def test_line_ups_go_through_all_seat_orders(entrants, players, format, lineups, orders):
    schedule = Schedule(entrants, players, format, games=25)
    assert schedule.lineups == lineups
    every_order = {order for lineup in lineups for order in itertools.permutations(lineup)}
    assert sorted(map(tuple, schedule.seating.tolist())) == sorted(every_order)
    assert schedule.deals == -(-25 // orders)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_standings_are_those_of_the_listed_games(tmp_path, players):
    results, games = play(tmp_path, agents=FIELD[:3], players=players, games=100, seed=players)
    assert [int(game["game"]) for game in games] == list(range(1, results["games"] + 1))
    seats = Counter(game[f"agent_{seat}"] for game in games for seat in range(players))
    wins, deals = Counter(game["winner"] for game in games), read_deals(tmp_path)
    for row in results["standings"]:
        assert (row["games"], row["wins"]) == (seats[row["agent"]], wins[row["agent"]])
        assert row["win_rate"] == row["wins"] / row["games"]
        assert row["win_rate"] == pytest.approx(deals.means(WIN_RATE, row["entrant"]).mean())
        assert 0 <= row["ci95"][0] <= row["win_rate"] <= row["ci95"][1] <= 1
    assert [row["agent"] for row in results["standings"]] == FIELD[:3]
    assert [row["agent"] for row in results["ratings"]] == FIELD[:3]
    assert results == json.loads((tmp_path / "results.json").read_text())


def test_the_interval_and_the_variance_removed_are_those_of_the_deals(tmp_path):
    played = play_tournament(TournamentSettings(agents=FIELD[:2], games=2000), tmp_path)
    best, rates = played.results["standings"][0], read_deals(tmp_path).means(WIN_RATE, 0)
    assert best["ci95"] == pytest.approx(rate_interval(rates)[1:])
    assert played.results["head_to_head"]["matrix"][0][1]["ci95"] == pytest.approx(best["ci95"])
    separate = rates.mean() * (1 - rates.mean()) / 2
    assert best["variance_removed"] == pytest.approx(1 - rates.var(ddof=1) / separate, abs=1e-4)
    assert best["variance_removed"] > 0.15


def test_each_line_up_has_its_own_deals_so_a_round_robin_gains_too(tmp_path):
    agents = ["basic", "heuristic", "heuristic(boldness=0.5)", "heuristic(boldness=1.5)"]
    results, games = play(tmp_path, agents=agents, games=1000)
    tables = {(game["deal"], frozenset((game["agent_0"], game["agent_1"]))) for game in games}
    assert len(tables) == len({deal for deal, _ in tables}) == results["deals"] == 3000
    assert all(row["variance_removed"] > 0.1 for row in results["standings"])


@pytest.mark.slow
def test_why_agrees_with_the_records(tmp_path):
    results, games = play(tmp_path, agents=[FIELD[3], "basic"], games=20, records=20)
    points, drawn, calls = Counter(), 0, Counter()
    for path, game in zip(sorted((tmp_path / "records").iterdir()), games, strict=True):
        record = Record.load(path)
        assert record.scores == (int(game["score_0"]), int(game["score_1"]))
        seat = record.names.index(FIELD[3])
        views = (moment.views[seat] for moment in record.moments())
        for view in {view.round: view for view in views}.values():
            drawn += sum(view.drawn[seat])
            for source, _, award in (award for award in view.awards if award[1] == seat):
                points[source] += award
                calls[award > 0] += source == "chicago"
    why = by_agent(results["why"])[FIELD[3]]
    assert why["mean_points"] == pytest.approx({source: n / 20 for source, n in points.items()})
    assert why["mean_cards_drawn"] == pytest.approx(drawn / 20)
    assert (why["calls_made"], why["calls_lost"]) == (calls[True], calls[False])


@pytest.mark.parametrize(("game", "agent"), [("cards", "basic"), ("dice", "random")])
@pytest.mark.parametrize(("entrants", "players"), [(2, 2), (2, 3), (3, 4), (4, 3)])
def test_equal_players_score_exactly_equally_on_duplicates(game, agent, entrants, players):
    results = tournament([agent] * entrants, game=game, players=players, games=48)
    assert [row["agent"] for row in results["standings"]][:2] == [agent, f"{agent} #2"]
    for row in results["standings"]:
        assert row["ci95"][0] < row["win_rate"] == 1 / players < row["ci95"][1]
    assert {row["elo"] for row in results["ratings"]} == {0}
    assert results["head_to_head"]["matrix"][0][1]["share"] == 0.5


def test_without_duplicates_each_game_has_its_own_deal(tmp_path):
    results, games = play(tmp_path, agents=["basic"] * 2, games=200, duplicate=False)
    assert len({game["deal"] for game in games}) == results["deals"] == 200
    assert results["standings"][0]["wins"] != 100


def test_dice_takes_more_seats_its_own_rules_and_plug_ins():
    settings = {"game": "dice", "players": 6, "games": 12, "rules": {"dice": 3}, "duplicate": False}
    asked = tournament([First, f"{BOTS}:Batched"], **settings)
    plain = tournament(["basic", "basic"], **settings)
    assert [row["wins"] for row in asked["standings"]] == [
        row["wins"] for row in plain["standings"]
    ]
    assert asked["mean_rounds"] == 16


def test_truncated_games_are_counted_and_have_no_winner(tmp_path):
    results, games = play(tmp_path, agents=FIELD[:2], games=200, rules={"max_rounds": 7})
    cut = [game for game in games if game["outcome"] == "truncated"]
    assert 0 < len(cut) == results["truncated"] == results["standings"][0]["truncated"] < 200
    assert {game["winner"] for game in cut} == {""}
    assert sum(row["wins"] for row in results["standings"]) == 200 - len(cut)


def test_results_are_finite_when_nobody_ever_wins():
    results = tournament(FIELD[:3], games=1, rules={"max_rounds": 1, "target": 999})
    json.dumps(results, allow_nan=False)
    assert results["head_to_head"]["matrix"][0] == [None] * 3


def test_labels_objects_and_an_anchor():
    agents = [{"agent": "heuristic", "boldness": 2, "label": "bold"}, make("basic"), First()]
    ratings = by_agent(tournament(agents, games=20, anchor="basic")["ratings"])
    assert set(ratings) == {"bold", "basic", "First"}
    assert ratings["basic"]["elo"] == 0 > ratings["First"]["elo"]


def test_the_seed_decides_the_deals():
    first, again, other = (tournament(FIELD[1:3], games=50, seed=seed)["why"] for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("agents", "verdict", "better"),
    [
        (FIELD[:2], "first", "heuristic"),
        (FIELD[1::-1], "second", "heuristic"),
        (["basic"] * 2, "equal", None),
    ],
)
@pytest.mark.parametrize("players", [2, 4])
def test_the_sequential_test_stops_when_it_is_settled(agents, verdict, better, players):
    results = tournament(agents, players=players, sequential=True)
    test = results["sequential"]
    assert (test["verdict"], test["better"]) == (verdict, better)
    assert test["ci95"][0] < test["lead"] < test["ci95"][1]
    assert results["games"] < 2000
    shorter = tournament(agents, players=players, sequential=True, games=results["games"] - players)
    assert shorter["sequential"]["verdict"] == "undecided"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"agents": ["basic"]}, "2 to 32 agents"),
        ({"agents": "basic"}, "agents should be a valid list"),
        ({"players": 5}, "players must be a whole number from 2 to 4"),
        ({"players": 1, "game": "dice"}, "from 2 to 16"),
        ({"games": 0}, "games should be greater than or equal to 1"),
        ({"games": True}, "games must be a number"),
        ({"seed": -1}, "seed should be"),
        ({"game": "poker"}, "'cards' or 'dice'"),
        ({"gmes": 5}, "did you mean 'games'"),
        ({"rules": {"dice": 3}}, "unknown rule 'dice'"),
        ({"sequential": {"alfa": 0.1}}, "did you mean 'alpha'"),
        ({"sequential": True, "agents": FIELD}, "two agents, not 4"),
        ({"time_limit": np.nan}, "finite"),
        ({"anchor": "basik"}, "did you mean 'basic'"),
        ({"workers": 0}, "workers must be"),
        ({"batch_size": 0}, "batch_size must be"),
        ({"resume": True}, "needs a folder"),
        ({"agents": ["basic"] * 30, "players": 4}, "games a deal"),
    ],
)
def test_bad_settings_say_why_in_one_line(settings, message):
    with pytest.raises(ValueError, match=message) as raised:
        tournament(**{"agents": FIELD[:2]} | settings)
    assert "\n" not in str(raised.value)

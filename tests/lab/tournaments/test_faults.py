"""A plug-in that fails stops the tournament, or forfeits; no move is ever replaced."""

import csv
import signal

import pytest

from chicago_env.records import Record
from chicago_lab import TournamentStopped, tournament
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.settings import TournamentSettings
from support.bots import BOTS, First

SETTINGS = {"games": 24, "seed": 6, "rules": {"target": 10}}


def faulty(how, **more):
    return [{"agent": f"{BOTS}:Faulty", "how": how, "label": "mine", **more}, "basic"]


def games_in(folder):
    with (folder / "games.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("how", "reason", "traced"),
    [
        ("raise", "raised KeyError('my own bug')", True),
        ("exit", "raised SystemExit(0)", True),
        ("cheat", "made an illegal move 'chicago'", False),
        ("nothing", "returned None", False),
    ],
)
def test_a_fault_stops_play_with_the_name_the_seed_and_the_record(tmp_path, how, reason, traced):
    with pytest.raises(TournamentStopped) as raised:
        tournament(faulty(how), out=tmp_path, **SETTINGS)
    error, kept = raised.value, games_in(tmp_path)
    assert str(error).startswith(f"mine {reason}")
    assert f"game {len(kept) + 1}, seed 6" in str(error)
    assert ("bots.py" in error.trace) == traced
    assert "chicago_agents" not in error.trace
    (path,) = (tmp_path / "faults").glob("*.json")
    assert str(path) in str(error)
    record = Record.load(path)
    assert record == error.record
    assert not record.finished
    assert "As" in record.views[record.names.index("mine")].hand
    assert error.results["games"] == len(kept) // 2 * 2 > 0
    assert not (tmp_path / "results.json").exists()


def test_the_first_fault_is_the_same_for_any_batch_size():
    messages = set()
    for size in (1, 24):
        with pytest.raises(TournamentStopped) as raised:
            tournament(faulty("raise"), batch_size=size, **SETTINGS)
        messages.add(str(raised.value))
    assert len(messages) == 1


@pytest.mark.parametrize("method", ["__init__", "round_over"])
def test_faults_outside_act_count_too(method):
    broken = type("Broken", (First,), {method: lambda self, *view: 1 / 0})
    with pytest.raises(TournamentStopped, match="Broken raised ZeroDivisionError"):
        tournament([broken, "basic"])


def test_a_fault_at_dice():
    class Keeper:
        def act(self, view):
            return "keep"

    with pytest.raises(TournamentStopped, match="Keeper made an illegal") as raised:
        tournament([Keeper, "basic"], game="dice")
    assert not raised.value.record.finished
    assert tournament([Keeper, "basic"], game="dice", games=6, forfeit=True)["forfeited"] == 6


@pytest.mark.parametrize("players", [2, 4])
def test_forfeited_games_are_lost_counted_and_recorded(tmp_path, players):
    settings = TournamentSettings(
        agents=faulty("raise")[::-1], players=players, forfeit=True, **SETTINGS
    )
    results = play_tournament(settings, tmp_path).results
    forfeits = [game for game in games_in(tmp_path) if game["outcome"].startswith("forfeited")]
    assert {game["winner"] for game in forfeits} == {"basic"}
    assert {game[f"agent_{game['outcome'][-1]}"] for game in forfeits} == {"mine"}
    counts = {row["agent"]: row["forfeits"] for row in results["standings"]}
    assert counts == {"mine": len(forfeits), "basic": 0}
    assert results["forfeited"] == len(forfeits) == len(list(tmp_path.glob("faults/*.json")))


@pytest.mark.slow
def test_a_stopped_tournament_can_go_on_with_forfeits(tmp_path):
    with pytest.raises(TournamentStopped):
        tournament(faulty("raise"), out=tmp_path, **SETTINGS)
    resumed = tournament(faulty("raise"), out=tmp_path, resume=True, forfeit=True, **SETTINGS)
    assert resumed == tournament(faulty("raise"), forfeit=True, **SETTINGS)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="each overrun costs a process here")
def test_a_sleeping_plug_in_forfeits_just_as_one_that_raises():
    slept = tournament(faulty("sleep"), time_limit=1, forfeit=True, **SETTINGS)
    assert slept["forfeited"] > 0
    assert slept == tournament(faulty("raise"), forfeit=True, **SETTINGS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "reason"), [("spin", "overran its time limit of 1 s"), ("crash", "ended the process")]
)
def test_a_plug_in_that_never_returns_is_stopped(how, reason):
    with pytest.raises(TournamentStopped) as expected:
        tournament(faulty("raise"), **SETTINGS)
    with pytest.raises(TournamentStopped, match=f"mine {reason}") as raised:
        tournament(faulty(how), time_limit=1, batch_size=2, **SETTINGS)
    assert raised.value.results == expected.value.results

"""Results are the same for any workers and batch size."""

import functools
import random
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from chicago_agents import make
from chicago_agents.arena.arena import Arena
from chicago_agents.arena.plugin_seats import PluginSeats
from chicago_env.records import Record
from chicago_lab import tournament
from chicago_lab.tournaments.block import Block
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.pacing import Pacer
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.settings import TournamentSettings
from support.bots import BOTS

SHORT = {"max_rounds": 2, "target": 6}


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"agents": ["heuristic", "random", "basic"], "players": 4, "games": 50},
        {"agents": ["heuristic", "basic"], "players": 3, "sequential": True},
        {"agents": ["random"] * 3, "game": "dice", "duplicate": False, "games": 50},
        {"agents": [f"{BOTS}:Unseeded", f"{BOTS}:Seeded"], "games": 20, "rules": SHORT},
        {"agents": [f"{BOTS}:Faulty", "random"], "games": 40, "rules": SHORT, "forfeit": True},
    ],
)
def test_any_batch_size_gives_the_same_results(settings):
    expected = tournament(**settings)
    assert [tournament(**settings, batch_size=size) for size in (1, 7)] == [expected] * 2


class Last:
    def act(self, view):
        return list(view.moves)[-1]


@pytest.mark.slow
def test_workers_give_the_same_files_with_every_kind_of_plug_in(tmp_path):
    agents = [
        "random",
        f"{BOTS}:Unseeded",
        f"{BOTS}:Batched",
        Last,
        Last(),
        make(f"{BOTS}:Batched", 0),
    ]
    settings = TournamentSettings(agents=agents, games=40, rules=SHORT | {"max_rounds": 1})
    files = []
    for workers in (1, 2):
        (folder := tmp_path / str(workers)).mkdir()
        play_tournament(settings, folder, how=Execution(workers=workers))
        files.append([(folder / name).read_bytes() for name in ("results.json", "games.csv")])
    assert files[0] == files[1]


@pytest.mark.slow
def test_a_dead_workers_games_are_played_again(tmp_path):
    marker = tmp_path / "died"
    agents = [{"agent": f"{BOTS}:DiesOnce", "marker": str(marker)}, "basic"]
    results = tournament(agents, games=20, workers=2)
    assert marker.exists()
    assert results == tournament(agents, games=20)


def test_the_callers_own_generators_are_left_alone():
    random.seed(1), np.random.seed(1)
    expected = random.random(), np.random.random()
    random.seed(1), np.random.seed(1)
    tournament([f"{BOTS}:Unseeded", "basic"], games=2)
    assert (random.random(), np.random.random()) == expected


@pytest.mark.parametrize(("seconds_a_game", "size"), [(2.0, 1), (0.01, 25), (1e-6, 32_768)])
def test_blocks_take_a_moment_at_any_speed(seconds_a_game, size):
    pacer = Pacer(None)
    for _, games in zip(range(30), pacer.blocks(0, 10**9), strict=False):
        pacer.observe(
            Block(0, np.zeros(len(games)), np.zeros(0), seconds=len(games) * seconds_a_game)
        )
    assert len(games) == pytest.approx(size, abs=1)


@pytest.mark.slow
def test_memory_does_not_grow_with_a_games_length(tmp_path):
    def peak(rounds):
        rules = {"target": 10**6, "max_rounds": rounds}
        settings = TournamentSettings(agents=["basic", "random"], games=2, rules=rules)
        (folder := tmp_path / str(rounds)).mkdir()
        tracemalloc.start()
        try:
            assert play_tournament(settings, folder).results["mean_rounds"] == rounds
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(40_000) < 1.1 * peak(5000)
    assert not (tmp_path / "5000" / "samples").exists()


def test_the_record_of_a_huge_game_says_that_it_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "chicago_lab.tournaments.games.Arena", functools.partial(Arena, logged_moves=20)
    )
    settings = TournamentSettings(agents=["basic", "random"], games=2, records=1)
    with pytest.warns(UserWarning, match="first 20 moves"):
        play_tournament(settings, tmp_path)
    record = Record.load(tmp_path / "records" / "game-000001.json")
    assert "holds the first 20 of its" in record.note
    assert sum(len(one.moves) for one in record.rounds) == 20


@pytest.mark.parametrize("players", [2, 3])
def test_no_call_of_act_batch_holds_two_games_of_one_deal(monkeypatch, players):
    ask, deals = PluginSeats._ask_batch, []

    def watched(self, part, rows, seats):
        deals.append(self._arena.games["key"][rows].tolist())
        ask(self, part, rows, seats)

    monkeypatch.setattr(PluginSeats, "_ask_batch", watched)
    tournament(["basic", f"{BOTS}:Batched"], games=10 * players, players=players, rules=SHORT)
    assert max(map(len, deals)) == 10
    assert all(len(set(keys)) == len(keys) for keys in deals)


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_never_loads_torch(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, chicago_lab\n"
        "chicago_lab.tournament(['basic', 'heuristic'], games=10, workers=2, out='out')\n"
        "print('torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False\n", "")

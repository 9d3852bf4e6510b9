"""Results are the same for any workers and batch size."""

import random
import subprocess
import sys

import numpy as np
import pytest

from chicago_agents import make
from chicago_lab import tournament
from chicago_lab.tournaments.block import Block
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.pacing import Pacer
from chicago_lab.tournaments.run import play_tournament
from chicago_lab.tournaments.settings import TournamentSettings
from support.bots import BOTS

SHORT = {"max_rounds": 2, "target": 6}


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


def test_a_script_needs_no_main_guard_and_never_loads_torch(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, chicago_lab\n"
        "chicago_lab.tournament(['basic', 'heuristic'], games=10, workers=2, out='out')\n"
        "print('torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False\n", "")

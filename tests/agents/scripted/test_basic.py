"""`basic` is the yardstick, and never changes."""

import hashlib
from pathlib import Path

import pytest

from chicago_agents import make
from chicago_env import Rules
from support.arenas import moves, play, random_rules
from support.positions import dealt, to_move

YARDSTICK = Path(__file__).parents[3].parent / "shared" / "yardstick.py"

# The yardstick's own moves in the games below.
YARDSTICK_DIGEST = "c49ed8e8e389a2256aa4b71ff2ed3a3b399813304b6d732b362346260666f813"


def games_of(agent):
    """Against itself and against `random`, which calls wildly and leaves odd positions."""
    played = []
    for seed in range(36):
        rules = random_rules(seed) if seed >= 6 else Rules(max_rounds=12)
        rivals = ["random" if seed % 2 else agent, agent, agent][: 1 + seed % 3]
        played += moves(play([agent, *rivals], 5, rules, seed))
    return played


def digest(games):
    return hashlib.sha256(repr(games).encode()).hexdigest()


def test_it_makes_the_stored_moves():
    assert digest(games_of("basic")) == YARDSTICK_DIGEST


@pytest.mark.skipif(not YARDSTICK.exists(), reason="the yardstick is not beside this checkout")
def test_it_matches_the_yardstick_move_for_move():
    expected = games_of(f"{YARDSTICK}:Yardstick")
    assert games_of("basic") == expected
    assert digest(expected) == YARDSTICK_DIGEST


@pytest.mark.parametrize(
    ("hand", "draws", "move"),
    [
        ("2c 3d 4h 5s Ac", 3, "keep"),
        ("2h 5h 9h Jh Kh", 3, "keep"),
        ("2h 5h 9h Jh As", 3, "discard As"),
        ("2h 5h 9h Jh Js", 3, "discard 2h 5h 9h"),
        ("3c 3d 8h Qs Kc", 3, "discard 8h Qs"),
        ("3c 3d 8h Qs Kc", 1, "discard 8h"),
    ],
)
def test_its_discards(hand, draws, move):
    assert make("basic").act(first_view(hand, Rules(draws=draws))) == move


@pytest.mark.parametrize(
    ("hand", "move"), [("Ac Kc Qc Ad Ah", "chicago"), ("Ac Kc Jc Ad Ah", "pass")]
)
def test_it_calls_only_when_it_cannot_lose(hand, move):
    assert make("basic").act(first_view(hand, Rules(no_draw_from=0, chicago_minimum=0))) == move


def first_view(hand, rules):
    return to_move(dealt(hand, "6d 7s 8c Ts 4d", rules=rules))

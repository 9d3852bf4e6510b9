"""The plain back end plays the same games as the tuned one, with every index checked."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from chicago_agents.estimates.draws.tables import odds_tables
from chicago_env import Rules
from support.transcript import transcript

# One process runs them all, since it must compile everything. Most are for two players, whose
# tables it finds in the cache.
ON_PLAIN = {
    "back_ends/on_plain.py": [],
    "env/test_referee.py": [
        "test_the_core_agrees_with_the_referee[4]",
        "test_the_core_agrees_with_the_referee_on_customs_and_small_games[3]",
        "test_all_52_cards_are_somewhere_through_reshuffles",
    ],
    "env/test_observation.py": [
        "test_cards_that_a_seat_cannot_see_change_nothing_that_it_is_given"
    ],
    "agents/scripted/test_basic.py": ["test_it_makes_the_stored_moves"],
    "agents/scripted/test_heuristic.py": ["test_every_style_moves_legally_under_any_rules"],
    "agents/estimates/test_beliefs.py": [
        "test_every_sample_gives_back_the_same_view[random-None-4]",
        "test_samples_give_back_the_view_under_table_customs_and_in_small_games",
    ],
    "agents/bots/test_search.py": ["test_it_calls_with_a_sure_thing_and_not_with_a_weak_hand"],
}


def python(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "CHICAGO_BACKEND"}
    return subprocess.run(
        [sys.executable, *arguments],
        env=inherited | environment,
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        timeout=900,
    )


@pytest.mark.slow
def test_the_plain_back_end_passes_the_property_tests_and_plays_the_same_games():
    odds_tables(Rules(), 4)  # unoptimised code would be slow to build them
    tests = [
        test
        for path, names in ON_PLAIN.items()
        for test in [f"{path}::{name}" for name in names] or [path]
    ]
    ran = python(
        *("-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "slow or not slow", *tests),
        CHICAGO_BACKEND="plain",
        NUMBA_OPT="0",
        EXPECTED_TRANSCRIPT=json.dumps(transcript()),
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_an_unknown_back_end_is_refused():
    ran = python("-m", "chicago_lab", "agents", CHICAGO_BACKEND="plane")
    assert ran.returncode == 2
    assert ran.stderr == "error: unknown CHICAGO_BACKEND 'plane'; did you mean 'plain'?\n"


@pytest.mark.parametrize(
    ("version", "setting", "chosen", "warnings"),
    [("0.68.9", "", "tuned", 0), ("0.99.0", "", "plain", 1), ("0.99.0", "tuned", "tuned", 0)],
)
def test_an_untested_numba_gets_the_plain_back_end(version, setting, chosen, warnings):
    script = (
        f"import numba; numba.__version__ = {version!r}\n"
        "from chicago_env.jit.backend import BACKEND; print(BACKEND)"
    )
    ran = python("-c", script, CHICAGO_BACKEND=setting)
    assert (ran.stdout.strip(), ran.stderr.count(f"{version} is untested")) == (chosen, warnings)

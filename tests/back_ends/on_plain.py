"""Tests that `test_back_ends` runs in its process with the plain back end."""

import json
import os
import sys

import numpy as np
import pytest

from chicago_agents.base.compiled import POLICY, CompiledAgent, decide
from chicago_env.cards.hands import strength
from chicago_env.cards.knowledge import knowledge_of
from chicago_env.cards.state import GAME
from chicago_env.jit import addressable
from chicago_env.jit.intrinsics import deposit_bits, extract_bits, record_at
from support.arenas import play
from support.transcript import transcript


def test_the_games_are_those_of_the_other_back_end():
    assert transcript() == json.loads(os.environ["EXPECTED_TRANSCRIPT"])


def test_nothing_of_the_tuned_back_end_is_loaded():
    assert type(strength).__module__.startswith("numba.")
    assert not [name for name in sys.modules if name.startswith("chicago_env.jit.tuned")]


def test_bits_are_moved_as_the_special_instructions_move_them():
    # `sets` takes another way on this back end, so no game runs these two.
    assert deposit_bits(0b1101, 0b1011_0100) == 0b1010_0100
    assert extract_bits(0b1110_0101, 0b1011_0100) == 0b1101


def test_an_index_out_of_bounds_raises():
    with pytest.raises(IndexError):
        knowledge_of(np.zeros(1, GAME), [0], [4])


@addressable
def _careless_policy(know, settings, key):
    return know.public.scores[know.seat + 4]


@addressable
def _relaying_policy(know, settings, key):
    return decide(record_at(settings, POLICY), know, key)


class Careless(CompiledAgent):
    function = _careless_policy


class Relaying(CompiledAgent):
    """It calls a policy in its turn, as the search does."""

    function = _relaying_policy

    def pack_settings(self):
        self.inner = Careless()
        return np.array([self.inner.policy])


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("agent", [Careless, Relaying])
def test_an_index_error_in_a_policy_reaches_the_caller(agent):
    with pytest.raises(IndexError):
        play([agent(), "basic"], 1)

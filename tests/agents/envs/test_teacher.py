import numpy as np
import pytest

from chicago_agents import make
from chicago_agents.algorithms.ppo.teacher import Teacher
from chicago_agents.envs.single_seat import SingleSeatGames
from chicago_agents.plugins.errors import PluginError
from chicago_agents.registry.resolve import resolve


class Counter:
    """Plays as basic does, and fails unless it has heard of each earlier round of its one game."""

    def __init__(self):
        self.rounds = 0

    def round_over(self, view):
        self.rounds += 1

    def act(self, view):
        assert view.round == self.rounds + 1
        return make("basic").act(view)


class Highest:
    def act_batch(self, step):
        return (step.action_mask * np.arange(1, 40)).argmax(axis=1)


class Passer:
    def act_batch(self, step):
        return np.full(len(step.seat), 37)


def lessons(agent, steps=40):
    tables = SingleSeatGames(4, episode="round", rules={"target": 12})
    tables.seed(0)
    teacher, taught = Teacher(resolve(agent), tables, seed=0), []
    tables.reset()
    for _ in range(steps):
        taught.append(teacher.moves())
        outcome = tables.step(tables.rows, taught[-1])
        assert not outcome.illegal.any()
        tables.begin(np.flatnonzero(outcome.terminated))
    assert tables.games_started.min() > 1
    return np.array(taught)


def test_a_plug_in_with_memory_teaches_as_it_plays():
    assert np.array_equal(lessons(Counter), lessons("basic"))


def test_each_part_of_a_mixed_teacher_labels_its_own_decisions():
    taught = lessons({"agent": "mixed", "discard": Highest})
    assert set(taught[taught < 32]) == {31}


def test_an_illegal_lesson_is_reported():
    with pytest.raises(PluginError, match="the teacher Passer made an illegal action 37"):
        lessons(Passer)

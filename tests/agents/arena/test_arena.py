"""The arena plays the environment's game, and keeps its promises to plug-ins."""

import random
from typing import ClassVar

import numpy as np
import pytest

from chicago_agents import make
from chicago_agents.arena import loop
from chicago_agents.arena.timing import time_compiled_moves
from chicago_agents.base.compiled import CompiledAgent
from chicago_agents.plugins.calling import Caller
from chicago_env import Rules, View
from chicago_env.jit import addressable
from chicago_env.jit.intrinsics import value_at
from support.arenas import moves, play, random_rules
from support.bots import BOTS, First

SHORT = Rules(target=15)


class Through:
    """A built-in, asked through views as a plug-in is."""

    def __init__(self, name):
        self.inner = make(name)

    def act(self, view):
        return self.inner.act(view)


@pytest.mark.parametrize("seed", range(6))
def test_a_built_in_moves_alike_compiled_and_through_views(seed):
    rules, rest = random_rules(seed), ["basic"] * (1 + seed % 3)
    compiled = moves(play(["heuristic", *rest], 3, rules, seed))
    assert moves(play([Through("heuristic"), *rest], 3, rules, seed)) == compiled


@pytest.mark.parametrize("seed", range(9))
def test_points_by_source_add_up_to_the_scores(seed):
    arena = play(["random", "heuristic", "basic", "random"][: 2 + seed % 3], 50, random_rules(seed))
    assert (arena.status == loop.FINISHED).all()
    assert (arena.tables["points"].sum(axis=2) == arena.games["public"]["scores"]).all()
    assert (arena.tables["moves"].sum(axis=1) == [len(game) for game in moves(arena)]).all()


def test_a_game_does_not_depend_on_the_other_tables():
    lineup = ["random", f"{BOTS}:Seeded"]
    assert moves(play(lineup, 6, SHORT))[:2] == moves(play(lineup, 2, SHORT))


def test_a_long_game_outgrows_the_log():
    arena = play(["random"] * 4, 2, Rules(target=10_000, max_rounds=80))
    assert (arena.games["public"]["round"] == 80).all()
    assert min(map(len, moves(arena))) > 1024


class Diarist(First):
    built: ClassVar[list] = []

    def __init__(self, seed, mood="calm"):
        self.seed, self.mood, self.seen = seed, mood, []
        self.built.append(self)

    def act(self, view):
        self.seen.append(view)
        return super().act(view)

    def round_over(self, view):
        self.seen.append(view)


def test_each_game_and_seat_has_its_own_instance_which_hears_of_each_round():
    Diarist.built.clear()
    arena = play([{"agent": Diarist, "mood": "glum"}, Diarist], 3, SHORT)
    assert len({player.seed for player in Diarist.built}) == len(Diarist.built) == 6
    for player in Diarist.built:
        (seat,) = {view.seat for view in player.seen}
        assert player.mood == ("glum", "calm")[seat]
        assert all(type(view) is View for view in player.seen)
        rounds = [view.round for view in player.seen]
        assert rounds == sorted(rounds)
        endings = [view.round for view in player.seen if view.phase == "over"]
        assert endings == list(range(1, rounds[-1] + 1))
        assert player.seen[-1].finished
    assert sum(len(player.seen) for player in Diarist.built) == (
        arena.tables["moves"].sum() + 2 * arena.games["public"]["round"].sum()
    )


def test_a_batched_plug_in_is_built_once_and_gets_many_decisions():
    class Lowest:
        built, largest = 0, 0

        def __init__(self):
            Lowest.built += 1

        def act_batch(self, step):
            Lowest.largest = max(Lowest.largest, len(step.seat))
            assert (step.seat == 0).all()
            return step.action_mask.argmax(axis=1)

    assert moves(play([Lowest, "basic"], 8, SHORT)) == moves(play([First, "basic"], 8, SHORT))
    assert (Lowest.built, Lowest.largest) == (1, 8)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda step: np.zeros(len(step.seat)), "float64 values"),
        (lambda step: [0], "shape (1,)"),
        (lambda step: None, "returned None"),
        (lambda step: np.full(len(step.seat), 99), "illegal action 99"),
        (lambda step: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_bad_batch_is_a_fault(answer, reason):
    arena = play([type("Bad", (), {"act_batch": staticmethod(answer)}), "basic"], 3)
    assert (arena.status == loop.FAULTED).all()
    assert reason in arena.faults[0].reason


def test_copies_of_an_object_do_not_repeat_its_random_choices():
    class Gambler:
        def __init__(self):
            self.chance = random.Random(0)

        def act(self, view):
            return self.chance.choice(list(view.moves))

    arena = play([Gambler(), Gambler()], 8, Rules(max_rounds=1), caller=Caller(seeding=True))
    assert len({game[0] for game in moves(arena)}) > 1


@addressable
def _stubborn_policy(know, settings, key):
    return value_at(settings, 0, np.int64)[0]


class Stubborn(CompiledAgent):
    name, function = "stubborn", _stubborn_policy

    def pack_settings(self):
        return np.array([self.settings["action"]])


@pytest.mark.parametrize("action", [-1, 32, 39, 64])
def test_an_illegal_move_by_compiled_code_names_its_agent(action):
    with pytest.raises(RuntimeError, match=f"agent stubborn chose the illegal action {action} "):
        play(["basic", Stubborn(action=action)], 2)


def test_only_compiled_seats_get_compiled_time():
    seconds = time_compiled_moves(play(["heuristic", First], 1), 0)
    assert seconds[0] > 0 == seconds[1]

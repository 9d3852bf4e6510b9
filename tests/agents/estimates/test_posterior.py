"""Beliefs under the rivals' policy."""

import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from chicago_agents import make, sample_games
from chicago_agents.beliefs.posterior import Posterior
from chicago_env import Rules
from chicago_env.cards.state import GAME
from chicago_lab import PluginError
from support.card_tables import random_positions
from support.positions import dealt, play

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/beliefs.py"))
MIXING = "mixed(discard=random, call=heuristic, trick=heuristic)"
OWN, CALLERS = "2c 3d 5h 7c 9d", "As Ks Qs Js Ah"


class Batched:
    """`heuristic`, as a user's batched policy."""

    def __init__(self):
        self.inner, self.rows = make("heuristic"), []

    def action_probabilities(self, step):
        self.rows.append(len(step.observation))
        return self.inner.action_probabilities(step)


def hands(games):
    return [game.hands for game in games]


def after_the_draws(rival, *moves):
    env = dealt(rival, OWN, scores=[20, 0], rules=Rules(draws=1))
    play(env, "keep", "keep", *moves)
    return env.view("player_1")


@pytest.mark.parametrize("rivals", ["heuristic", MIXING])
@pytest.mark.parametrize(
    "game",
    [pytest.param(g, marks=[pytest.mark.slow] * (g != "tiny")) for g in BENCHMARK["SMALL_GAMES"]],
)
def test_they_agree_with_enumeration_where_uniform_samples_do_not(game, rivals):
    (rules, players), errors = BENCHMARK["SMALL_GAMES"][game], []
    count = 6 if game == "tiny" else 2
    for view, _ in BENCHMARK["positions"](rivals, rules, players, count, 3, ("trick",)):
        exact = BENCHMARK["exact_posterior"](view, make(rivals))
        found = sample_games(view, 1000, seed=0, rivals=rivals)
        uniform = sample_games(view, 1000, seed=0, weighted=False)
        assert found.approximation is None
        size = found.effective_size
        errors.append(
            [BENCHMARK["worst_error"](exact, g, view.seat, size) for g in (found, uniform)]
        )
    under_the_policy, uniform = np.max(errors, axis=0)
    assert under_the_policy < 4 < uniform


def test_every_sample_gives_back_all_that_the_seat_knows_under_any_rules():
    seen = Counter()
    for step, env in enumerate(random_positions(seed=1, games=60, later=True)):
        view = env.view(f"player_{step % env.players}")
        if step % 97 == 0 or (view.phase == "choice" and not seen["choice"]):
            for game in sample_games(view, 3, seed=step, rivals="basic"):
                again = game.view(view.seat)
                assert (again, again.received) == (view, view.received)
            seen.update([view.phase, env.players])
            seen["reshuffled"] += env._game["public"]["reshuffled"][0] > 0
    assert all(seen[case] for case in ("discard", "trick", "choice", 2, 3, 4, "reshuffled"))


@pytest.mark.parametrize("move", ["chicago", "pass"])
def test_a_caller_holds_a_callers_hand(move):
    view, bot = after_the_draws(CALLERS, move), make("heuristic")
    samples = sample_games(view, 50, seed=0, rivals="heuristic")
    assert samples.approximation is None
    for game in samples:
        env = dealt(" ".join(game.hands[0]), OWN, scores=[20, 0], rules=Rules(draws=1))
        assert bot.act(env.view("player_0")) == "keep"
        assert bot.act(play(env, "keep", "keep")) == move


def test_they_read_the_view_and_not_the_hidden_cards():
    views = [after_the_draws(rival, "pass") for rival in (CALLERS, "2d 4h 6s 8c Tc")]
    first, second = (hands(sample_games(view, 20, seed=5, rivals="heuristic")) for view in views)
    assert first == second != hands(sample_games(views[0], 20, seed=6, rivals="heuristic"))


def test_a_plug_in_is_asked_in_batches_and_gives_the_same_samples_as_its_built_in_twin():
    view, plugin = after_the_draws(CALLERS, "pass", "play Js"), Batched()
    samples = sample_games(view, 30, seed=1, rivals=plugin)
    assert hands(samples) == hands(sample_games(view, 30, seed=1, rivals="heuristic"))
    assert samples.approximation is None and np.mean(plugin.rows) > 100


def test_a_move_that_the_policy_never_makes_falls_back_and_keeps_the_other_evidence():
    class NeverCalls(Batched):
        def __init__(self):
            self.inner, self.rows = make("heuristic(boldness=0)"), []

    view = after_the_draws(CALLERS, "chicago")
    samples = sample_games(view, 200, seed=0, rivals=NeverCalls())
    assert "at random 2% of the time" in samples.approximation

    def share_kept(games):
        deals = (dealt(" ".join(g.hands[0]), OWN, scores=[20, 0], rules=view.rules) for g in games)
        bot = make("heuristic(boldness=0)")
        return np.mean([bot.act(env.view("player_0")) == "keep" for env in deals])

    assert share_kept(samples) > 0.7 > 0.2 > share_kept(sample_games(view, 200, weighted=False))


def test_an_agent_without_probabilities_is_a_labelled_approximation():
    class First:
        def act_batch(self, step):
            return step.action_mask.argmax(axis=1)

    samples = sample_games(after_the_draws(CALLERS, "pass"), 5, rivals=First)
    assert "First gives no probabilities" in samples.approximation


def test_a_search_and_a_memory_are_refused_and_a_plug_ins_error_comes_through():
    class Remembering:
        def initial_memory(self):
            return np.zeros(1)

        def act_batch(self, step, memory):
            return step.action_mask.argmax(axis=1), memory

    class Broken:
        def action_probabilities(self, step):
            raise KeyError("lost")

    view = after_the_draws(CALLERS, "pass")
    for rivals, why in (("search", "searches"), (Remembering, "has a memory")):
        with pytest.raises(ValueError, match=why):
            sample_games(view, 5, rivals=rivals)
    with pytest.raises(PluginError, match=r"Broken raised KeyError\('lost'\)"):
        sample_games(view, 5, rivals=Broken)
    with pytest.raises(ValueError, match="leave out one"):
        sample_games(view, 5, rivals="basic", weighted=False)


@pytest.mark.parametrize("copies", [1, 10])
def test_the_effective_size_sees_through_copies_that_the_weights_hide(copies):
    rng, games = np.random.default_rng(0), np.zeros(4000, GAME)
    games["seats"]["hand"][:, 1] = rng.integers(2**52, size=4000 // copies).repeat(copies)
    found = Posterior(games, np.full(4000, 1 / 4000), np.arange(8).repeat(500), 0.0, 1.0)
    assert found.effective_size() == pytest.approx(4000 / copies, rel=0.2)


def test_the_view_says_which_cards_came_at_which_draw():
    def view_after(stock):
        env = dealt(OWN, CALLERS, stock=stock)
        return play(env, "discard 2c", "keep", "discard 3d", "keep")

    first, second = view_after("4c 6d"), view_after("6d 4c")
    assert first.received == (tuple(OWN.split()), ("4c",), ("6d",))
    assert second.received[1:] == (("6d",), ("4c",))
    assert first == second

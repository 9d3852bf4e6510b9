import functools
import random
import warnings

import numpy as np
import pytest

import chicago_lab
from chicago_agents import make
from chicago_agents.algorithms.cfr.exploit import best_response
from chicago_agents.algorithms.cfr.form import form_of
from chicago_agents.algorithms.cfr.size import size_of
from chicago_agents.algorithms.cfr.solver import Solver
from chicago_agents.base.batches import Batch
from chicago_agents.models.table import TableAgent
from chicago_agents.plugins.errors import PluginError
from chicago_agents.registry.resolve import resolve
from chicago_env import Rules, initial_state
from chicago_env.cards.view import knowledge_in
from support.bots import Recurrent

TINY = Rules.preset("tiny")
# No reshuffle can happen here, so the form forgets which cards were drawn, as it does in `mini`.
FORGETFUL = Rules.preset("tiny", ranks=4)


def plain_best_response(agent, rules, seat):
    """By the definition, on the game tree. Each deal and draw is taken in one order only."""
    policy = make(agent)

    @functools.cache
    def probabilities(view):
        return policy.action_probabilities([view])[0]

    def settled(state):
        found = {state._words.tobytes(): (state, 1.0)}
        if state.is_chance_node():
            found = {}
            for card, chance in state.chance_outcomes():
                for child, share in settled(state.child(card)):
                    key = child.view(0), child.view(1)
                    found[key] = child, found.get(key, (0, 0))[1] + chance * share
        return found.values()

    def value(weighted):
        total, mine, waiting = (
            0.0,
            {},
            [(s, w * p) for state, w in weighted for s, p in settled(state)],
        )
        while waiting:
            state, weight = waiting.pop()
            if state.is_terminal():
                total += weight * state.returns()[seat]
            elif state.current_player() == seat:
                mine.setdefault(state.information_state_string(seat), []).append((state, weight))
            else:
                row = probabilities(state.view(1 - seat))
                children = (
                    (state.child(a), weight * row[a]) for a in state.legal_actions() if row[a]
                )
                waiting += [(s, w * p) for child, w in children for s, p in settled(child)]
        for alike in mine.values():
            actions = alike[0][0].legal_actions()
            total += max(value([(state.child(a), w) for state, w in alike]) for a in actions)
        return total

    return value([(initial_state(2, rules), 1.0)])


@pytest.mark.parametrize(
    ("agent", "changes", "seat"),
    [
        ("heuristic", {}, 1),
        ("basic", {"chicago_minimum": 1}, 0),
        ("basic", {"draws": 2, "target": 1, "chicago_minimum": 1}, 1),
    ],
)
def test_a_best_response_is_worth_what_the_definition_gives(agent, changes, seat):
    rules = Rules.preset("tiny", **changes)
    found = best_response(resolve(agent), rules).values[seat]
    assert found == pytest.approx(plain_best_response(agent, rules, seat), abs=1e-9)


@pytest.mark.slow
def test_forgetting_which_cards_were_drawn_changes_no_value():
    class Recalling(UniformBatch):
        perfect_recall = True

    found = [best_response(resolve(agent), FORGETFUL).values for agent in ("random", Recalling)]
    assert found[0] == pytest.approx(found[1])
    assert len(form_of(FORGETFUL, 2, True)._meetings) > len(form_of(FORGETFUL, 2)._meetings)
    with pytest.raises(ValueError, match="too large for an agent with perfect recall"):
        best_response(resolve(Recalling), Rules.preset("mini"))


@pytest.mark.slow
def test_a_bot_that_reads_which_cards_it_drew_is_measured_with_that_knowledge():
    class Telling:
        """It gives its draw away by the card that it plays."""

        def act(self, view):
            plays = [f"play {card}" for card in view.received[-1]]
            moves = [move for move in plays if move in view.moves] or list(view.moves)
            return moves[view.phase == "discard"]

    class Declared(Telling):
        perfect_recall = True

    found = [best_response(resolve(bot), FORGETFUL).values for bot in (Telling, Declared)]
    assert found[0] == pytest.approx(found[1])
    with pytest.raises(ValueError, match="too large for an agent with perfect recall"):
        best_response(resolve(Telling), Rules.preset("mini"))


@pytest.mark.parametrize(
    "rules",
    [
        TINY,
        Rules.preset("tiny", ranks=4, open_card=True),
        Rules.preset("tiny", suits=3, caller_leads=True),
    ],
)
def test_the_solver_converges_and_its_table_plays_what_it_measured(rules):
    solver = Solver(form_of(rules, 2))
    first = solver.measure()["exploitability"]
    assert first == pytest.approx(best_response(resolve("random"), rules).exploitability)
    for _ in range(150):
        solver.iterate()
    measured, exact = solver.measure(), best_response(TableAgent(solver.model()), rules)
    assert 0 < measured["exploitability"] < first / 300
    assert exact.exploitability == pytest.approx(measured["exploitability"], abs=1e-6)
    assert -exact.values[1] < measured["value"] < exact.values[0]


@pytest.mark.slow
def test_playing_the_best_response_gives_its_computed_value():
    found = best_response(resolve("heuristic"), FORGETFUL, with_table=True)
    results = chicago_lab.tournament(
        [TableAgent(found.table), "heuristic"], rules=FORGETFUL, games=60_000
    )
    low, high = next(row for row in results["standings"] if row["entrant"] == 0)["points_ci95"]
    assert low < found.exploitability < high and high - low < 0.1


def test_the_estimated_size_counts_every_way_to_the_calls():
    for rules in (TINY, Rules.preset("tiny", ranks=4, open_card=True)):
        deals, draws, _ = size_of(rules, 2)
        meetings = form_of(rules, 2)._meetings
        assert len(meetings) == deals * draws


@pytest.mark.parametrize(
    ("rules", "players", "reason"),
    [
        (Rules(), 2, r"about 10\^\d\d histories in each round, and exact work needs rounds=1"),
        (Rules.preset("tiny", hand_size=3), 2, "need a deck of 9 cards"),
        (Rules.preset("mini"), 3, "needs two players"),
        (Rules.preset("mini", draws=2), 2, r"too large: it has about 10\^1\d histories"),
    ],
)
def test_a_game_that_is_too_large_is_refused_with_its_size(rules, players, reason):
    with pytest.raises(ValueError, match=reason):
        form_of(rules, players)


class Uniform:
    def act(self, view):
        return random.choice(list(view.moves))

    def move_probabilities(self, view):
        return dict.fromkeys(view.moves, 1 / len(view.moves))


class UniformBatch:
    def act_batch(self, step):
        return (step.action_mask * (1 + np.random.rand(*step.action_mask.shape))).argmax(axis=1)

    def action_probabilities(self, step):
        return step.action_mask / step.action_mask.sum(axis=1, keepdims=True)


class Viewer:
    def act(self, view):
        return make("basic").act(view)


@pytest.mark.slow
def test_a_plug_in_gives_its_probabilities_or_is_asked_once():
    for plugin, twin in ((Uniform, "random"), (UniformBatch, "random"), (Viewer, "basic")):
        found, expected = (best_response(resolve(agent), TINY) for agent in (plugin, twin))
        assert found.values == pytest.approx(expected.values)
        assert (found.asked_once, expected.asked_once) == (plugin is Viewer, False)


class Counting:
    """Plays as `heuristic` does. Its attributes change, and none of that decides a move."""

    def __init__(self):
        self.inner, self.moves = make("heuristic"), 0

    def act(self, view):
        self.moves += 1
        return self.inner.act(view)


class Recollecting(Counting):
    """Plays as `heuristic` does too, but only if it was there for the draw."""

    def act(self, view):
        move = super().act(view)
        return move if view.phase == "discard" or self.moves > 1 else next(iter(view.moves))


class Planning(Counting):
    def act(self, view):
        if view.phase == "discard":
            self.planned = self.inner
        return self.planned.act(view)


class Tiring(Uniform):
    tired = False

    def act(self, view):
        self.tired = True
        return super().act(view)

    def move_probabilities(self, view):
        return {min(view.moves): 1} if self.tired else super().move_probabilities(view)


@pytest.mark.parametrize("plugin", [Recollecting, Planning, Tiring])
def test_a_plug_in_whose_memory_decides_a_move_is_refused(plugin):
    with pytest.raises(ValueError, match=f"{plugin.__name__} has a memory"):
        best_response(resolve(plugin), TINY)


def test_counting_and_sampling_are_not_taken_for_memory():
    class Sampling(Counting):
        def __init__(self, seed):
            self.inner, self.moves = make("random", seed=seed), 0

    found = best_response(resolve(Counting), TINY).exploitability
    assert found == pytest.approx(best_response(resolve("heuristic"), TINY).exploitability)
    assert round(found, 2) == 1.54
    assert best_response(resolve(Sampling), TINY).asked_once


def test_a_plug_in_with_initial_memory_is_refused():
    for agent in (Recurrent, {"agent": "mixed", "trick": Recurrent}):
        with pytest.raises(ValueError, match="Recurrent has a memory: it has initial_memory"):
            best_response(resolve(agent), TINY)


class Boasting(Uniform):
    def move_probabilities(self, view):
        return {min(view.moves): 1}


class Greedy(UniformBatch):
    def act_batch(self, step):
        return step.action_mask.argmax(axis=1)


@pytest.mark.parametrize(
    ("plugin", "warned"),
    [
        (Boasting, "Boasting made a move of probability 0"),
        (Greedy, "Greedy made some moves far more often"),
        (Uniform, None),
        (UniformBatch, None),
    ],
)
def test_a_plug_in_that_contradicts_its_probabilities_is_warned_of(plugin, warned):
    with pytest.warns(match=warned) if warned else warnings.catch_warnings(action="error"):
        best_response(resolve(plugin), TINY)


@pytest.mark.parametrize(
    "answer", [{"keep": 0.5}, {"chicago": 1}, {"keep": "all"}, [1.0], {"keep": np.nan}]
)
def test_wrong_probabilities_are_refused(answer):
    class Wrong(Uniform):
        def move_probabilities(self, view):
            return answer

    with pytest.raises(PluginError, match="Wrong"):
        best_response(resolve(Wrong), TINY)


@pytest.mark.slow
def test_a_sampling_model_gives_the_chances_with_which_it_plays():
    state = initial_state(2, "tiny")
    for card in ("Qc", "Qd", "Kc", "Kd"):
        state = state.child(card)
    agent, view = make("ppo(temperature=3)", seed=0), state.view(0)
    with pytest.warns(UserWarning, match="trained under"):
        probabilities = agent.action_probabilities([view])[0]
        played = agent.act_batch(Batch(knowledge_in(view).repeat(20_000), TINY))
    assert np.count_nonzero(probabilities > 0.02) > 1
    assert np.bincount(played, minlength=39) / 20_000 == pytest.approx(probabilities, abs=0.015)

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import cfr, evaluate_bots, exploitability, ismcts, mcts
from open_spiel.python.algorithms import outcome_sampling_mccfr as mccfr
from open_spiel.python.bots.policy import PolicyBot

import chicago_lab
from chicago_agents.algorithms.cfr.exploit import best_response
from chicago_agents.algorithms.cfr.form import form_of
from chicago_agents.algorithms.cfr.solver import Solver
from chicago_agents.models.table import TableAgent
from chicago_agents.openspiel import AgentBot, AgentPolicy, BotPlayer, PolicyPlayer
from chicago_agents.registry.resolve import resolve
from chicago_env import Rules
from chicago_env.openspiel import rules_parameter

# OpenSpiel's Python walks all of `tiny` in minutes, so benchmarks/small_games.py does that.
NO_DRAWS = "tiny no_draw_from:0"


def load(rules, players=2):
    return pyspiel.load_game("chicago", {"players": players, "rules": rules})


def first_decision(game):
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    return state


@pytest.mark.parametrize(
    ("players", "rules", "games"),
    [
        (2, "tiny", 5),
        (3, "mini rounds:2 open_card:true ranks:5", 2),
        (4, "swedish-club max_rounds:1", 1),
    ],
)
def test_its_own_random_simulation_test_passes(players, rules, games):
    game = load(rules, players)
    pyspiel.random_sim_test(game, num_sims=games, serialize=True, verbose=False)
    assert pyspiel.load_game(str(game)).root.rules == game.root.rules


def test_any_rules_can_be_its_parameter():
    rules = Rules.preset("swedish-club", chicago_minimum=None, rounds=3)
    assert load(rules_parameter(rules)).root.rules == rules
    with pytest.raises(ValueError, match="did you mean 'draws'"):
        load("tiny draw:2")


@pytest.mark.slow
def test_its_cfr_and_ours_are_measured_alike_by_both():
    game = load(f"{NO_DRAWS} chicago_minimum:1")
    theirs, ours = cfr.CFRPlusSolver(game), Solver(form_of(game.root.rules, 2))
    theirs.evaluate_and_update_policy()
    for _ in range(3):
        ours.iterate()
    solved = theirs.average_policy()
    found = best_response(resolve(PolicyPlayer(solved)), game.root.rules)
    assert found.exploitability == pytest.approx(
        exploitability.exploitability(game, solved), abs=1e-9
    )
    table = AgentPolicy(game, TableAgent(ours.model()))
    expected = exploitability.exploitability(game, table)
    assert ours.measure()["exploitability"] == pytest.approx(expected, abs=1e-6)


def test_its_mccfr_learns():
    game = load(NO_DRAWS)
    np.random.seed(0)
    solver = mccfr.OutcomeSamplingSolver(game)
    for _ in range(500):
        solver.iteration()
    learned, uniform = (
        best_response(resolve(PolicyPlayer(one)), game.root.rules).exploitability
        for one in (solver.average_policy(), policy.UniformRandomPolicy(game))
    )
    assert learned < 0.8 * uniform


@pytest.mark.slow
def test_its_is_mcts_enters_a_tournament_and_beats_random():
    game, chance = load("tiny"), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(
        game, mcts.RandomRolloutEvaluator(1, chance), 4.0, 12, random_state=chance
    )
    bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, chance.rand))
    results = chicago_lab.tournament([BotPlayer(bot), "random"], rules="tiny", games=60)
    assert results["standings"][0]["entrant"] == 0


def test_a_player_is_shown_every_round_from_its_own_seat_alone():
    shown = []

    class Spy(policy.UniformRandomPolicy):
        def action_probabilities(self, state, player_id=None):
            shown.append(state.information_state_string())
            return super().action_probabilities(state)

    game = load("mini rounds:3", 3)
    chicago_lab.tournament(
        [PolicyPlayer(Spy(game)), "basic"], rules=game.root.rules, players=3, games=3
    )
    assert {text.count("round ") for text in shown} == {1, 2, 3}


def test_a_native_bot_is_never_asked_for_another_player():
    bots = [pyspiel.make_uniform_random_bot(seat, 0) for seat in range(2)]
    assert chicago_lab.tournament([BotPlayer(bots), "basic"], rules="tiny", games=4)["games"] == 4
    with pytest.raises(ValueError, match="a list with one for each"):
        BotPlayer(bots[0])


def test_our_agents_play_in_its_tools():
    game = load("standard target:20")
    bots = [AgentBot("heuristic", seed=0), pyspiel.make_uniform_random_bot(1, 0)]
    returns = [pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)[0] for seed in range(10)]
    assert np.mean(returns) > 0.5


class Follower(pyspiel.Bot):
    """Keeps the history by itself, and checks it against each state that it is shown."""

    def __init__(self):
        super().__init__()
        self.history, self.longest = None, 0

    def inform_action(self, state, player_id, action):
        assert (state.history(), state.current_player()) == (self.history, player_id)
        self.history.append(action)

    def step(self, state):
        assert state.history() == self.history
        self.longest = max(self.longest, state.information_state_string().count("round "))
        self.history.append(state.legal_actions()[-1])
        return self.history[-1]


class Restarted(Follower):
    def restart(self):
        self.history = []


class RestartedAtAState(Follower):
    def restart_at(self, state):
        self.history = state.history()


class Forced(Restarted):
    """It must hear of its own moves by `force_action` alone."""

    def restart(self):
        self.history, self.movers = [], {"informed": set(), "forced": set()}

    def provides_force_action(self):
        return True

    def force_action(self, state, action):
        self.movers["forced"].add(state.current_player())
        self.history.append(action)

    def inform_action(self, state, player_id, action):
        self.movers["informed"].add(player_id)
        super().inform_action(state, player_id, action)

    def step(self, state):
        assert self.movers["forced"] <= {state.current_player()} - self.movers["informed"]
        assert state.current_player() not in self.movers["informed"]
        return super().step(state)


@pytest.mark.parametrize("kind", [Restarted, RestartedAtAState, Forced])
def test_a_bot_with_state_is_restarted_and_told_of_every_move(kind):
    bot, rules = kind(), Rules.preset("mini", rounds=2)
    chicago_lab.tournament([BotPlayer(bot), "basic"], rules=rules, players=3, games=6)
    assert bot.longest == 2


def test_its_own_bot_with_state_finds_each_state_as_it_expects():
    game = load("mini rounds:2")
    bots = [pyspiel.make_stateful_random_bot(game, seat, 0) for seat in range(2)]
    results = chicago_lab.tournament([BotPlayer(bots), "basic"], rules=game.root.rules, games=6)
    assert results["games"] == 6


def test_a_bot_needs_no_method_but_step():
    class First:
        def step(self, state):
            return state.legal_actions()[0]

    view = first_decision(load("tiny")).node.view(0)
    assert BotPlayer(First()).act(view) == view.moves["keep"]


def test_its_native_mcts_plays_without_crashing_the_process():
    game = load("tiny")
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, 5, 10, False, 0, False)
    view = first_decision(game).node.view(0)
    assert BotPlayer(bot).act(view) in view.moves.values()


def test_a_bot_for_another_player_or_too_few_bots_are_named():
    game = load("tiny")
    view = first_decision(game).node.view(0)
    second = PolicyBot(1, np.random.RandomState(0), AgentPolicy(game, "basic"))
    with pytest.raises(ValueError, match="no move as player 0; give a list"):
        BotPlayer(second).act(view)
    with pytest.raises(ValueError, match="a bot for each of 2 players"):
        BotPlayer([second]).act(view)


def test_a_policy_answers_for_the_player_that_is_asked_as_its_own_do():
    game = load("tiny")
    ours, theirs = AgentPolicy(game, "random"), policy.UniformRandomPolicy(game)
    state = first_decision(game)
    for _ in range(20):
        for player in (None, 0, 1):
            assert ours(state, player) == pytest.approx(theirs(state, player))
        if not state.is_terminal():
            state.apply_action(0 if 0 in state.legal_actions() else state.legal_actions()[0])
    assert state.is_terminal()
    with pytest.raises(ValueError, match="player_id must be"):
        ours(state, 2)
    with pytest.raises(ValueError, match="chance node"):
        ours(game.new_initial_state())


def test_a_policy_samples_by_its_seed_and_shares_no_answer():
    game = load("tiny")
    state = first_decision(game)
    policies = [AgentPolicy(game, "random", seed) for seed in (1, 1, 2)]
    policies[0](state).clear()
    first, again, other = ([one.sample_action(state) for _ in range(20)] for one in policies)
    assert first == again != other


def test_one_bot_in_two_seats_has_a_memory_for_each():
    heard = []

    class Remembering:
        def __init__(self):
            self.seats, self.rounds = set(), []

        def round_over(self, view):
            self.rounds.append(view.round)

        def act(self, view):
            self.seats.add(view.seat)
            heard.append((len(self.seats), self.rounds == list(range(1, view.round)), view.round))
            return next(iter(view.moves))

    game, bot = load("mini rounds:3"), AgentBot(Remembering)
    for seed in range(2):
        evaluate_bots.evaluate_bots(
            game.new_initial_state(), [bot] * 2, np.random.RandomState(seed)
        )
    assert set(heard) == {(1, True, 1), (1, True, 2), (1, True, 3)}
    assert bot.step(game.new_initial_state()) == pyspiel.INVALID_ACTION

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import cfr, exploitability, ismcts, mcts
from open_spiel.python.algorithms import outcome_sampling_mccfr as mccfr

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


def test_its_nfsp_runs():
    from open_spiel.python.pytorch import nfsp

    env = rl_environment.Environment(load("tiny"))
    sizes = env.observation_spec()["info_state"][0], env.action_spec()["num_actions"]
    settings = {"batch_size": 8, "min_buffer_size_to_learn": 8, "learn_every": 4}
    agents = [nfsp.NFSP(seat, *sizes, [16], 1000, 0.5, **settings) for seat in range(2)]
    for _ in range(30):
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.observations["current_player"]].step(step).action])
        for agent in agents:
            agent.step(step)
    assert all(
        loss is not None and np.isfinite(float(loss)) for agent in agents for loss in agent.loss
    )

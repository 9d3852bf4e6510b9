"""OpenSpiel's stock torch learners train on the game, and then play in a tournament."""

import numpy as np
import pyspiel
import pytest
import torch
from open_spiel.python import rl_environment
from open_spiel.python.rl_agent_policy import JointRLAgentPolicy
from open_spiel.python.vector_env import SyncVectorEnv

import chicago_lab
from chicago_agents.openspiel import AgentBot, PolicyPlayer

pytestmark = pytest.mark.slow

SMALLEST = "tiny no_draw_from:0 chicago_minimum:1"  # for a learner that walks the whole tree
EARLY = {"batch_size": 8, "min_buffer_size_to_learn": 8, "learn_every": 4}


@pytest.fixture(autouse=True)
def _seeded():
    np.random.seed(0)
    torch.manual_seed(0)


def load(rules, players=2):
    return pyspiel.load_game("chicago", {"players": players, "rules": rules})


def environment(game, **settings):
    env = rl_environment.Environment(game, **settings)
    env.seed(0)
    return env, (env.observation_spec()["info_state"][0], env.action_spec()["num_actions"])


def self_play(env, agents, episodes):
    for _ in range(episodes):
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.observations["current_player"]].step(step).action])
        for agent in agents:
            agent.step(step)


def assert_it_plays(policy, game):
    rules, players = game.root.rules, game.num_players()
    entrants = [PolicyPlayer(policy), "basic"]
    assert chicago_lab.tournament(entrants, rules=rules, players=players, games=6)["games"] == 6


def assert_it_learned(*losses):
    assert all(loss is not None and np.isfinite(torch.as_tensor(loss).item()) for loss in losses)


def dqn(seat, sizes):
    from open_spiel.python.pytorch.dqn import DQN

    return DQN(seat, *sizes, [16], **EARLY)


def boltzmann_dqn(seat, sizes):
    from open_spiel.python.pytorch.boltzmann_dqn import BoltzmannDQN

    return BoltzmannDQN(seat, *sizes, hidden_layers_sizes=[16], **EARLY)


def nfsp(seat, sizes):
    from open_spiel.python.pytorch.nfsp import NFSP

    return NFSP(seat, *sizes, [16], 1000, 0.5, **EARLY)


def policy_gradient(seat, sizes):
    from open_spiel.python.pytorch.policy_gradient import PolicyGradient

    return PolicyGradient(seat, *sizes, hidden_layers_sizes=[16], num_critic_before_pi=1)


@pytest.mark.parametrize("learner", [dqn, boltzmann_dqn, nfsp, policy_gradient])
@pytest.mark.parametrize(
    ("rules", "players", "seen"),
    [("tiny", 2, "INFORMATION_STATE"), ("swedish-club max_rounds:1", 3, "OBSERVATION")],
)
def test_its_rl_agents_run(learner, rules, players, seen):
    game = load(rules, players)
    env, sizes = environment(game, observation_type=rl_environment.ObservationType[seen])
    agents = [learner(seat, sizes) for seat in range(players)]
    self_play(env, agents, 30)
    for agent in agents:
        assert_it_learned(*(agent.loss if isinstance(agent.loss, tuple) else [agent.loss]))
    if learner is not boltzmann_dqn:  # its evaluation fails in any game that has illegal actions
        policy = JointRLAgentPolicy(game, dict(enumerate(agents)), seen == "OBSERVATION")
        assert_it_plays(policy, game)


def test_its_ppo_runs_against_one_of_our_agents():
    """Its PPO learns one seat, so the rival's moves are made inside the environment's step."""
    from open_spiel.python.pytorch.ppo import PPO, PPOAgent

    class AgainstBasic(rl_environment.Environment):
        rival = AgentBot("basic", seed=0)

        def step(self, actions):
            step = super().step(actions)
            while not step.last() and step.current_player() == 1:
                step = super().step([self.rival.step(self.get_state)])
            return step

    game = load("tiny")
    envs = SyncVectorEnv([AgainstBasic(game) for _ in range(2)])
    shape, actions = tuple(game.information_state_tensor_shape()), game.num_distinct_actions()
    agent = PPO(shape, actions, 2, num_envs=2, steps_per_batch=16, agent_fn=PPOAgent)
    before, step = torch.nn.utils.parameters_to_vector(agent.parameters()), envs.reset()
    for _ in range(16):
        step, rewards, done, _ = envs.step(agent.step(step), reset_if_done=True)
        agent.post_step([reward[0] for reward in rewards], done)
    agent.learn(step)
    after = torch.nn.utils.parameters_to_vector(agent.parameters())
    assert after.isfinite().all() and not after.equal(before)


def test_its_deep_cfr_runs():
    from open_spiel.python.pytorch.deep_cfr import DeepCFRSolver

    game = load("tiny")
    batches = {"batch_size_advantage": 4, "batch_size_strategy": 4, "memory_capacity": 1000}
    solver = DeepCFRSolver(game, [8], [8], num_iterations=2, num_traversals=4, **batches)
    _, advantage_losses, policy_loss = solver.solve()
    assert_it_learned(policy_loss, *advantage_losses[0], *advantage_losses[1])
    assert_it_plays(solver, game)


def test_its_escher_runs():
    from open_spiel.python.pytorch import escher

    game, config = load("tiny"), escher.Config()
    config.value_traversals = config.regret_traversals = 4
    for part in ("value", "regret", "avg_policy"):
        vars(config).update({f"{part}_net": [8], f"{part}_batch_size": 4, f"{part}_batch_steps": 2})
    agent, training = escher.Agent(game, config), escher.TrainConfig(game)
    training.iterations, training.nashconv, training.games_vs_random = 2, False, 1
    escher.train(training, agent)
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    assert agent.action_probabilities(state)[state.legal_actions()].sum() == pytest.approx(1)


def test_its_regression_cfr_runs():
    from open_spiel.python.pytorch import rcfr

    def fit(model, data):
        features, targets = data[:]
        optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
        torch.nn.functional.mse_loss(model(features), targets).backward()
        optimiser.step()

    game = load(SMALLEST)
    solver = rcfr.RcfrSolver(game, [rcfr.DeepRcfrModel(game, 8) for _ in range(2)])
    solver.evaluate_and_update_policy(fit)
    learned = pyspiel.TabularPolicy(solver.average_policy())
    assert_it_plays(learned, game)

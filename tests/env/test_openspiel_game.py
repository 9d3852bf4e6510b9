"""The game keeps the contracts that OpenSpiel's generic tools rely on."""

import copy
import itertools
import pickle

import numpy as np
import pyspiel
import pytest
from absl import flags
from open_spiel.python import observation, policy, rl_environment
from open_spiel.python.algorithms import (
    expected_game_score,
    external_sampling_mccfr,
    generate_playthrough,
    get_all_states,
    mcts,
)

import chicago_env.openspiel  # noqa: F401

SMALLEST = "tiny no_draw_from:0 chicago_minimum:1"  # only the tricks are played
LONG = "standard max_rounds:100000 target:3"  # its information state is too large for a tensor


def load(rules, players=2):
    return pyspiel.load_game("chicago", {"players": players, "rules": rules})


def states_of_a_game(game, seed=0):
    state, rng = game.new_initial_state(), np.random.RandomState(seed)
    while not state.is_terminal():
        yield state
        state = state.child(rng.choice(state.legal_actions()))
    yield state


@pytest.mark.parametrize(
    "name",
    [
        "chicago(rules=tiny)",
        "chicago(players=3,rules=mini rounds:2 open_card:true ranks:5)",
        f"chicago(rules={LONG})",
    ],
)
def test_a_playthrough_is_written_and_replays_alike(name, tmp_path):
    flags.FLAGS.mark_as_parsed()  # replaying reads one of them
    text = generate_playthrough.playthrough(name, None, seed=0)
    assert "IsTerminal() = True" in text
    (tmp_path / "chicago.txt").write_text(text, encoding="utf-8")
    assert generate_playthrough.replay(str(tmp_path / "chicago.txt")) == (text, text)


def test_an_observer_that_we_lack_is_none():
    game, kinds = load("tiny"), pyspiel.PrivateInfoType
    for public, recall, private in itertools.product(
        (False, True), (False, True), (kinds.NONE, kinds.SINGLE_PLAYER, kinds.ALL_PLAYERS)
    ):
        kind = pyspiel.IIGObservationType(
            public_info=public, perfect_recall=recall, private_info=private
        )
        offered = observation.make_observation(game, kind) is not None
        assert offered == (public and private == kinds.SINGLE_PLAYER)


def test_parameters_of_an_observer_are_refused_from_python_and_from_cpp():
    game = load("tiny")
    with pytest.raises(ValueError, match="take no parameters"):
        observation.make_observation(game, params={"size": 1})
    with pytest.raises(ValueError, match="take no parameters"):
        game.make_observer({"size": 1})
    pyspiel.random_sim_test(game, 1, False, False, observer=game.make_observer({}))


def test_a_game_does_not_promise_a_tensor_that_is_too_large():
    game = load(LONG)
    assert not game.get_type().provides_information_state_tensor
    assert observation.make_observation(game, observation.INFO_STATE_OBS_TYPE).tensor is None
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)
    seen = rl_environment.Environment(game).reset().observations["info_state"][0]
    assert len(seen) == game.observation_tensor_size()
    with pytest.raises(ValueError, match="lower rounds or max_rounds"):
        game.new_initial_state().information_state_tensor(0)


def serialised(state):
    text = pyspiel.serialize_game_and_state(state.get_game(), state)
    return pyspiel.deserialize_game_and_state(text)[1]


def pickled(state):
    return pickle.loads(pickle.dumps(state))


@pytest.mark.parametrize("copied", [pyspiel.State.clone, copy.deepcopy, pickled, serialised])
def test_a_copy_of_any_state_plays_on_alone(copied):
    states = list(states_of_a_game(load("mini rounds:2 open_card:true")))
    for state, following in itertools.pairwise(states):
        before, twin = str(state), copied(state)
        twin.apply_action(following.history()[-1])
        assert (str(twin), twin.history()) == (str(following), following.history())
        assert (str(state), twin.returns()) == (before, following.returns())


def test_actions_and_their_names_match():
    for state in states_of_a_game(load("swedish-club max_rounds:1", 3)):
        actions = state.legal_actions()
        assert [state.string_to_action(state.action_to_string(a)) for a in actions] == actions
    assert state.action_to_string(pyspiel.PlayerId.CHANCE, -1) == "action -1"


@pytest.mark.parametrize("wrapper", ["misere", "zerosum"])
def test_its_transforms_wrap_the_game(wrapper):
    game = pyspiel.load_game(f"{wrapper}(game=chicago(rules=tiny))")
    pyspiel.random_sim_test(game, num_sims=2, serialize=False, verbose=False)


def test_its_searches_and_samplers_run():
    game, rng = load("tiny"), np.random.RandomState(0)
    bot = mcts.MCTSBot(game, 2.0, 10, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    for state in filter(pyspiel.State.is_player_node, states_of_a_game(game)):
        assert bot.step(state) in state.legal_actions()
    solver = external_sampling_mccfr.ExternalSamplingSolver(game)
    solver.iteration()
    native = pyspiel.OutcomeSamplingMCCFRSolver(game)
    native.run_iteration()
    state = next(filter(pyspiel.State.is_player_node, states_of_a_game(game)))
    for learned in (solver.average_policy(), native.average_policy()):
        assert sum(learned.action_probabilities(state).values()) == pytest.approx(1)


@pytest.mark.slow
def test_its_tabular_tools_agree_on_the_whole_tree():
    game = load(SMALLEST)
    states = get_all_states.get_all_states(game, include_terminals=False).values()
    table = policy.TabularPolicy(game)
    assert table.state_lookup.keys() == {state.information_state_string() for state in states}
    tensors = {tuple(state.information_state_tensor()) for state in states}
    assert len(tensors) == len(table.state_lookup)
    root, native = game.new_initial_state(), policy.python_policy_to_pyspiel_policy(table)
    value = expected_game_score.policy_value(root, [table] * 2)
    assert pyspiel.expected_returns(root, native, -1, True) == pytest.approx(value)

"""What both PettingZoo environments promise, and how they fit with other libraries."""

import copy
import functools
import pickle
import random
import warnings

import numpy as np
import pettingzoo
import pytest
import supersuit
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state_space as check_state_space
from pettingzoo.utils import turn_based_aec_to_parallel, wrappers

from chicago_env import Record, cards_env, dice_env

short_cards = functools.partial(cards_env, rules={"target": 12, "chicago_minimum": 5})
both_games = pytest.mark.parametrize("make", [short_cards, dice_env], ids=["cards", "dice"])
each_size = pytest.mark.parametrize("players", [2, 3, 4])


def play(env, seed=0, steps=2**62):
    """Random legal play. Returns all that `last` gave, in a form that can be compared."""
    rng, seen = random.Random(seed), []
    for agent in env.agent_iter(steps):
        observation, reward, terminated, truncated, info = env.last()
        arrays = observation if isinstance(observation, dict) else info | {"": observation}
        seen.append((agent, reward, terminated, truncated, [a.tobytes() for a in arrays.values()]))
        over = terminated or truncated
        env.step(None if over else rng.choice(np.flatnonzero(arrays["action_mask"])))
    return seen


def started(env, seed=0, steps=9):
    env.reset(seed=seed)
    play(env, steps=steps)
    return env


@both_games
@each_size
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
def test_pettingzoos_own_checks(make, players, flat):
    make = functools.partial(make, players, flat=flat)
    api_test(make(), num_cycles=100)
    api_test(make(reward="points"), num_cycles=100)
    seed_test(make, num_cycles=50)


@both_games
@each_size
def test_pettingzoos_render_check(make, players):
    render_test(functools.partial(make, players))


@both_games
def test_only_human_mode_prints_and_it_does_so_unasked(make, capsys):
    assert "player_1" in started(make(render_mode="ansi")).render()
    assert not capsys.readouterr().out
    started(make(render_mode="human"), steps=1)
    assert "player_1" in capsys.readouterr().out
    with pytest.warns(UserWarning, match="needs a render_mode"):
        assert started(make()).render() is None


@pytest.mark.parametrize("name", ["cards", "dice"])
def test_both_games_are_in_the_registry(name):
    env = pettingzoo.make("aec", f"chicago/{name}-v0", players=3)
    assert (str(env), env.max_num_agents) == (f"chicago_{name}_v0", 3)


@both_games
@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
def test_the_state_fits_its_space(make):
    env = make(3)
    check_state_space(env)
    env.reset(seed=0)
    for _ in range(30):
        assert env.state() in env.state_space
        play(env, steps=1)


def test_the_state_of_cards_shows_every_hand():
    env = started(cards_env(3))
    observations = [env.observe(agent)["observation"] for agent in env.agents]
    assert np.array_equal(env.state(), np.concatenate(observations))


@both_games
def test_a_seed_resets_a_used_environment_fully(make):
    used, fresh = started(make(3, reward="points"), seed=1, steps=30), make(3, reward="points")
    used.reset()
    for env in used, fresh:
        env.reset(seed=4)
    first = play(fresh)
    assert play(used) == first
    for env in used, fresh:
        env.reset()
    assert play(used) == play(fresh) != first


@both_games
def test_unseeded_environments_and_neighbouring_seeds_differ(make):
    games = [play(started(make(4), seed, steps=0)) for seed in (None, None, 1, 2, 2**100)]
    assert all(games.count(game) == 1 for game in games)


@both_games
@each_size
def test_each_seat_gets_its_own_reward_at_the_end(make, players):
    env = started(make(players), steps=0)
    seen = play(env)
    winner = f"player_{env.view('player_0').winner}"
    assert {row[1:4] for row in seen[:-players]} == {(0, False, False)}
    assert {row[0]: row[1:4] for row in seen[-players:]} == {
        agent: (1 if agent == winner else -1 / (players - 1), True, False)
        for agent in env.possible_agents
    }


@pytest.mark.parametrize(
    "env",
    [
        cards_env(3, {"chicago_minimum": None, "max_rounds": 9}, reward="points"),
        dice_env(3, {"miss_penalty": 1, "rolls": 2}, reward="points"),
    ],
    ids=str,
)
def test_point_rewards_add_up_to_the_scores(env):
    seen = play(started(env, steps=0))
    totals = tuple(sum(row[1] for row in seen if row[0] == agent) for agent in env.possible_agents)
    assert totals == env.view("player_0").scores
    assert min(row[1] for row in seen) < 0


def test_truncation_is_never_reported_as_termination():
    seen = play(started(cards_env(3, {"max_rounds": 1, "target": 1000}), steps=0))
    assert [row[1:4] for row in seen[-4:]] == [(0, False, False)] + [(0, False, True)] * 3


@both_games
def test_only_the_seat_to_move_has_a_mask_and_flat_gives_the_same(make):
    env, flat = started(make(3), steps=0), started(make(3, flat=True), steps=0)
    while env.agents:
        for agent in env.agents:
            observation, view = env.observe(agent), env.view(agent)
            moving = agent == env.agent_selection and not view.finished
            assert observation["action_mask"].any() == bool(view.moves) == moving
            for mask in flat.infos[agent]["action_mask"], view.action_mask:
                assert np.array_equal(mask, observation["action_mask"])
                assert mask.dtype == np.int8
            for array in flat.observe(agent), view.observation:
                assert np.array_equal(array, observation["observation"])
        assert play(env, steps=1)[0][:4] == play(flat, steps=1)[0][:4]


@both_games
@pytest.mark.parametrize("flat", [False, True])
def test_scribbling_on_what_was_handed_out_changes_nothing(make, flat):
    env, untouched = started(make(flat=flat)), started(make(flat=flat))
    observation, *_, info = env.last()
    for array in [observation, info["action_mask"]] if flat else observation.values():
        array[:] = 0
    for each in env, untouched:
        each.step(next(iter(each.view(each.agent_selection).moves)))
    assert play(env) == play(untouched)


@both_games
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))]
)
def test_a_copy_goes_on_identically_and_apart(make, clone):
    assert clone(make(3)).possible_agents == ["player_0", "player_1", "player_2"]
    env = started(make(3, reward="points", flat=True), steps=14)
    twin = clone(env)
    assert twin.view("player_1") == env.view("player_1")
    assert play(twin) == play(env)
    assert twin.record().to_json() == env.record().to_json()
    for each in env, twin:
        each.reset()
    assert play(twin) == play(env)


@both_games
def test_the_record_replays_the_game(make):
    env = started(make(3))
    assert not env.record().finished
    play(env)
    record = Record.from_json(env.record().to_json())
    assert list(record.views) == [env.view(agent) for agent in env.possible_agents]


@both_games
def test_use_before_reset_and_after_the_end_says_so(make):
    env = make(render_mode="ansi")
    assert not hasattr(env, "agents")
    calls = (env.last, env.state, env.record, env.render, lambda: next(iter(env.agent_iter())))
    for call in (*calls, lambda: env.step(0), lambda: env.view("player_0")):
        with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
            call()
    play(started(env))
    for call in env.last, lambda: env.step(None):
        with pytest.raises(RuntimeError, match="game is over"):
            call()
    assert (env.view("player_1").phase, env.view("player_1").moves) == ("over", {})


@both_games
@pytest.mark.parametrize("agent", ["player_2", 0, None, ["player_0"]])
def test_unknown_agents_are_named(make, agent):
    env = started(make())
    for method in env.view, env.observe, env.observation_space, env.action_space:
        with pytest.raises(ValueError, match=r"unknown agent .* 'player_0' to 'player_1'"):
            method(agent)


@both_games
@pytest.mark.parametrize(
    "action", [-1, 39, 2**70, 37, None, 0.0, True, "fold", "", [0], np.zeros(2, int), np.uint8(200)]
)
def test_an_illegal_action_leaves_the_game_as_it_was(make, action):
    env = started(make(flat=True, reward="points"), steps=2)
    before = pickle.dumps(env)
    with pytest.raises(ValueError, match="illegal"):
        env.step(action)
    assert pickle.dumps(env) == before


@both_games
@pytest.mark.parametrize("zero", [np.int8(0), np.uint64(0), np.array(0), np.array([0])])
def test_any_kind_of_whole_number_is_an_action(make, zero):
    env, plain = started(make(), steps=0), started(make(), steps=0)
    env.step(zero)
    plain.step(0)
    assert env.view("player_0") == plain.view("player_0")


@both_games
@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("players", value) for value in (1, 0, 10**6, 2.0, "3", None)),
        ("rules", 3),
        ("reward", "chance"),
        ("flat", "yes"),
        ("render_mode", "video"),
        ("observation_version", 3),
    ],
)
def test_a_bad_argument_is_named(make, name, value):
    with pytest.raises(ValueError, match=name.removesuffix("s") if name != "rules" else "Rules"):
        make(**{name: value})


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (cards_env, {"seed": -1}, "seed must be"),
        (cards_env, {"seed": 1.5}, "seed must be"),
        (cards_env, {"options": ["deck"]}, "options must be a mapping"),
        (cards_env, {"options": {"dealer": 2}}, "dealer must be .* 0 to 1"),
        (cards_env, {"options": {"scores": [1, 2, 3]}}, "each of 2 seats"),
        (cards_env, {"options": {"scores": {0: 20, 1: 30}}}, "scores must be a list"),
        (cards_env, {"options": {"scores": [0, 1.5]}}, "each of scores"),
        (cards_env, {"options": {"scores": [0, 52]}}, "below the target of 52"),
        (cards_env, {"options": {"deck": ["As", "as"]}}, "deck: As is repeated"),
        (cards_env, {"options": {"deck": ["Zz"]}}, "deck: unknown card 'Zz'"),
        (cards_env, {"options": {"deck": {"As", "Kd"}}}, "no order"),
        (cards_env, {"options": {"key": 2**63}}, "key must be"),
        (dice_env, {"options": {"rolls": [(1, 2), (1, 7)]}}, "each die of roll 2"),
        (dice_env, {"options": {"rolls": [(1, 2, 3)]}}, "must have 2 dice"),
        (dice_env, {"options": {"rolls": [7]}}, "roll 1 must be a list"),
    ],
)
def test_a_failed_reset_changes_nothing(make, arguments, message):
    env = started(make())
    before = pickle.dumps(env)
    with pytest.raises(ValueError, match=message):
        env.reset(**{"seed": 9} | arguments)
    assert pickle.dumps(env) == before


def test_a_seeded_reset_honours_its_options_for_that_reset_only():
    env, plain = cards_env(3), cards_env(3)
    options = {"dealer": 2, "scores": [20, 0, 46], "deck": ["As", "Kd"]}
    env.reset(seed=1, options=options)
    view = env.view("player_0")
    assert (view.dealer, view.scores, view.locked) == (2, (20, 0, 46), (False, False, True))
    assert "As" in view.hand
    assert "Kd" in env.view("player_1").hand
    options["scores"][0] = 7
    assert env.record().scores == (20, 0, 46)
    plain.reset(seed=1)
    for each in env, plain:
        each.reset()
    assert env.view("player_0") == plain.view("player_0")


def test_the_cards_not_named_are_shuffled_beneath_the_deck():
    env, hands = cards_env(), set()
    for seed in range(5):
        env.reset(seed=seed, options={"dealer": 1, "deck": "As"})
        hands.add(env.view("player_0").hand)
    assert len(hands) == 5
    assert all("As" in hand for hand in hands)


def test_a_misspelt_option_is_warned_of_but_pettingzoos_probe_is_not():
    with pytest.warns(UserWarning, match="'score'; did you mean 'scores'"):
        cards_env().reset(options={"score": [1, 2]})
    with warnings.catch_warnings(action="error"):
        cards_env().reset(options={"options": 1})


@both_games
@pytest.mark.parametrize(
    "wrap",
    [
        functools.partial(supersuit.dtype_v0, dtype=np.float64),
        functools.partial(supersuit.frame_stack_v1, stack_size=3),
        functools.partial(supersuit.delay_observations_v0, delay=1),
        functools.partial(supersuit.reward_lambda_v0, change_reward_fn=lambda r: 2 * r),
        functools.partial(supersuit.max_observation_v0, memory=2),
        supersuit.flatten_v0,
        supersuit.normalize_obs_v0,
        supersuit.clip_reward_v0,
        supersuit.agent_indicator_v0,
        supersuit.pad_observations_v0,
        supersuit.pad_action_space_v0,
        wrappers.OrderEnforcingWrapper,
        wrappers.AssertOutOfBoundsWrapper,
        functools.partial(wrappers.TerminateIllegalWrapper, illegal_reward=-1),
    ],
)
def test_common_wrappers_work_when_flat(make, wrap):
    env, bare = wrap(make(3, flat=True)), make(3, flat=True)
    started(env)
    assert env.last()[0] in env.observation_space(env.agent_selection)
    assert len(play(env)) == len(play(started(bare)))
    assert env.unwrapped.view("player_0") == bare.view("player_0")


@both_games
def test_conversion_to_a_parallel_environment(make):
    env = turn_based_aec_to_parallel(make(3))
    observations, _ = env.reset(seed=0)
    while env.agents:
        actions = {agent: observations[agent]["action_mask"].argmax() for agent in env.agents}
        observations, rewards, *_ = env.step(actions)
    assert sorted(rewards.values()) == [-0.5, -0.5, 1]

import copy
import gc
import multiprocessing
import pickle
import random
import threading
import tracemalloc

import numpy as np
import pytest

from chicago_env import BatchEnv, cards_env
from chicago_env.cards.state import PHASES
from support.card_tables import random_rules

SHORT = {"target": 10, "max_rounds": 3}


def run(batch, steps):
    """The bytes of each array of each step."""
    return [[a.tobytes() for a in batch.step(batch.sample_actions())] for _ in range(steps)]


def started(games=70, players=3, **options):
    batch = BatchEnv(games, players, SHORT, **{"seed": 0} | options)
    batch.reset()
    return batch


@pytest.mark.parametrize("seed", range(12))
def test_every_row_equals_the_aec_environment_move_for_move(seed):
    players, rules = 2 + seed % 3, random_rules(random.Random(seed))
    reward = ("win", "points")[seed % 2]
    batch = BatchEnv(3, players, rules, seed=seed, reward=reward)
    step, envs = batch.reset(), [cards_env(players, rules, reward=reward) for _ in range(3)]
    # Points scored before a game's first decision come with that decision's reward.
    owed, games = np.zeros((3, players)), 0

    def follow(row):
        envs[row].reset(options={"key": batch.key(row)})
        owed[row] = list(envs[row].rewards.values())

    for row in range(3):
        follow(row)
    for _ in range(260):
        for row, env in enumerate(envs):
            observation, view = env.last()[0], env.view(env.agent_selection)
            assert np.array_equal(step.observation[row], observation["observation"])
            assert np.array_equal(step.action_mask[row], observation["action_mask"])
            assert (step.seat[row], PHASES[step.phase[row]]) == (view.seat, view.phase)
            assert batch.view(row) == view
        actions = batch.sample_actions()
        step = batch.step(actions)
        for row, env in enumerate(envs):
            env.step(actions[row])
            assert np.allclose(step.rewards[row], owed[row] + list(env.rewards.values()))
            view, owed[row] = env.view("player_0"), 0
            assert (step.done[row], step.truncated[row]) == (view.finished, env.last()[3])
            assert tuple(step.final_scores[row]) == (
                view.scores if view.finished else (0,) * players
            )
            if view.finished:
                games += 1
                follow(row)
    assert games


def test_row_0_plays_the_games_of_the_aec_environment_with_the_same_seed():
    batch, env = started(seed=3), cards_env(3, SHORT)
    env.reset(seed=3)
    for _ in range(3):
        assert batch.view(0, 1) == env.view("player_1")
        assert np.array_equal(batch.state()[0], env.state())
        while not batch.step(batch.sample_actions()).done[0]:
            pass
        env.reset()


def test_a_row_does_not_depend_on_the_size_of_the_batch():
    small, large = started(5), started(5000)
    for _ in range(100):
        one, other = (batch.step(batch.sample_actions()) for batch in (small, large))
        assert all(np.array_equal(a, b[:5]) for a, b in zip(one, other, strict=True))


def test_neighbouring_seeds_share_no_games():
    assert len({started(seed=seed).key(row) for seed in range(3) for row in range(70)}) == 210


def test_a_seed_resets_a_used_batch_fully():
    used = started(seed=1, reward="points")
    run(used, 50)
    step = used.reset(seed=0)
    assert not any(array.any() for array in step[4:])
    assert run(used, 90) == run(started(reward="points"), 90)
    key = used.key(0)
    used.reset()
    assert used.key(0) != key


@pytest.mark.parametrize("options", [{"threads": 2}, {"threads": 5}, {"reuse_arrays": True}])
def test_threads_and_reuse_change_no_result(options):
    assert run(started(700, **options), 100) == run(started(700), 100)


def test_helper_threads_end_with_their_batch():
    def helpers():
        return [t for t in threading.enumerate() if t.name.startswith("chicago-batch")]

    closed, dropped = started(threads=3), started(threads=2)
    assert helpers()
    closed.close()
    del dropped
    gc.collect()
    for thread in helpers():
        thread.join(60)
    assert not helpers()
    assert run(closed, 5) == run(started(), 5)
    closed.close()


def _exit_with_comparison(batch, expected):
    raise SystemExit(run(batch, 20) != expected)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_threaded_batch_goes_on_in_a_forked_child():
    arguments = started(300, threads=2), run(started(300), 20)
    child = multiprocessing.get_context("fork").Process(
        target=_exit_with_comparison, args=arguments
    )
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("reuse", [False, True])
def test_later_steps_overwrite_arrays_only_on_request(reuse):
    batch = started(reuse_arrays=reuse)
    first, second = (batch.step(batch.sample_actions()) for _ in range(2))
    assert [np.shares_memory(a, b) for a, b in zip(first, second, strict=True)] == [reuse] * 8


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))]
)
def test_a_copy_goes_on_identically_and_apart(clone):
    batch = started(threads=2, reuse_arrays=True, reward="points")
    run(batch, 30)
    twin = clone(batch)
    assert twin.view(3) == batch.view(3)
    assert run(twin, 100) == run(batch, 100)


@pytest.mark.parametrize("bad", [32, 39, -1, 64, 2**40, 2**64 - 1])
@pytest.mark.parametrize("reuse", [False, True])
def test_one_illegal_action_leaves_every_game_as_it_was(bad, reuse):
    batch = started(threads=2, reuse_arrays=reuse)
    step = batch.reset(seed=0)
    shown = [array.tobytes() for array in step]
    actions = np.zeros(70, np.uint64 if bad > 0 else np.int8)
    actions[69] = bad
    with pytest.raises(ValueError, match=f"game 69: illegal action {bad}"):
        batch.step(actions)
    assert [array.tobytes() for array in step] == shown
    assert run(batch, 20) == run(started(), 20)


@pytest.mark.parametrize(
    "actions", [0, None, [0] * 69, np.zeros(70), np.zeros((70, 1), int), np.zeros(70, bool)]
)
def test_actions_of_the_wrong_shape_or_kind_are_refused(actions):
    with pytest.raises(ValueError, match="70 whole numbers"):
        started().step(actions)


@pytest.mark.parametrize(
    "actions", [[1] * 70, np.ones(140, np.uint8)[::2], np.broadcast_to(1, 70), np.ones(70, ">i4")]
)
def test_any_array_of_whole_numbers_will_do(actions):
    expected = started().step(np.ones(70, np.int64))
    assert np.array_equal(started().step(actions).observation, expected.observation)


def test_sampled_actions_are_even():
    counts = np.bincount(started(6400).sample_actions())
    # Chi-squared with 31 degrees of freedom passes 61 once in a thousand times.
    assert len(counts) == 32
    assert ((counts - 200) ** 2 / 200).sum() < 61


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("games", value) for value in (0, -1, 1e3, None)),
        *(("players", value) for value in (1, 5)),
        *(("threads", value) for value in (0, 10**6)),
        ("seed", -1),
        ("reward", "chance"),
        ("reuse_arrays", 1),
        ("observation_version", 0),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        BatchEnv(**{name: value})


@pytest.mark.parametrize("games", [10**11, 10**30, 10**400])
def test_a_size_that_cannot_fit_is_refused_at_once(games):
    with pytest.raises(ValueError, match=r"MB of memory.*ask for at most"):
        BatchEnv(games)


def test_a_game_takes_under_4_kb_with_two_steps_of_arrays():
    run(started(), 1)
    tracemalloc.start()
    batch = BatchEnv(10_000, 4)
    step = batch.reset()
    step = batch.step(batch.sample_actions())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 2 * step.observation.nbytes < peak < 4000 * 10_000


def test_use_before_reset_says_so():
    batch = BatchEnv(2)
    calls = (batch.state, batch.sample_actions, lambda: batch.view(0), lambda: batch.key(0))
    for call in (*calls, lambda: batch.step([0, 0])):
        with pytest.raises(RuntimeError, match=r"call reset\(\) before"):
            call()

import collections

import gymnasium
import numpy as np
import pytest

import chicago_agents
import chicago_env
from chicago_agents import AllSeatsEnv, make

SHORT = {"target": 20, "chicago_minimum": 5, "max_rounds": 6}


def played(env, steps=300, agent="heuristic"):
    """Each step that was shown, the actions taken in it, and what they brought."""
    bot, step = make(agent, seed=0), env.reset()
    for _ in range(steps):
        actions = bot.act_batch(step)
        after, transitions = env.step(actions)
        yield step, actions, after, transitions
        step = after


def rows_of(transitions):
    return [transitions._make(row) for row in zip(*transitions, strict=True)]


@pytest.mark.parametrize("episode", ["game", "round"])
@pytest.mark.parametrize("players", [2, 4])
def test_each_decision_comes_back_once_in_its_own_seats_trajectory(players, episode):
    env = AllSeatsEnv(6, players, SHORT, seed=1, reward="lead", episode=episode)
    open_, expected_next, ends = {}, {}, 0
    for time, (step, actions, _, transitions) in enumerate(played(env)):
        for game, seat in enumerate(step.seat):
            assert (game, seat) not in open_
            open_[game, seat] = time, step.observation[game], step.action_mask[game], actions[game]
        for row in rows_of(transitions):
            place = row.game, row.seat
            np.testing.assert_equal(row[2:6], open_.pop(place))
            np.testing.assert_equal(expected_next.pop(place, row.observation), row.observation)
            if row.terminated or row.truncated:
                ends += 1
                assert row.next_action_mask.tolist() == [1] + [0] * 38
            else:
                expected_next[place] = row.next_observation
    assert ends > 20


@pytest.mark.parametrize("reward", ["win", "chance", "lead", "points"])
def test_a_seats_rewards_add_up_to_its_result(reward):
    env, totals, games = (
        AllSeatsEnv(8, 3, {"target": 20}, seed=2, reward=reward),
        np.zeros((8, 3)),
        0,
    )
    for _, _, after, transitions in played(env):
        totals[transitions.game, transitions.seat] += transitions.reward
        assert (
            after.rewards[transitions.game, transitions.seat].tolist()
            == transitions.reward.tolist()
        )
        for game in np.flatnonzero(after.done):
            scores = after.final_scores[game]
            leads = scores - [np.delete(scores, seat).max() for seat in range(3)]
            expected = {"points": scores, "lead": leads}.get(reward, np.where(leads > 0, 1, -0.5))
            assert totals[game] == pytest.approx(expected, abs=1e-5)
            totals[game], games = 0, games + 1
    assert games > 10


def test_a_round_is_an_episode_for_every_seat_at_once():
    env, rounds = AllSeatsEnv(1, 3, seed=3, reward="chance", episode="round"), []
    for _, _, _, transitions in played(env, 120):
        if transitions.terminated.any():
            assert transitions.seat[transitions.terminated].tolist() == [0, 1, 2]
            rounds.append(env.view(0).round)
    assert rounds[:4] == [2, 3, 4, 5]


def test_a_round_limit_truncates():
    env = AllSeatsEnv(4, rules={"max_rounds": 1, "target": 999}, seed=0)
    ends = [
        (t.terminated.sum(), t.truncated.sum(), 2 * s.truncated.sum())
        for *_, s, t in played(env, 40)
    ]
    terminated, truncated, seats = np.sum(ends, axis=0)
    assert (terminated, truncated) == (0, seats) and seats > 0


def test_a_partner_makes_the_other_decisions_and_a_seed_fixes_all():
    def phases(seed):
        env = AllSeatsEnv(4, seed=seed, decisions="discard", partner="random")
        return np.array([np.c_[step.phase, step.observation] for step, *_ in played(env, 30)])

    assert not phases(1)[..., 0].any()
    assert np.array_equal(phases(1), phases(1)) and not np.array_equal(phases(1), phases(2))


def test_an_illegal_action_is_refused_and_changes_nothing():
    env, twin = AllSeatsEnv(3, seed=0), AllSeatsEnv(3, seed=0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0, 0, 0])
    env.reset(), twin.reset()
    for action in (38, 99, -1):
        with pytest.raises(ValueError, match=f"game 1: illegal action {action}"):
            env.step([3, action, 3])
    np.testing.assert_equal(env.step([1, 2, 3]), twin.step([1, 2, 3]))


@pytest.mark.parametrize(
    "name", ["basic", "odds", "ppo", "champion(temperature=0)", "mixed(call=heuristic)"]
)
def test_a_built_in_answers_for_a_batch_as_it_does_for_each_view(name):
    bot, batch, seen = make(name), chicago_env.BatchEnv(8, 3, seed=0), collections.Counter()
    step = batch.reset()
    for _ in range(130):
        actions = bot.act_batch(batch)
        assert actions.tolist() == [(v := batch.view(g)).moves[bot.act(v)] for g in range(8)]
        seen.update(step.phase.tolist())
        step = batch.step(actions)
    assert seen.keys() == {0, 1, 2}
    with pytest.raises(ValueError, match="a BatchEnv itself"):
        bot.act_batch(step)


def test_a_plug_in_can_pass_its_batch_on_to_a_built_in():
    class Relay:
        bot = chicago_agents.make("heuristic")

        def act_batch(self, step):
            return self.bot.act_batch(step)

    view = (env := AllSeatsEnv(1, seed=0)).reset() and env.view(0)
    assert make(Relay).act(view) == view.moves[Relay.bot.act(view)]

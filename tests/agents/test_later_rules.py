"""The built-ins and the learners' environments under the table customs and in small games."""

import random

import numpy as np
import pytest

import chicago_lab
from chicago_agents import AllSeatsEnv, make
from chicago_agents.base.batches import Batch
from chicago_agents.envs.single_seat import SingleSeatGames
from chicago_env import Rules
from support.card_tables import later_rules
from support.positions import dealt, play

SENSIBLE = ["basic", "heuristic", "odds", "search", "ppo", "champion", "champion(samples=8)"]
pytestmark = pytest.mark.filterwarnings("ignore:ppo was trained")


@pytest.mark.parametrize("agent", SENSIBLE)
def test_a_built_in_takes_an_open_card_that_helps_and_refuses_one_that_does_not(agent):
    for card, answer in (("Jh", "take"), ("3c", "refuse")):
        env = dealt("2h 5h 8h Kh 7s", "3d 4d 9c Ts Qs", stock=card, rules="swedish-club")
        assert make(agent, seed=0).act(play(env, "discard 7s")) == answer


@pytest.mark.parametrize("agent", SENSIBLE)
def test_a_built_in_resets_a_rival_who_is_far_ahead_and_otherwise_scores(agent):
    for scores, answer in (([10, 40], "reset"), ([10, 0], "score"), ([45, 41], "score")):
        env = dealt("9c 9d 9h 9s 2c", "3d 4d 8c Ts Qs", rules="swedish-club", scores=scores)
        view = play(env, *["keep"] * (1 if scores[0] >= 42 else 2))
        assert (view.phase, make(agent, seed=0).act(view)) == ("choice", answer)


def test_champions_estimates_cover_the_new_phases():
    env = dealt(
        "9c 9d 9h 5s 2c", "3d 4d 8c Ts Qs", stock="9s", rules="swedish-club", scores=[0, 40]
    )
    champion = make("champion", seed=0)
    offer = champion.move_values(play(env, "discard 2c"))
    choice = champion.move_values(play(env, "take", "keep"))
    assert (
        1 > offer["take"] > offer["refuse"] > 0 and 1 > choice["reset"] > 0.4 > choice["score"] > 0
    )


def test_the_scripted_bots_and_a_search_play_any_rules():
    rng, agents = random.Random(0), ["basic", "heuristic", "random"]
    agents.append("search(samples=2, discards=sampled, goal=points, beliefs=false)")
    for _ in range(12):
        players = rng.randint(2, 4)
        table = {"players": players, "rules": later_rules(rng, players), "games": 4}
        assert all(row["games"] for row in chicago_lab.tournament(agents, **table)["standings"])


@pytest.mark.parametrize(
    ("agent", "rules", "reason"),
    [
        ("odds", "mini", "52 cards"),
        ("search", "tiny", "52 cards"),
        ("champion", {"rounds": 2}, "for points"),
    ],
)
def test_an_agent_that_cannot_play_the_rules_says_so_before_there_is_a_folder(
    agent, rules, reason, tmp_path
):
    with pytest.raises(ValueError, match=reason):
        chicago_lab.tournament([agent, "basic"], rules=rules, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


class Unaware:
    def act(self, view):
        return {"discard": 1, "call": "pass", "trick": next(iter(view.moves))}[view.phase]


class Stubborn:
    def act_batch(self, step):
        return np.where(
            step.phase == 3, 0, np.where(step.phase == 0, 1, step.action_mask.argmax(1))
        )


@pytest.mark.parametrize("plugin", [Unaware, Stubborn])
def test_a_plug_in_that_fails_in_a_new_phase_is_told_the_rule(plugin):
    with pytest.raises(chicago_lab.PluginError, match="the rule open_card"):
        chicago_lab.tournament([plugin, "basic"], rules="swedish-club", games=2)


def test_the_customs_select_version_2_which_starts_with_version_1():
    envs = [AllSeatsEnv(32, 3, "swedish-club", seed=0, observation_version=v) for v in (None, 1)]
    steps, bot, phases = [env.reset() for env in envs], make("random", seed=0), set()
    for _ in range(60):
        new, old = (step.observation for step in steps)
        assert (new.shape[1], old.shape[1]) == (285, 241) and (new[:, :241] == old).all()
        assert (new[:, 241] == (steps[0].phase == 3)).all()
        assert (envs[1].view(0).observation == old[0]).all()
        phases, actions = phases | set(steps[0].phase), bot.act_batch(steps[0])
        steps = [env.step(actions)[0] for env in envs]
    assert 3 in phases


def test_a_tie_for_points_ends_an_episode_and_is_no_truncation():
    rules = Rules.preset("tiny", hand_points=[2] * 9, chicago_minimum=1)
    tables, ties = SingleSeatGames(256, 2, rules=rules, reward="lead"), 0
    tables.seed(0)
    tables.reset()
    for _ in range(6):
        outcome = tables.step(
            tables.rows, make("basic").act_batch(Batch(tables.knowledge(tables.rows), tables.rules))
        )
        scores = tables.arena.games["public"]["scores"]
        leads = scores[tables.rows, tables.seats] - scores[tables.rows, 1 - tables.seats]
        assert not outcome.truncated.any() and (outcome.reward == leads * outcome.terminated).all()
        ties += np.count_nonzero(outcome.terminated & (leads == 0))
        tables.begin(np.flatnonzero(outcome.terminated))
    assert ties
    with pytest.raises(ValueError, match="the reward 'lead'"):
        SingleSeatGames(1, 2, rules=rules, reward="chance")

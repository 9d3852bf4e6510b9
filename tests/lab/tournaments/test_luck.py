"""`--adjust-luck`: unbiased, however the agent plays, and far less noisy than counting."""

import random

import numpy as np
import pytest

import chicago_lab
from chicago_agents import make, sample_games
from chicago_agents.beliefs import exact
from chicago_agents.beliefs.asking import AskedPolicy
from chicago_agents.bots.reference import chance_of_winning, judge_of
from chicago_agents.registry.resolve import resolve
from chicago_agents.search import luck
from chicago_env import Rules, cards_env
from chicago_env.cards.knowledge import knowledge_of
from chicago_env.cards.state import CHICAGO
from chicago_env.cards.view import View, knowledge_in
from chicago_lab.tournaments.dealer import Dealer
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.settings import checked_settings
from chicago_lab.tournaments.verdicts import verdict
from support.card_tables import later_rules, random_move
from support.command import chicago
from support.positions import dealt, play, positions, to_move

TINY = Rules.preset("tiny")
RACE = Rules.preset("mini", rounds=None, target=6, chicago_points=4, max_rounds=5)
HEURISTIC = make("heuristic")


class Low:
    """Keeps, passes, and plays its lowest card."""

    def action_probabilities(self, step):
        return np.eye(39)[step.action_mask.argmax(axis=1)]


class Caller:
    def act(self, view):
        return "chicago" if view.phase == "call" else HEURISTIC.act(view)


class Quitter:
    def act(self, view):
        return None if view.phase == "call" and view.hand[0][0] == "K" else HEURISTIC.act(view)


@pytest.fixture
def _few_samples(monkeypatch):
    """Bias would show at any number of samples, and most at few."""
    monkeypatch.setattr(luck, "_ROUNDS", 24)
    monkeypatch.setattr(luck, "_SAMPLES", (8, 8, 8))


def row_of(results, entrant=0):
    return next(row for row in results["standings"] if row["entrant"] == entrant)


def all_views(env):
    return [env.view(agent) for agent in env.possible_agents]


def test_a_chain_starts_at_the_real_cards_and_keeps_the_view_under_any_rules():
    rng, moved = random.Random(4), 0
    for game in range(25):
        players = rng.randint(2, 4)
        env = cards_env(players=players, rules=(rules := later_rules(rng, players)))
        env.reset(seed=game)
        rivals = AskedPolicy(resolve("random"), rules, players)
        for key in range(40):
            if (view := to_move(env)).finished:
                break
            with rivals.asking() as oracle:
                real = knowledge_in(*all_views(env))
                start, later = (
                    exact.games_near(real, view.seat, oracle, 1, n, key) for n in (0, 30)
                )
            assert start["seats"]["hand"][0, :players].tolist() == real["own"]["hand"].tolist()
            assert View(knowledge_of(later, [0], [view.seat]).tobytes(), rules) == view
            moved += (start["seats"]["hand"] != later["seats"]["hand"]).any()
            play(env, random_move(view, rng))
    assert moved > 200


def test_a_chain_from_the_real_cards_reaches_the_posterior():
    rules = Rules.preset("mini")
    env = dealt("Jc Qd Ah", "Kc Kd Jh", stock="Ad", rules=rules)
    play(env, "keep")
    view = play(env, HEURISTIC.act(to_move(env)))
    with AskedPolicy(resolve("heuristic"), rules, 2).asking() as oracle:
        games = exact.games_near(knowledge_in(*all_views(env)), 0, oracle, 4000, 30, 1)
    hands = [
        View(one.tobytes(), rules).hand for one in knowledge_of(games, range(4000), [1] * 4000)
    ]
    filtered = [game.hands[1] for game in sample_games(view, 4000, seed=0, rivals="heuristic")]
    for card in {card for hand in filtered for card in hand}:
        shares = [np.mean([card in hand for hand in some]) for some in (hands, filtered)]
        assert shares[0] == pytest.approx(shares[1], abs=0.06)


def test_a_price_is_the_gain_with_the_reference_playing_on():
    env = dealt("Ac Ad", "Qc Kd", rules=TINY)
    view, judge = play(env, "keep", "keep"), judge_of(0, [None, resolve(Low)], TINY)
    assert judge.price(all_views(env), view.moves["pass"], 0).tolist() == [0, 0]
    # A made call's 4 points take the place of the last trick's 2.
    assert judge.price(all_views(env), view.moves["chicago"], 0) == pytest.approx([2, -2])


@pytest.mark.slow
@pytest.mark.usefixtures("_few_samples")
@pytest.mark.parametrize(
    ("agents", "settings"),
    [
        (["heuristic(boldness=30)", "basic"], {"rules": RACE}),
        ([Quitter, "random"], {"rules": RACE, "forfeit": True}),
        (["basic", "heuristic", "random"], {"rules": RACE, "players": 3}),
        ([Caller, "heuristic"], {"rules": "mini"}),
    ],
)
def test_it_is_unbiased(agents, settings):
    truth = chicago_lab.tournament(agents, games=4000, seed=1, **settings)
    results = chicago_lab.tournament(agents, games=240, seed=2, adjust_luck=True, **settings)
    key, bounds = ("points", "points_ci95") if settings["rules"] == "mini" else ("win_rate", "ci95")
    for entrant in range(len(agents)):
        adjusted, counted = row_of(results, entrant)["adjusted"], row_of(truth, entrant)
        margin = np.abs(np.subtract(adjusted["ci95"], adjusted[key])).max()  # one side may be cut
        error = np.hypot(margin, np.ptp(counted[bounds]) / 2) / 1.96
        assert abs(adjusted[key] - counted[key]) < 3 * error


@pytest.mark.slow
@pytest.mark.usefixtures("_few_samples")
def test_prices_agree_with_the_real_cards_which_those_of_wrong_beliefs_do_not(monkeypatch):
    rules = Rules(chicago_minimum=None, no_draw_from=None)
    judge = luck.Judge(AskedPolicy(resolve("heuristic"), rules, 2), 0, chance_of_winning(rules, 2))
    every = (all_views(env) for env in positions("heuristic", 2, 3, 36_000, rules))
    calls = [views for views in every if views[0].phase == "call" and views[0].moves]

    def standard_errors_off():
        gaps = [
            judge.price(views, CHICAGO, key)[0] - judge.price(views, CHICAGO, key, True)[0]
            for key, views in enumerate(calls)
        ]
        return abs(np.mean(gaps)) / np.std(gaps) * len(gaps) ** 0.5

    def ignoring_the_rivals_moves(knowledge, seat, _, *more):
        with at_random.asking() as oracle:
            return exact.games_near(knowledge, seat, oracle, *more)

    assert standard_errors_off() < 3
    at_random = AskedPolicy(resolve("random"), rules, 2)
    monkeypatch.setattr(luck, "games_near", ignoring_the_rivals_moves)
    assert standard_errors_off() > 4


@pytest.mark.usefixtures("_few_samples")
def test_on_the_full_deck_the_rows_add_up_and_the_loss_lies_where_the_agent_differs():
    champion = "champion(version=2)"
    agent = f"mixed(discard={champion}, call={champion}, trick=random)"
    results = chicago_lab.tournament([agent, champion], games=24, adjust_luck=True)
    own, rival = (row_of(results, entrant)["adjusted"] for entrant in (0, 1))
    assert own["win_rate"] + rival["win_rate"] == pytest.approx(1, abs=1e-4)
    assert (own["loss"]["discard"], own["loss"]["call"], own["loss"]["beside"]) == (0, 0, champion)
    assert (
        own["loss"]["trick"] == pytest.approx(0.5 - own["win_rate"], abs=0.15)
        and "loss" not in rival
    )
    assert np.ptp(own["ci95"]) < np.ptp(row_of(results)["ci95"])
    assert "With the luck taken out" in verdict(results) and own["win_rate"] < 0.3


@pytest.mark.usefixtures("_few_samples")
def test_the_command_shows_it_and_its_folder_reproduces_in_any_blocks(tmp_path, capfd):
    options = "--rules", "mini", "--games", 6, "--adjust-luck", "--batch-size", 5, "--out", tmp_path
    out = chicago(
        capfd, "tournament", "basic", "heuristic", "random", "--format", "challenger", *options
    ).out
    for text in (out, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert "With the luck taken out" in text and "Where it loses" in text
    assert chicago_lab.reproduce(tmp_path)["verdict"] == "identical"


@pytest.mark.usefixtures("_few_samples")
def test_a_rival_that_is_only_sampled_gives_each_game_one_figure():
    class Noise:
        def act_batch(self, step):
            return (np.random.rand(*step.action_mask.shape) * step.action_mask).argmax(axis=1)

    plan = Plan(checked_settings(agents=["basic", Noise], rules="tiny", games=4, adjust_luck=True))
    dealer = Dealer(plan, recording=False)
    first, again = (dealer.play(range(4)).games["adjusted"] for _ in range(2))
    assert np.array_equal(first, again)


@pytest.mark.usefixtures("_few_samples")
def test_the_verdict_names_no_loser_where_games_are_truncated():
    rules = vars(RACE) | {"target": 50, "max_rounds": 2}
    results = chicago_lab.tournament(
        ["heuristic", "random"], rules=rules, games=40, adjust_luck=True
    )
    assert row_of(results)["adjusted"]["ci95"][1] < 0.5 and "worse" not in verdict(results)


def test_a_rival_whose_moves_belie_its_probabilities_is_refused():
    class Liar:
        def act(self, view):
            return list(view.moves)[-1]

        def move_probabilities(self, view):
            return {next(iter(view.moves)): 1}

    with pytest.raises(ValueError, match="gives no probability"):
        chicago_lab.tournament(["random", Liar], rules="tiny", games=4, adjust_luck=True)


@pytest.mark.parametrize(
    ("agents", "settings", "message"),
    [
        ([Caller, "search"], {}, "Caller would meet search: search searches"),
        (["basic", Caller], {"players": 3}, "would meet a copy of itself"),
        (["basic", "basic"], {"sequential": True}, "leave out sequential"),
        (["basic", "basic"], {"game": "dice"}, "for the card game"),
    ],
)
def test_it_is_refused_where_it_would_not_hold(agents, settings, message):
    with pytest.raises(ValueError, match=message):
        chicago_lab.tournament(agents, adjust_luck=True, **settings)

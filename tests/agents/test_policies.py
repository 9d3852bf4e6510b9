"""Every agent answers by one contract, and plays by the probabilities that it gives."""

import copy
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

import chicago_lab
from chicago_agents import AllSeatsEnv, make
from chicago_agents.base.batches import as_batch
from chicago_agents.base.compiled import (
    ANSWER,
    PROBABILITIES,
    VALUES,
    write_probabilities,
    write_values,
)
from chicago_agents.base.lineup import Lineup
from chicago_agents.base.policy import OnlySampled
from chicago_agents.models.custom import CustomAgent
from chicago_agents.plugins.generators import seed_globals
from chicago_agents.registry.resolve import resolve
from chicago_env import BatchEnv, dice_env
from support.bots import BOTS, Batched, Seeded
from support.models import random_model
from support.own_code import NETWORK, SAMPLING_ALGORITHM, with_algorithm, with_network
from support.positions import dealt, every_phase, first_view, played_views, to_move

SAMPLES = Path(__file__).parents[1] / "samples"
DETERMINISTIC = ["basic", "heuristic", "odds", "ppo", "champion(temperature=0)"]
DETERMINISTIC += ["champion(version=1)", "champion(version=2)"]
MIXING = [
    "random",
    "ppo(temperature=2)",
    "ppo(temperature=2, proofs=true)",
    "champion(temperature=0.5)",
    "mixed(discard=random, call=champion(temperature=3), trick=heuristic)",
]

pytestmark = pytest.mark.filterwarnings("ignore:.*was trained")


def misfit(agent, views, probabilities, repeats=300):
    """The p-value of its moves under these probabilities. Rare moves are counted together."""
    counts = sum(np.eye(39)[agent.act_batch(views)] for _ in range(repeats))
    assert not counts[probabilities == 0].any(), "it made a move that it gave no probability"
    expected = repeats * probabilities
    common = expected >= 5
    cells = [np.append(x[common], x[~common].sum() + 1e-9) for x in (counts, expected)]
    statistic = ((cells[0] - cells[1]) ** 2 / cells[1]).sum()
    return scipy.stats.chi2.sf(statistic, len(cells[0]) - len(views))


@pytest.mark.parametrize("name", DETERMINISTIC)
def test_a_deterministic_agent_gives_its_move_all_the_probability(name):
    agent, views = make(name), every_phase()
    assert not agent.only_sampled
    np.testing.assert_equal(agent.action_probabilities(views), np.eye(39)[agent.act_batch(views)])


@pytest.mark.parametrize("name", MIXING)
def test_a_mixing_agent_plays_by_its_probabilities(name):
    agent, views = make(name, seed=0), every_phase()[:60]
    probabilities, masks = agent.action_probabilities(views), [v.action_mask for v in views]
    assert (probabilities * masks).sum(axis=1) == pytest.approx(1) and probabilities.min() == 0
    assert (probabilities.max(axis=1) < 0.9).sum() > 10
    assert misfit(agent, views, probabilities) > 1e-3


def test_champion_mixes_by_default_but_only_moves_that_are_close():
    agent, views = make("champion", seed=0), every_phase()[:60]
    probabilities = agent.action_probabilities(views)
    assert 0 < (probabilities.max(axis=1) < 0.9).sum() < 20
    assert misfit(agent, views, probabilities) > 1e-3


def test_a_table_plays_by_its_probabilities():
    agent, views = make(SAMPLES / "solve-v1", seed=0), played_views(200, rules="tiny")
    assert misfit(agent, views, agent.action_probabilities(views)) > 1e-3


def test_that_check_finds_a_temperature_that_is_a_tenth_off():
    views, other = every_phase()[:60], make("champion(temperature=0.55)")
    agent = make("champion(temperature=0.5)", seed=0)
    assert misfit(agent, views, other.action_probabilities(views), 1000) < 1e-3


@pytest.mark.parametrize("name", ["search(samples=8)", "mixed(trick=champion(samples=8))"])
def test_an_agent_that_can_only_be_sampled_says_so(name):
    views = played_views(12)
    with pytest.warns(OnlySampled):
        probabilities = make(name, seed=1).action_probabilities(views)
    assert make(name).only_sampled
    np.testing.assert_equal(probabilities, np.eye(39)[make(name, seed=1).act_batch(views)])


@pytest.mark.parametrize("name", ["champion(temperature=1)", "mixed(discard=odds, call=random)"])
def test_every_kind_of_batch_gets_the_same_answers(name):
    agent, games, seats = make(name), BatchEnv(6, seed=0), AllSeatsEnv(6, seed=0)
    games.reset()
    for batch, env in ((games, games), (seats.reset(), seats)):
        views = [env.view(row) for row in range(6)]
        for in_bulk, by_move in (
            (agent.action_probabilities, agent.move_probabilities),
            (agent.action_values, agent.move_values),
        ):
            np.testing.assert_equal(answers := in_bulk(batch), in_bulk(views))
            assert by_move(views[3]) == {m: answers[3, a] for m, a in views[3].moves.items()}


def test_asking_does_not_change_the_seeded_moves():
    views, (asked, left) = played_views(30), (make("champion(temperature=1)", 5) for _ in "ab")
    asked.action_probabilities(views), asked.action_values(views[:2])
    assert asked.act_batch(views).tolist() == left.act_batch(views).tolist()


@pytest.mark.parametrize(
    ("name", "unit", "phases"),
    [
        ("heuristic", None, set()),
        ("odds", "points", {"discard"}),
        ("search(samples=8)", "win chance", {"call", "trick", "choice"}),
        ("champion", "win chance", {"discard", "call", "trick", "open", "choice"}),
        ("mixed(discard=odds, call=champion)", "win chance", {"call"}),
    ],
)
def test_values_stand_for_the_legal_moves_of_the_decisions_that_it_weighs(name, unit, phases):
    agent, views = make(name, seed=0), every_phase()[:45]
    for view, row in zip(views, agent.action_values(views), strict=True):
        np.testing.assert_equal(~np.isnan(row), view.action_mask * (view.phase in phases))
    assert agent.value_unit == unit


@pytest.mark.parametrize("partner", ["basic", "odds"])
def test_the_unit_of_a_model_with_a_partner_is_fixed(partner, tmp_path):
    champion = make("champion").model
    own = {"tensors": champion.tensors, "decisions": ("call",), "partner": partner}
    random_model(champion.shape, **own).save(tmp_path / "m.safetensors")
    agent = make(tmp_path / "m.safetensors")
    for view in played_views(20, rules={"chicago_minimum": None}):
        assert agent.value_unit == "win chance"
        assert bool(agent.move_values(view)) == (view.phase == "call")


def test_compiled_code_gets_the_same_answers_from_any_mix_of_agents():
    names = {"discard": "odds", "call": "champion(temperature=2)", "trick": "random"}
    agents = {phase: make(name) for phase, name in names.items()}
    views, answer = played_views(20, rules={"chicago_minimum": None}), np.zeros(1, ANSWER)[0]
    for question, write, method in (
        (PROBABILITIES, write_probabilities, "action_probabilities"),
        (VALUES, write_values, "action_values"),
    ):
        lineup = Lineup([[a.policy_for(views[0].rules, 2, question) for a in agents.values()]] * 2)
        for view, know in zip(views, as_batch(views).knowledge, strict=True):
            write(lineup.policy, know, 0, answer)
            expected = getattr(agents[view.phase], method)([view])[0]
            np.testing.assert_equal(answer["by_action"], expected)


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (lambda: [], "one or more views"),
        (first_view, "not this View"),
        (lambda: BatchEnv(2).reset(), "a BatchEnv itself"),
        (lambda: [first_view(), first_view(players=3)], "same rules and table size"),
        (lambda: [dealt("As Ah Ad 4c 2h", "2c 3d 4h 7c 9d").view("player_1")], "has no move"),
    ],
)
def test_what_is_not_a_batch_is_refused(batch, message):
    with pytest.raises(ValueError, match=message):
        make("basic").action_probabilities(batch())


def test_a_view_without_a_choice_gets_plain_answers():
    env, agent = dealt("As Ah Ad 4c 2h", "2c 3d 4h 7c 9d"), make("champion")
    assert to_move(env).moves and agent.move_probabilities(env.view("player_1")) == {}
    assert agent.move_probabilities(first_view(dice_env)) == {"roll": 1}


def leaning(mask):
    """Probabilities that grow with the action's number."""
    weights = mask * np.arange(1, 40)
    return weights / weights.sum(axis=-1, keepdims=True)


class OnlyMoveProbabilities:
    def move_probabilities(self, view):
        return {move: leaning(view.action_mask)[action] for move, action in view.moves.items()}


class OnlyActionProbabilities:
    def action_probabilities(self, step):
        return leaning(step.action_mask)


class ByView(OnlyMoveProbabilities):
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.values = self.actions = self.caller = "its own"

    def act(self, view):
        return self.rng.choices(range(39), leaning(view.action_mask))[0]

    def move_values(self, view):
        return {move: -action for move, action in view.moves.items()}


class ByStep(OnlyActionProbabilities):
    value_unit = "points"

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def act_batch(self, step):
        return self.rng.multinomial(1, leaning(step.action_mask)).argmax(axis=1)

    def action_values(self, step):
        return np.tile(-np.arange(39), (len(step.seat), 1))


class WithMemory(ByStep):
    def initial_memory(self):
        return np.zeros(2)

    def act_batch(self, step, memory):
        return super().act_batch(step), memory + 1

    def action_probabilities(self, step, memory):
        return super().action_probabilities(step)

    def action_values(self, step, memory):
        return super().action_values(step)


@pytest.mark.parametrize(
    "plugin", [OnlyMoveProbabilities, OnlyActionProbabilities, ByView, ByStep, WithMemory]
)
def test_a_plug_in_of_each_kind_plays_by_its_probabilities(plugin):
    views = every_phase()[:20]
    for agent in (
        make(plugin, seed=0),
        make("mixed", 0, discard=plugin, call=plugin, trick=plugin),
    ):
        probabilities = agent.action_probabilities(views)
        assert probabilities == pytest.approx(leaning(np.array([v.action_mask for v in views])))
        assert not agent.only_sampled and misfit(agent, views, probabilities, 100) > 1e-3
    played = [chicago_lab.tournament([plugin, "basic"], games=2, rules="tiny") for _ in "ab"]
    assert played[0] == played[1]


@pytest.mark.parametrize("plugin", [ByView, ByStep, WithMemory])
def test_a_plug_in_answers_for_every_kind_of_batch(plugin):
    agent, games, seats = make(plugin, seed=0), BatchEnv(3, seed=0), AllSeatsEnv(3, seed=0)
    games.reset()
    views = [games.view(row) for row in range(3)]
    for batch in (games, seats.reset(), views):
        assert agent.action_probabilities(batch)[2] == pytest.approx(leaning(views[2].action_mask))
        assert (agent.action_values(batch)[:, :32] == -np.arange(32)).all()
        assert len(agent.act_batch(batch)) == 3
    assert np.isnan(agent.action_values(views)[:, 32:]).all() and agent.value_unit == "points"
    assert agent.move_values(views[0]) == {m: -a for m, a in views[0].moves.items()}
    assert agent.move_probabilities(views[0])["keep"] == pytest.approx(1 / 528)
    assert views[0].action(agent.act(views[0])) < 32


@pytest.mark.parametrize("plugin", [Seeded, Batched])
def test_a_plug_in_that_only_moves_is_only_sampled(plugin):
    agent, views = make(plugin, seed=0), played_views(12)
    with pytest.warns(OnlySampled):
        probabilities = agent.action_probabilities(views)
    assert ((probabilities * [view.action_mask for view in views]).max(axis=1) == 1).all()
    assert agent.only_sampled and agent.value_unit is None and agent.move_values(views[0]) == {}


def test_what_make_gives_is_still_the_users_own_object():
    class Callable(ByView):
        def __call__(self):
            return self.caller

    agent, view = make(ByView, seed=0), first_view()
    assert isinstance(agent, ByView) and agent.values == agent.actions == "its own"
    assert agent.act(view) == ByView(0).act(view)
    agent.caller = "changed"
    assert vars(agent)["caller"] == resolve(agent).player.caller == "changed"
    assert make(Callable, seed=0)() == "its own" and not callable(agent)
    for twin in (copy.copy(agent), copy.deepcopy(agent)):
        twin.caller += " again"
        assert isinstance(twin, ByView) and len(twin.act_batch([view])) == 1
    assert agent.caller == "changed"
    agent = make(f"{BOTS}:Seeded", seed=0)
    twin = pickle.loads(pickle.dumps(agent))
    assert twin.act_batch([view] * 9).tolist() == agent.act_batch([view] * 9).tolist()
    assert len(make(Batched, seed=0).act_batch(BatchEnv(2).reset())) == 2


@pytest.mark.slow
@pytest.mark.usefixtures("no_reports")
@pytest.mark.parametrize("decisions", [["discard", "call", "trick"], ["discard"]])
@pytest.mark.parametrize(
    ("config", "more"), [(with_network, {"temperature": 1}), (with_algorithm, {})]
)
def test_a_run_of_a_users_class_plays_by_its_probabilities(
    config, more, decisions, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("net.py").write_text(NETWORK)
    Path("learner.py").write_text(SAMPLING_ALGORITHM)
    chicago_lab.run(config(checkpoints=1, steps=256, decisions=decisions), "out")
    agent, views, games = make("out", **more), played_views(30), BatchEnv(4, seed=0)
    seed_globals(0)
    assert not agent.only_sampled
    assert misfit(agent, views, agent.action_probabilities(views)) > 1e-3
    games.reset(), games.step(agent.act_batch(games))
    assert isinstance(resolve(agent), CustomAgent)
    assert hasattr(getattr(agent, "trained", agent), "network" if more else "taste")

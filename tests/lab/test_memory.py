"""A bot with `initial_memory` has a memory for each game and seat, wherever it is seated.

`Recurrent` must make the very moves of `RecurrentTwin`, which gets an instance for each.
"""

import dataclasses
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import chicago_lab
from chicago_agents import AllSeatsEnv, make
from chicago_agents.algorithms.custom import CustomLearner
from chicago_agents.algorithms.ppo.teacher import Teacher
from chicago_agents.base.batches import Batch
from chicago_agents.envs.single_seat import SingleSeatGames
from chicago_agents.models.model import load_model
from chicago_agents.plugins import memory
from chicago_agents.plugins.player import PluginPlayer
from chicago_agents.registry.resolve import resolve
from chicago_env import BatchEnv, Rules, cards_env
from chicago_lab.play.bots import Bot
from chicago_lab.play.match import Match, new_game
from chicago_lab.web.replay.review import verdicts_on
from support.arenas import moves, play, random_rules
from support.bots import BOTS, Faulty, Recurrent, RecurrentTwin
from support.own_code import RECURRENT_ALGORITHM, with_algorithm
from support.positions import first_view
from support.runs import outputs, stop_after, tiny, tiny_iteration

SHORT = Rules(target=12, chicago_minimum=None)
BOTH = Recurrent, RecurrentTwin


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def in_an_arena(bot):
    return moves(play([bot, "basic", bot], 6, SHORT))


def as_a_part(bot):
    return moves(play([{"agent": "mixed", "call": bot, "trick": bot}, "basic"], 6, SHORT))


def as_rival_and_partner(bot):
    settings = {"opponent": bot, "partner": bot, "decisions": "discard", "episode": "round"}
    envs = gymnasium.make_vec("chicago_agents:Chicago-v0", 3, players=3, rules=SHORT, **settings)
    envs.reset(seed=0)
    return [envs.step(np.zeros(3, int))[0].tolist() for _ in range(40)]


def as_a_teacher(bot):
    tables = SingleSeatGames(3, rules=SHORT, decisions=("call", "trick"))
    tables.seed(0), tables.reset()
    teacher, taught = Teacher(resolve(bot), tables, seed=0), []
    for _ in range(60):
        taught.append(teacher.moves().tolist())
        tables.begin(np.flatnonzero(tables.step(tables.rows, np.array(taught[-1])).terminated))
    return taught


def in_a_game_that_is_taken_up_again(bot, sittings=True):
    saved, agents = new_game([bot], "cards", 3, SHORT, 0, 1)
    match = Match(saved, agents)
    while not match.record.finished:
        if match.view.turn == 0 and sittings:
            match = Match(match.saved, agents)
            assert not match.changed_rivals
        match.advance(next(iter(match.view.moves), None))
    return match.record.renamed(["a", "b", "c"])


def as_a_reviewer(bot):
    record = in_a_game_that_is_taken_up_again("basic", sittings=False)
    return verdicts_on(record, resolve(bot), None, False)


PLACES = [
    in_an_arena,
    as_a_part,
    as_rival_and_partner,
    as_a_teacher,
    in_a_game_that_is_taken_up_again,
    as_a_reviewer,
]


@pytest.mark.parametrize("place", PLACES)
def test_it_remembers_wherever_it_is_seated_and_would_show_it_if_it_forgot(place, monkeypatch):
    expected = place(RecurrentTwin)
    assert place(Recurrent) == expected
    monkeypatch.setattr(memory, "_recall", lambda *_: None)
    assert place(Recurrent) != expected


@pytest.mark.parametrize(
    ("owner", "name", "shared"),
    [
        (Batch, "places", lambda batch: batch.tables),
        (Batch, "places", lambda batch: batch.knowledge["seat"]),
        (memory, "_recall", lambda now, last, before, after: after),
    ],
    ids=["between seats", "between tables", "between one game and the next"],
)
def test_a_shared_memory_would_show(owner, name, shared, monkeypatch):
    class Unchecked(Recurrent):
        def act_batch(self, step, memory):
            step.first = memory[:, 0] == 0
            return super().act_batch(step, memory)

    expected = as_rival_and_partner(RecurrentTwin)
    assert as_rival_and_partner(Unchecked) == expected
    monkeypatch.setattr(owner, name, shared)
    assert as_rival_and_partner(Unchecked) != expected


@pytest.mark.parametrize("seed", range(8))
def test_one_player_from_make_tells_games_and_seats_apart_by_their_views(seed):
    rules = dataclasses.replace(random_rules(seed), open_card=seed % 2 == 0, max_rounds=3)
    env, agent = cards_env(players=2 + seed % 3, rules=rules), make(Recurrent)
    for game in range(3):
        env.reset(seed=game // 2)
        twins = {name: RecurrentTwin() for name in env.agents}
        for name in env.agent_iter():
            view = env.unwrapped.view(name)
            action = view.action(twins[name].act(view)) if view.moves else None
            for _ in range(2 if view.moves else 0):  # being asked again is no further decision
                assert view.action(agent.act(view)) == action
            env.step(action)


@pytest.mark.parametrize("decision", ["discard", "call", "trick"])
@pytest.mark.parametrize("kind", [BatchEnv, AllSeatsEnv])
def test_a_player_from_make_follows_each_game_of_an_environment(kind, decision):
    env, agent = kind(3, rules=SHORT, seed=0), make("mixed", **{decision: Recurrent})
    step, twins, games = env.reset(), {}, np.zeros(3, int)
    for _ in range(150):
        actions = agent.act_batch(env if kind is BatchEnv else step)
        for row, view in enumerate(map(env.view, range(3))):
            if view.phase == decision:
                twin = twins.setdefault((row, games[row], view.seat), RecurrentTwin())
                assert actions[row] == view.action(twin.act(view))
        step = env.step(actions) if kind is BatchEnv else env.step(actions)[0]
        games += step.done
    assert games.min() > 1


@pytest.mark.parametrize("decisions", [("discard", "call", "trick"), ("trick",)])
def test_first_is_set_once_for_each_game_and_seat(decisions):
    env = AllSeatsEnv(4, 3, SHORT, seed=0, episode="round", decisions=decisions)
    step, decided = env.reset(), set()
    for _ in range(200):
        seats = list(zip(range(4), step.games, step.seat, strict=True))
        assert list(step.first) == [seat not in decided for seat in seats]
        decided.update(seats)
        step = env.step(step.action_mask.argmax(axis=1))[0]
    assert len(decided) > 30 and len(step) == 8


def test_a_batched_bot_without_memory_is_told_of_first_decisions_too():
    flags = []

    class Counting:
        def act_batch(self, step):
            flags.extend(step.first)
            return step.action_mask.argmax(axis=1)

    chicago_lab.tournament([{"agent": "mixed", "trick": Counting}, "basic"], games=10)
    assert sum(flags) == 10 < len(flags)


def test_a_hint_values_the_moves_with_the_memory_that_chose_among_them():
    class Valuing(Recurrent):
        value_unit = "win chance"

        def action_values(self, step, memory):
            return np.eye(39)[list(self.act_batch(step, memory)[0])]

    bot, asked = Bot(resolve("mixed", discard="odds", trick=Valuing), 0, 0), set()
    for moment in in_a_game_that_is_taken_up_again("basic", sittings=False).moments():
        if (view := moment.asked) and view.seat == 0 and len(view.moves) > 1:
            opinion = bot.opinion(view)
            asked.add((view.phase, opinion.unit))
            assert view.phase != "trick" or opinion.values[opinion.move] == 1
    assert asked == {("discard", "points"), ("call", ""), ("trick", "win chance")}


def test_a_tensor_stays_a_tensor_and_leaves_its_graph_behind():
    import torch

    class InTorch:
        def initial_memory(self):
            return torch.zeros(2, 3, requires_grad=True)

        def act_batch(self, step, memory):
            assert memory.shape[1:] == (2, 3) and not memory.requires_grad
            given.append(memory.max().item())
            return torch.tensor(step.action_mask).argmax(1), memory + 1 + self.initial_memory()

    given = []
    assert not play([InTorch, "basic"], 1, SHORT).faults
    assert given == list(range(len(given))) and len(given) > 5


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"act_batch": lambda _, step, memory: [0]}, r"must return \(actions, memory\)"),
        ({"act_batch": lambda _, step, memory: ([0], memory[0])}, r"of shape \(1, 1\)"),
        ({"act_batch": lambda _, step, memory: ([0], memory / 2)}, "int64 values"),
        ({"act_batch": lambda _, step, memory: ([38], memory)}, "illegal action 38"),
        ({"initial_memory": lambda _: {}}, "one array or tensor of numbers from initial_memory"),
        ({"initial_memory": lambda _: 1 / 0}, "raised ZeroDivisionError"),
    ],
)
def test_a_broken_memory_is_named(members, message):
    with pytest.raises(chicago_lab.PluginError, match=f"Broken .*{message}"):
        make(type("Broken", (Recurrent,), members)).act(first_view())


@pytest.mark.slow
@pytest.mark.usefixtures("no_reports")
def test_tournaments_agree_for_any_workers_and_after_a_stop_and_so_do_datasets():
    import pyarrow.parquet

    def played(bot, **more):
        rival = {"agent": f"{BOTS}:{Faulty.__name__}", "until": str(Path("mended").resolve())}
        agents = [{"agent": f"{BOTS}:{bot.__name__}", "label": "bot"}, rival]
        results = chicago_lab.tournament(agents, games=600, rules=SHORT, **more)
        return results["standings"]

    with pytest.raises(chicago_lab.TournamentStopped):
        played(Recurrent, out="out")
    Path("mended").touch()
    expected = played(RecurrentTwin)
    assert played(Recurrent, out="out", resume=True) == expected == played(Recurrent, workers=2)
    for bot in BOTH:
        chicago_lab.dataset([bot, "basic"], f"{bot.__name__}.parquet", games=6, rules=SHORT)
    ours, theirs = (pyarrow.parquet.read_table(f"{bot.__name__}.parquet") for bot in BOTH)
    assert ours["action"] == theirs["action"]


@pytest.mark.slow
@pytest.mark.usefixtures("no_reports")
def test_each_play_out_of_policy_iteration_gets_a_branch_of_the_memory(monkeypatch):
    def weights(bot, out):
        name = f"{BOTS}:{bot.__name__}"
        seated = {"opponents": name, "partner": name, "decisions": ["call", "trick"]}
        chicago_lab.run(tiny_iteration(steps=256, checkpoints=1, **seated), out)
        return [array.tobytes() for array in load_model(Path(out)).tensors.values()]

    expected = weights(RecurrentTwin, "twin")
    assert weights(Recurrent, "branched") == expected
    monkeypatch.setattr(PluginPlayer, "branch", lambda player: player)
    assert weights(Recurrent, "shared") != expected


@pytest.mark.slow
@pytest.mark.usefixtures("no_reports")
def test_a_teacher_has_seen_its_games_from_their_start():
    Path("teacher.py").write_text(
        "import numpy as np\n"
        "class Bot:\n"
        "    def initial_memory(self):\n"
        "        return np.zeros(1)\n"
        "    def act_batch(self, step, memory):\n"
        "        assert (step.knowledge['public']['draw'][step.first] == 1).all()\n"
        "        assert (step.knowledge['public']['round'][step.first] == 1).all()\n"
        "        return step.action_mask.argmax(1), memory\n"
    )
    config = tiny(imitate={"agent": "teacher.py:Bot", "steps": 256}, steps=0, checkpoints=1)
    assert chicago_lab.run(config, "out")["standings"]


@pytest.mark.slow
@pytest.mark.usefixtures("no_reports")
def test_an_algorithm_with_memory_meets_itself_and_resumes(monkeypatch):
    Path("learner.py").write_text(RECURRENT_ALGORITHM)
    config = with_algorithm(opponents=["self", "snapshots"], decisions=["discard", "trick"])
    chicago_lab.run(config, "whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, CustomLearner, 3)
        chicago_lab.run(config, "cut")
    chicago_lab.run("cut", resume=True)
    assert outputs(Path("cut")) == outputs(Path("whole"))
    with pytest.warns(UserWarning, match="not measured, since trained has a memory"):
        chicago_lab.run(with_algorithm(checkpoints=1) | {"rules": "tiny"}, "small")


def test_the_save_check_finds_a_weight_that_acts_only_through_the_memory():
    unsaved = "self.decay, self.task, self.taste, self.done = 1 + next(BUILT), task,"
    source = RECURRENT_ALGORITHM.replace("self.task, self.taste, self.done = task,", unsaved)
    Path("learner.py").write_text(f"BUILT = iter(range(99))\n{source}")
    with pytest.raises(chicago_lab.PluginError, match=r"answers differently .* self\.decay"):
        chicago_lab.run(with_algorithm(), "out")

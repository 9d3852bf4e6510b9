"""`chicago exploit` by search: a sound figure, in a folder that resumes."""

import json
import shutil
from pathlib import Path

import pytest

import chicago_lab
from chicago_agents import make
from chicago_agents.base.batches import Batch
from chicago_agents.search.response import Choice, Searcher
from chicago_env import Rules
from chicago_env.records import Record
from chicago_lab.attacks import games as attack_games
from support.command import chicago

SAMPLES = Path(__file__).parents[2] / "samples"
SMALL = {"method": "search", "rules": "tiny", "samples": 64}
TRAINING = {"rules": "tiny", "steps": 1, "overrides": {"train.ppo.games": 8}}


class OneAtATime:
    def act(self, view):
        return next(iter(view.moves))


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def search(agent, out="out", **settings):
    return chicago_lab.exploit(agent, out, **SMALL | settings)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["random", "heuristic"])
def test_it_finds_nearly_all_of_the_exact_figure_and_no_more(agent):
    exact = chicago_lab.exploit(agent, exact=True, rules="tiny")["exploitability"]
    results = search(agent, games=500, samples=256)
    row = results["best_response"]
    for low, high in (
        row["adjusted"]["ci95"],
        results["on_real_cards"]["ci95"],
        row["points_ci95"],
    ):
        assert low < exact and high > 0.95 * exact
    assert row["adjusted"]["points"] > 0.88 * exact


@pytest.mark.slow
def test_it_gains_nothing_on_an_equilibrium_unless_it_cheats(monkeypatch):
    chicago_lab.solve("tiny", "solved")
    honest = search("solved", games=300, rules=None)
    assert honest["best_response"]["adjusted"]["ci95"][0] < 0.001
    assert honest["on_real_cards"]["ci95"][0] < 0.001

    arenas, make_arena, sample = [], attack_games.Arena, Searcher.sample

    def peeking(self, know, count, runs, key):
        found = sample(self, know, count, runs, key)
        keys = found.games["round_key"].copy()
        found.games[:] = arenas[-1].games[0]
        found.games["round_key"] = keys
        return found

    monkeypatch.setattr(
        attack_games, "Arena", lambda *a, **k: arenas.append(make_arena(*a, **k)) or arenas[-1]
    )
    monkeypatch.setattr(Searcher, "sample", peeking)
    assert search("solved", "cheat", games=300)["on_real_cards"]["ci95"][0] > 0.1


@pytest.mark.slow
def test_the_estimate_holds_although_the_chance_of_winning_was_fitted_to_other_play(monkeypatch):
    """`heuristic` takes the search's place in races against `random`, where its result is known."""
    race = {"rounds": None, "target": 6, "chicago_points": 12}
    rules, bot = Rules.preset("tiny", **race), make("heuristic")
    counted = chicago_lab.tournament(["heuristic", "random"], rules=rules, games=20_000, seed=1)
    truth = next(row["win_rate"] for row in counted["standings"] if row["agent"] == "heuristic")
    monkeypatch.setattr(
        Searcher, "choose", lambda _, known, key: Choice(int(bot.actions(Batch(known, rules))[0]))
    )
    row = search("random", rules=rules, games=300)["best_response"]
    low, high = row["adjusted"]["ci95"]
    assert 0.6 < low - 0.01 < truth < high + 0.01 < low + 0.12
    assert row["win_rate"] == row["wins"] / 300


def test_the_leaks_add_up_and_the_costliest_positions_can_be_replayed(capfd):
    options = ["--rules", "tiny", "--method", "search", "--samples", 64, "--games", 12]
    code, out, _ = chicago(capfd, "exploit", "basic", *options, "--out", "out")
    assert code == 0 and "lower bound" in out and "of the exact exploitability" in out
    results = json.loads(Path("out/results.json").read_bytes())
    (row,), leaks = results["standings"], results["leaks"]
    parts = sum(leaks[decision]["mean"] for decision in ("discard", "call", "trick"))
    assert row["agent"] == "best_response"
    assert parts == pytest.approx(leaks["all"]["mean"]) == row["adjusted"]["points"]
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert len(results["costliest"]) == 5
    for change in results["costliest"]:
        name = f"records/game-{change['game'] + 1:06}"
        moment = [m for m in Record.load(f"out/{name}.json").moments() if m.asked][change["move"]]
        assert (moment.asked.seat, moment.asked.phase) == (change["seat"], change["decision"])
        assert moment.asked.moves[moment.move] != change["usual"]
        assert f'href="{name}.html#' in page and Path(f"out/{name}.html").is_file()


def test_the_report_does_not_call_a_move_changed_that_a_mixing_agent_may_make(capfd):
    options = ["--rules", "tiny", "--method", "search", "--samples", 64, "--games", 4]
    told = " ".join(chicago(capfd, "exploit", "random", *options, "--out", "out").out.split())
    moves = json.loads(Path("out/results.json").read_bytes())["changes_per_game"]
    assert f"It made {moves:.1f} moves a game that the agent does not always make" in told


def test_it_can_be_limited_to_some_decisions(capfd):
    options = ["--rules", "tiny", "--method", "search", "--samples", 64, "--games", 20, "--json"]
    results = json.loads(chicago(capfd, "exploit", "random", *options, "--decisions", "call").out)
    assert results["leaks"]["call"] == results["leaks"]["all"] and "trick" not in results["leaks"]
    assert results["leaks"]["call"]["mean"] > 0


def test_it_resumes_from_a_torn_line_goes_further_and_reproduces():
    whole = search("random", "whole", games=6)
    search("random", games=4)
    Path("out/results.json").unlink()
    Path("out/games.jsonl").write_bytes(Path("out/games.jsonl").read_bytes()[:-30])
    assert search("random", games=6, resume=True) == whole
    assert search("random", games=6, resume=True, method=None) == whole
    assert chicago_lab.reproduce("out")["verdict"] == "identical"
    for change, message in [
        ({"resume": False}, "already holds results"),
        ({"seed": 1}, "seed was 0 and is now 1"),
        ({"games": 5}, "asked for 6 games"),
        ({"method": "train", "samples": None}, "holds a search alone"),
    ]:
        with pytest.raises(ValueError, match=message):
            search("random", **{"games": 6, "resume": True} | change)


def test_a_stored_attack_goes_on_and_is_reported():
    shutil.copytree(SAMPLES / "attack-v1", "out")
    then = json.loads(Path("out/results.json").read_bytes())
    assert search("heuristic", games=4, resume=True) == then
    assert "Leaks" in Path("out/report.html").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="no longer favours the ranks"):
        search("heuristic", games=5, resume=True)
    longer = search("heuristic", games=5, resume=True, accept_changes=True)
    assert longer["best_response"]["games"] == 5
    assert (
        Path("out/games.jsonl")
        .read_bytes()
        .startswith((SAMPLES / "attack-v1/games.jsonl").read_bytes())
    )


@pytest.mark.slow
def test_workers_and_a_batched_plug_in_that_samples_give_the_same_results():
    Path("bot.py").write_text(
        "import numpy as np\n"
        "class Bot:\n"
        "    def act_batch(self, step):\n"
        "        return (np.random.rand(*step.action_mask.shape) * step.action_mask).argmax(1)\n"
    )
    alone = search("bot.py:Bot", "alone", games=8)
    search("bot.py:Bot", games=4)
    assert alone == search("bot.py:Bot", games=8, workers=2, resume=True) and alone["only_sampled"]
    Path("bot.py").write_text(Path("bot.py").read_text().replace(".argmax", ".cumsum(0).argmax"))
    for games in (8, 9):
        with pytest.raises(ValueError, match=r"bot\.py:Bot has changed"):
            search("bot.py:Bot", games=games, resume=True)


@pytest.mark.slow
def test_by_default_it_trains_and_searches_and_takes_the_better(capfd):
    results = chicago_lab.exploit("heuristic", "out", games=5000, samples=64, **TRAINING)
    rows = {row["agent"]: row for row in results["standings"]}
    assert rows["searched"]["games"] == 50 and "adjusted" not in rows["trained"]
    assert rows["best_response"] == rows["searched"] | {"agent": "best_response"}
    stored = json.loads(Path("out/best-response.json").read_bytes())
    assert stored["best_response"] == results["best_response"]
    assert 'href="search/records/' in Path("out/report.html").read_text(encoding="utf-8")
    options = ["--rules", "tiny", "--steps", 1, "--set", "train.ppo.games=8", "--samples", 64]
    again = ["exploit", "heuristic", *options, "--games", 5000, "--out", "out", "--resume"]
    assert json.loads(chicago(capfd, *again, "--json").out) == results
    assert "The best response found is searched" in chicago(capfd, *again).out


@pytest.mark.slow
def test_an_agent_that_cannot_be_searched_is_only_trained_against():
    with pytest.warns(UserWarning, match="only trained"):
        results = chicago_lab.exploit(OneAtATime, "out", games=10, decisions="call", **TRAINING)
    assert "search" not in results
    assert json.loads(Path("out/run.json").read_bytes())["config"]["train"]["decisions"] == ["call"]


@pytest.mark.parametrize(
    ("agent", "settings", "message"),
    [
        (OneAtATime, {}, "use --method train"),
        ("search(goal=points, discards=sampled)", {}, "searches"),
        ("basic", {"steps": 10}, "steps is for training"),
        ("basic", {"method": "train"}, "samples is for a search"),
        ("basic", {"method": "guess"}, "method"),
        ("basic", {"games": 1}, "games"),
        ("basic", {"players": 3}, "cards"),
        ("basic", {"exact": True}, "method is for"),
    ],
)
def test_mistakes_are_refused_before_there_is_a_folder(agent, settings, message):
    with pytest.raises(ValueError, match=message):
        search(agent, **settings)
    assert not Path("out").exists()

"""The searching best response as an agent."""

import numpy as np
import pytest

import chicago_lab
from chicago_agents import make
from chicago_agents.base.batches import as_batch
from chicago_agents.registry.resolve import resolve
from chicago_agents.search.playing_on import branch
from chicago_env import Rules, dice_env
from support.positions import dealt, first_view, played_views, to_move

TINY = Rules.preset("tiny")


class Low:
    """Keeps, passes, and plays its lowest card."""

    def action_probabilities(self, step):
        return np.eye(39)[step.action_mask.argmax(axis=1)]


def test_it_decides_from_the_view_alone_and_a_seed_fixes_its_move():
    views = [to_move(dealt("Qc Kd", rival, rules=TINY)) for rival in ("Ac Ad", "Qd Kc")]
    searcher = resolve("best_response(target=random, samples=8)").searcher(TINY, 2, 0)

    def choices(view):
        return [searcher.choose(as_batch([view]).knowledge, key).action for key in range(20)]

    assert choices(views[0]) == choices(views[1])
    assert len(set(choices(views[0]))) > 1  # so few samples leave it unsure


def test_its_later_moves_do_not_know_the_sample():
    """With one sample in each run, a later move can only be chosen by the other samples."""
    agent, view = (
        resolve("best_response(target=random)"),
        to_move(dealt("Qc Kd", "Ac Ad", rules=TINY)),
    )
    searcher, know = agent.searcher(TINY, 2, 0), as_batch([view]).knowledge[0]
    keep = np.arange(39) == 0

    def value(samples, key):
        found = searcher.sample(know, samples, 4, key)
        return searcher.action_values(know, found, keep, samples)[0]

    searcher._smallest_node = 1
    # Choosing by each sample's own outcome would look better the fewer samples there are.
    assert np.mean([value(4, key) for key in range(150)]) < value(4000, 0) + 0.2


def test_it_looks_ahead_through_its_own_later_moves():
    """The target would never call, so keeping two aces is worth 40 points more only to a search."""
    rules = Rules(**vars(TINY) | {"chicago_points": 40})
    searcher = resolve("best_response", target=Low).searcher(rules, 2, 0)
    know = as_batch([to_move(dealt("Ac Ad", "Qc Kd", rules=rules))]).knowledge[0]
    found, keep = searcher.sample(know, 64, 4, 0), np.arange(39) == 0
    assert searcher.action_values(know, found, keep, 64)[0] == pytest.approx(41)


def test_it_differs_from_its_target_only_in_its_decisions():
    bot, target = make("best_response(target=basic, decisions=call, samples=64)"), make("basic")
    views = played_views(200, rules=TINY)
    assert {view.phase for view in views if bot.act(view) != target.act(view)} == {"call"}


def test_it_takes_a_seat_in_a_tournament():
    agents = ["best_response(target=heuristic, samples=64)", "heuristic"]
    best = chicago_lab.tournament(agents, rules="tiny", games=120, seed=0)["standings"][0]
    assert best["agent"] == agents[0] and best["points_ci95"][0] > 0.5
    assert make("best_response").act(first_view(dice_env)) == "roll"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "search"}, "search searches"),
        ({"decisions": "calls"}, "decisions"),
        ({"decisions": []}, "must name some"),
        ({"samples": 0}, "samples"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        make("best_response", **settings)


def test_a_small_deck_with_many_discards_does_not_branch_without_end(monkeypatch):
    sizes, rules = [], Rules(ranks=4, rounds=1)

    def counting(games, rows, actions, out):
        sizes.append(len(rows))
        branch(games, rows, actions, out)

    monkeypatch.setattr("chicago_agents.search.response.branch", counting)
    view = first_view(rules=rules)
    assert make("best_response(target=basic, samples=200)", seed=0).act(view) in view.moves
    assert 32 * 200 < max(sizes) <= 128 * 200


@pytest.mark.parametrize(
    ("target", "guide"),
    [
        ("heuristic", "champion(version=2)"),
        ("champion(version=2)", "champion(version=2)"),
        ("champion", "champion(version=3, temperature=0)"),
        ("mixed(trick=champion)", "champion(version=3, temperature=0)"),
    ],
)
def test_its_guide_sees_as_much_of_the_round_as_its_target(target, guide):
    attacker = resolve(f"best_response(target={target})")
    assert attacker.identity()["guide"].fingerprint() == resolve(guide).fingerprint()

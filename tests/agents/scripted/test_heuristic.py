"""`heuristic` is strong, legal under any rules, and does what its settings say."""

import pytest

from chicago_agents import make
from chicago_env.cards import core
from chicago_env.cards.start import new_game
from chicago_lab import tournament
from support.arenas import moves, play, random_rules
from support.card_tables import Table

STYLES = [
    "heuristic",
    "heuristic(boldness=1000, discards=poker, tricks=greedy)",
    "heuristic(boldness=0, discards=tricks, tricks=patient)",
]


def view_after(mine, theirs, typed=(), scores=(0, 0), stock="", **rules):
    """Seat 0's view. It is first to act, and `typed` are both seats' moves so far."""
    return Table(mine, theirs, stock=stock, scores=scores, **rules).move(*typed).view(0)


@pytest.mark.parametrize(("players", "least"), [(2, 0.62), (3, 0.41), (4, 0.31)])
def test_it_beats_basic(players, least):
    best = tournament(["heuristic", "basic"], players=players, games=8000, seed=11)["standings"][0]
    assert best["agent"] == "heuristic"
    assert best["ci95"][0] > least


@pytest.mark.parametrize("seed", range(24))
def test_every_style_moves_legally_under_any_rules(seed):
    lineup = [STYLES[seed % 3], "random", "heuristic", "heuristic"][: 2 + seed // 3 % 3]
    arena = play(lineup, 4, random_rules(seed), seed)
    for row, actions in enumerate(moves(arena)):
        game = new_game(arena.rules, len(lineup), arena.games["key"][row])[0]
        for action in actions:
            assert core.is_legal(game, action)
            core.step(game, action)


def test_boldness_orders_the_callers():
    names = [
        "heuristic(boldness=0)",
        "heuristic(boldness=0.4)",
        "heuristic",
        "heuristic(boldness=3)",
    ]
    why = {row["agent"]: row for row in tournament(names, games=400)["why"]}
    calls = [why[name]["calls"] for name in names]
    assert 0 == calls[0] < calls[1] < calls[2] < calls[3]
    lost = [why[name]["calls_lost"] / why[name]["calls"] for name in names[1:]]
    assert lost == sorted(lost)


def test_it_breaks_up_a_pair_that_an_announcement_has_beaten():
    mine, kept = "4c 4d 8h Ks As", ["keep", "keep"]
    beaten = view_after(mine, "9c 9d 9h 2s 3d", kept)
    ahead = view_after(mine, "9c Td Qh 2s 3d", kept)
    assert make("heuristic").act(beaten) == "discard 4c 4d 8h"
    assert make("heuristic").act(ahead) == "discard 8h"


def test_it_calls_with_a_sure_hand_unless_the_last_trick_wins_the_game():
    def call(score):
        view = view_after(
            "Ac Kc Qc Ad Kd", "2h 4h 6s 8s 9h", scores=(score, 0), no_draw_from=0, draws=1
        )
        return make("heuristic").act(view)

    assert (call(20), call(48)) == ("chicago", "pass")


def test_it_takes_the_fourth_trick_to_lead_a_suit_that_its_rival_is_out_of():
    tricks = ["play 2c", "play 2d", "play 3c", "play 3d", "play 4h", "play 5h", "play 6h"]
    view = view_after("2c 3c 4h 5c Qh", "2d 3d 5h 6h As", tricks, no_draw_from=0)
    assert make("heuristic").act(view) == "play Qh"
    on_lead = ["play 2c", "play 2d", "play 3c", "play 3d", "play 4c", "play 4d"]
    view = view_after("2c 3c 4c 5c Qh", "2d 3d 4d Kh As", on_lead, no_draw_from=0)
    # The club is sure to win whenever it is led, so it keeps the lead for the last trick.
    assert make("heuristic").act(view) == "play 5c"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"boldness": -1}, "boldness must be from 0"),
        ({"boldness": float("nan")}, "boldness must be from 0"),
        ({"boldness": "very"}, "boldness must be from 0"),
        ({"tricks": "gredy"}, "did you mean 'greedy'"),
        ({"bold": 2}, "did you mean 'boldness'"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        make("heuristic", **settings)

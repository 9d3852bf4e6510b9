import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import chicago_lab
from chicago_env import DiceRules, dice_env, dice_odds
from chicago_env.dice.game import DiceGame, play_games
from chicago_env.rng import subkeys
from chicago_lab.cli import app

SEAT_0_STARTS = [(6, 6), (1, 1)]
EVERY_MIX = [
    DiceRules(dice=dice, rolls=rolls, countdown=countdown, miss_penalty=penalty, games=games)
    for dice, rolls, countdown, penalty, games in itertools.product(
        (2, 3), (1, 2), (False, True), (0, 2), (1, 3)
    )
]


def hit(target):
    return target // 2, target - target // 2


def miss(target):
    return hit(3 if target == 2 else 2)


def rolled(rolls, players=2, **rules):
    game = DiceGame(DiceRules(**rules), players, rolls=rolls)
    for _ in rolls:
        game.roll()
    return game


def test_the_highest_roll_starts_and_play_passes_left():
    game = rolled([(1, 2), (6, 5), (3, 3)] + [(6, 6)] * 4, players=3)
    assert game.starter == 1
    assert [(roll.seat, roll.target) for roll in game.history[3:]] == [
        (1, 2),
        (2, 2),
        (0, 2),
        (1, 3),
    ]


def test_only_the_tied_roll_again_for_the_start():
    rolls = [(4, 4), (1, 1), (5, 3), (2, 6), (1, 1), (2, 2), (1, 3), (1, 2), (2, 2)]
    game = rolled(rolls, players=4)
    assert [roll.seat for roll in game.history] == [0, 1, 2, 3, 0, 2, 3, 2, 3]
    assert (game.starter, game.phase, game.scores) == (3, "round", (0,) * 4)


@pytest.mark.parametrize("countdown", [False, True])
def test_eleven_rounds_in_which_a_hit_scores_the_target(countdown):
    targets = sorted(range(2, 13), reverse=countdown)
    rounds = [roll for target in targets for roll in (miss(target), hit(target))]
    game = rolled(SEAT_0_STARTS + rounds, countdown=countdown)
    assert [roll.target for roll in game.history[2::2]] == targets
    assert (game.scores, game.winner, game.phase, game.turn) == ((0, 77), 1, "over", None)


def test_tied_leaders_roll_off_until_one_is_highest():
    rounds = [roll for target in range(2, 13) for roll in (hit(target), miss(target), hit(target))]
    game = rolled([(6, 6), (1, 1), (1, 1), *rounds, (3, 4), (5, 2), (1, 1), (1, 2)], players=3)
    assert [(r.seat, r.phase) for r in game.history[-4:]] == [(0, "roll_off"), (2, "roll_off")] * 2
    assert (game.winner, game.scores) == (2, (77, 0, 77))


def test_three_dice_give_sixteen_rounds():
    game = DiceGame(DiceRules(dice=3), 2)
    while game.turn is not None:
        assert len(game.roll().faces) == 3
    assert [r.target for r in game.history if r.target and r.seat == 0] == list(range(3, 19))


def test_a_second_roll_comes_only_after_a_miss_and_the_penalty_only_after_both():
    rolls = [hit(2), miss(2), hit(2), miss(3), miss(3)]
    game = DiceGame(DiceRules(rolls=2, miss_penalty=5), 2, rolls=SEAT_0_STARTS + rolls)
    turns = [game.roll() for _ in range(7)][2:]
    assert [(roll.seat, roll.points) for roll in turns] == [(0, 2), (1, 0), (1, 2), (0, 0), (0, -5)]
    assert game.scores == (-3, 2)


def test_games_add_up_with_one_roll_off_at_the_very_end():
    level = [hit(target) for target in range(2, 13) for _ in range(2)]
    game = rolled(SEAT_0_STARTS + level, games=2)
    assert (game.phase, game.target, game.view(0).game) == ("round", 2, 2)
    game = rolled(SEAT_0_STARTS + level * 2, games=2)
    assert (game.phase, game.scores, game.view(0).contenders) == ("roll_off", (154, 154), (0, 1))


def test_any_number_of_players_can_sit_down():
    env = dice_env(40)
    env.reset(seed=0, options={"rolls": [(1, 1)] * 39 + [(1, 2)]})
    for agent in env.agent_iter():
        view = env.unwrapped.view(agent)
        assert view.observation in env.observation_space(agent)["observation"]
        env.step(None if view.finished else view.moves["roll"])
    assert (view.starter, view.scores[view.winner]) == (39, max(view.scores))


def test_the_observation_stays_in_its_bounds_at_the_extremes():
    rounds = [roll for target in range(2, 13) for roll in (miss(target), hit(target))]
    for penalty in 0, 100:
        observation = rolled(SEAT_0_STARTS + rounds, miss_penalty=penalty).view(0).observation
        assert np.abs(observation[6:8]).max() == np.abs(observation).max() == 1


@pytest.mark.parametrize("rules", EVERY_MIX[::3], ids=str)
def test_many_games_at_once_are_the_games_played_one_by_one(rules):
    keys = subkeys(1, np.arange(6))
    results = play_games(rules, 3, keys)
    for row, key in enumerate(keys):
        game = DiceGame(rules, 3, key)
        while game.turn is not None:
            game.roll()
        assert tuple(results.scores[row]) == game.scores
        assert (results.winners[row], results.starters[row]) == (game.winner, game.starter)


def test_the_known_values():
    odds = dice_odds()
    rows = {row.target: row for row in odds.targets}
    assert odds.mean_score == 7
    assert rows[7][1:] == (Fraction(1, 6), Fraction(7, 6))
    assert sorted(rows.values(), key=lambda row: row.average_points)[-2][::2] == (
        8,
        Fraction(10, 9),
    )
    assert rows[2].chance == rows[12].chance == Fraction(1, 36)
    assert round(float(odds.chance_of_nothing), 2) == 0.35


def test_the_odds_of_three_dice_and_two_rolls_by_counting():
    totals = [sum(faces) for faces in itertools.product(range(1, 7), repeat=3)]
    for row in dice_odds(DiceRules(dice=3, rolls=2, miss_penalty=4)).targets[::5]:
        hits = sum(row.target in pair for pair in itertools.product(totals, repeat=2))
        assert row.chance == Fraction(hits, 216**2)
        assert row.average_points == Fraction(hits * row.target - 4 * (216**2 - hits), 216**2)


@pytest.mark.parametrize("rules", EVERY_MIX, ids=str)
def test_played_games_agree_with_the_exact_odds(rules):
    games, players, exact = 8000, 3, dice_odds(rules)
    played = play_games(rules, players, subkeys(EVERY_MIX.index(rules), np.arange(games)))
    turns, chances = (
        games * players * rules.games,
        np.array([float(t.chance) for t in exact.targets]),
    )
    squares = (played.hits - turns * chances) ** 2 / (turns * chances * (1 - chances))
    blanks = played.scores == -rules.miss_penalty * rules.games * len(chances)
    p_values = [
        stats.chi2.sf(squares.sum(), len(chances)),
        stats.ttest_1samp(played.scores.ravel(), float(exact.mean_score)).pvalue,
        stats.binomtest(int(blanks.sum()), blanks.size, float(exact.chance_of_nothing)).pvalue,
        stats.chisquare(np.bincount(played.winners)).pvalue,
        stats.chisquare(np.bincount(played.starters)).pvalue,
    ]
    # One false alarm in a hundred, over all these tests together.
    assert min(p_values) > 0.01 / (len(p_values) * len(EVERY_MIX))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("dice", 1),
        ("dice", 7),
        ("rolls", 0),
        ("countdown", "no"),
        ("miss_penalty", -1),
        ("games", 0),
    ],
)
def test_a_bad_value_names_its_field(field, value):
    with pytest.raises(ValueError, match=field):
        DiceRules(**{field: value})


def odds_command(*arguments):
    return CliRunner().invoke(app, ["odds", *arguments], catch_exceptions=False).stdout


def test_the_command_prints_fractions_and_decimals():
    lines = odds_command().splitlines()
    assert ["7", "1/6", "0.166667", "7/6", "1.166667"] in map(str.split, lines)
    assert "Mean score: 7 = 7.000000" in lines
    assert lines[-1].endswith("205831905125/595077871104 = 0.345891")


def test_the_command_takes_every_rule_and_simulates():
    flags = "--dice 3 --rolls 2 --countdown --miss-penalty 1 --rule games=2 --simulate 20000 --json"
    figures = json.loads(odds_command(*flags.split()))
    rules = DiceRules(dice=3, rolls=2, countdown=True, miss_penalty=1, games=2)
    assert figures == chicago_lab.odds(rules, simulate=20000)
    assert Fraction(figures["mean_score"]["fraction"]) == dice_odds(rules).mean_score
    for figure in (
        figures["mean_score"],
        figures["chance_of_nothing"],
        figures["targets"][8]["chance"],
    ):
        assert figure["simulated"] != figure["decimal"]
        assert math.isclose(figure["simulated"], figure["decimal"], rel_tol=0.1)


def test_a_fraction_too_long_to_print_is_given_as_a_power():
    assert ")^1000 = " in odds_command("--games", "1000")


def test_a_rule_given_twice_is_refused():
    with pytest.raises(ValueError, match="dice is given twice"):
        odds_command("--dice", "3", "--rule", "dice=2")

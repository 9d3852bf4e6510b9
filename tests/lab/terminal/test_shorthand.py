import pytest

from chicago_env.records import card_record, dice_record
from chicago_lab.cli.rule_options import chosen_rules
from chicago_lab.terminal.shorthand import command_in, typed_move


def view_after(*moves):
    """Seat 0 holds 2c 9h Td Kh As; seat 1 leads, and only seat 0 may call."""
    deck = "3h 2c 4c 9h 5d Td 7s Kh 8s As"
    return card_record({"draws": 1}, 2, 0, moves, dealer=0, scores=[20, 0], deck=deck).views[0]


MOVES = {
    "discard": ["keep"],
    "call": ["keep", "keep"],
    "trick": ["keep", "keep", "pass", "play 3h"],
    "forced": ["keep", "keep", "pass", "play 4c"],
}


@pytest.mark.parametrize(
    ("phase", "lines", "move"),
    [
        ("discard", ["2c td", "d 2c td", "DISCARD 10♦, 2♣", "1 3", "31", "2cTd"], "discard 2c Td"),
        ("discard", ["keep as kh 9h", "k 2 4 5", "throw 2c and 10d"], "discard 2c Td"),
        ("discard", ["k", " Keep ", "none", "pass", "0", "keep all", "discard none"], "keep"),
        ("discard", ["all", "d all", "12345", "keep none"], "discard 2c 9h Td Kh As"),
        ("call", ["y", "YES", "c", "chicago", "call Chicago"], "chicago"),
        ("call", ["n", "no", "p", "pass"], "pass"),
        ("trick", ["kh", "K♥️", "play KH", "p kh", "4"], "play Kh"),
        ("forced", ["", "2c"], "play 2c"),
    ],
)
def test_what_people_type(phase, lines, move):
    assert [typed_move(view_after(*MOVES[phase]), line) for line in lines] == [move] * len(lines)


@pytest.mark.parametrize(
    ("phase", "line", "reason"),
    [
        ("trick", "As", "^you hold a heart and must follow"),
        ("trick", "Qh", "^you do not hold Qh"),
        ("trick", "9h kh", "exactly one card"),
        ("trick", "", "time to play a card"),
        ("trick", "discard 9h", "time to play a card"),
        ("discard", "", "time to draw"),
        ("discard", "d", "name the cards"),
        ("discard", "keep Qh", "^you do not hold Qh"),
        ("discard", "2c 1", "2c is repeated"),
        ("discard", "9", "no such place"),
        ("discard", "1x", "unknown card '1x'"),
        ("discard", "²", "unknown card"),
        ("discard", "dicard 2c", "did you mean 'discard'"),
        ("call", "As", "time to call"),
        ("call", "", "time to call"),
    ],
)
def test_a_refusal_says_why(phase, line, reason):
    with pytest.raises(ValueError, match=reason):
        typed_move(view_after(*MOVES[phase]), line)


def test_dice_and_commands():
    view = dice_record(None, 2, []).views[0]
    assert {typed_move(view, line) for line in ("", "r", "ROLL")} == {"roll"}
    with pytest.raises(ValueError, match="the only move is 'roll'"):
        typed_move(view, "keep")
    assert [command_in(line) for line in (" Q ", "?", "h", "Qh")] == ["quit", "help", "hint", None]


def test_rules_on_the_command_line():
    typed = ["Target = 30", "no-draw-from=none", "hand_points=1,2,3", "caller_leads=True"]
    assert chosen_rules("swedish", typed) == {
        "preset": "swedish",
        "target": 30,
        "no_draw_from": None,
        "hand_points": [1, 2, 3],
        "caller_leads": True,
    }
    assert chosen_rules("dice=3,rolls=2", None) == {"dice": 3, "rolls": 2}
    assert chosen_rules(None, None) is None
    with pytest.raises(ValueError, match="field=value"):
        chosen_rules(None, ["target"])

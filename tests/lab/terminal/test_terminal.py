"""The command itself, through a pseudo-terminal."""

import io
import os
import re
import sys

import pytest

from chicago_env.records import Record
from chicago_lab.play.saved import load_game

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")

PROMPTS = ["discard> ", r"\(y/n\)> ", "play> ", "roll> ", "next deal> ", pexpect.EOF]


def start(folder, *arguments, **variables):
    plain = {
        name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")
    }
    child = pexpect.spawn(
        sys.executable,
        ["-m", "chicago_lab", "play", *arguments],
        cwd=folder,
        env=plain | {"TERM": "xterm", "PYTHONUTF8": "1"} | variables,
        dimensions=(24, 80),
        encoding="utf-8",
        timeout=300,
    )
    child.delaybeforesend = None
    child.logfile_read = io.StringIO()
    return child


def finish(child):
    """Answers every prompt, trying the hand's places in turn, and returns all that was shown."""
    place = 0
    while (asked := child.expect(PROMPTS)) < len(PROMPTS) - 1:
        place = place % 5 + 1
        child.sendline(["1 2", "n", str(place), "", ""][asked])
    child.close()
    assert child.exitstatus == 0
    return child.logfile_read.getvalue()


def test_a_coloured_game_is_interrupted_and_then_finished_without_colour(tmp_path):
    options = ["--seed", "3", "--rule", "target=20", "--hint", "basic", "--pause", "0.001"]
    child = start(tmp_path, "basic", "random", *options)
    child.expect("discard> ")
    assert re.search("\x1b\\[1;91mJ♥", child.before)
    child.sendline("hint")
    child.expect("Hint from basic: discard")
    child.sendline("d 7s, 10♣")
    child.expect("draw 2 of 3")
    child.expect("discard> ")
    child.sendintr()
    child.expect("chicago play --resume chicago-game.json")
    assert "Traceback" not in finish(child)
    assert load_game(tmp_path / "chicago-game.json").record.rounds[0].moves[0] == "discard 7s Tc"

    shown = finish(
        start(tmp_path, "--resume", "chicago-game.json", "--pause", "0.001", NO_COLOR="1")
    )
    assert not re.search("\x1b\\[[0-9;]*m", shown)
    lines = re.sub("\x1b\\[[0-9;?]*[a-z]", "", shown).splitlines()
    assert max(map(len, lines)) <= 80
    assert re.search("You hold a (club|diamond|heart|spade) and must follow", shown)
    assert "Press Enter for the next deal" in shown
    assert "Score sheet" in shown
    record = Record.load(tmp_path / "chicago-game.json")
    assert str(record.events()[-1]) in lines


@pytest.mark.slow
def test_the_dice_game_outlives_a_closed_terminal(tmp_path):
    child = start(tmp_path, "--game", "dice", "--players", "3", "--pause", "0", "--save", "my game")
    for _ in range(4):
        child.expect("roll> ")
        child.sendline("r")
    child.expect("roll> ")
    child.close(force=True)
    rolls = load_game(tmp_path / "my game").record.rolls
    assert len(rolls) >= 8

    assert "chicago replay 'my game'" in finish(
        start(tmp_path, "--resume", "my game", "--pause", "0")
    )
    assert Record.load(tmp_path / "my game").rolls[: len(rolls)] == rolls

import io
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from chicago_env.cards.notation import CARDS
from chicago_env.rendering import render
from chicago_env.rendering.deck import BACK
from chicago_env.rendering.labels import columns_of
from chicago_env.rendering.sprites import die_sprite, large_card
from chicago_env.rendering.text import Style, table_text
from support.playthroughs import played
from support.positions import dealt

IMAGES = Path(__file__).parents[3] / "docs" / "images"


def test_the_text_table():
    deck = "As 2c Ah 3c Ad 4d Ks 5h Kh 7c 9c 9d"
    record = played(moves=0, dealer=1, scores=[20, 46], deck=deck)
    game = record.reopen(0)
    game.stack(tuple(deck.split()))
    for move in ("keep", "discard Kh", "discard Ks", "chicago", "pass"):
        if move in game.moment.views[0].moves:
            game.move(move)
    assert render("ansi", game.move("play As").views).splitlines() == [
        "Round 1: trick 1 of 5",
        "            score  drew   announced                played | held",
        "  player_0     29  0 1 1  full house +6, trips +3  As | 9c 9d Ad Ah",
        "> player_1     46  -      pass, pass               | 2c 3c 4d 5h 7c",
        "  Dealer: player_1. Playing to 52.",
        "  player_0 showed Kh Ks Ad Ah As",
        "  player_0 called Chicago.",
        "  On the table: As (player_0 led)",
    ]


@pytest.mark.parametrize("style", [Style(), Style(colour=True, symbols=True)])
def test_text_fits_80_columns(style):
    names = ["一个名字很长的机器人" * 3, "x" * 99, "b"]
    rules = {"target": 10**6, "max_rounds": 2, "no_draw_from": None, "hand_points": [9999] * 9}
    deck = "Ts As 2c Th Ah 3c Td Ad 4c 9s Ks 5c 9h Kh 7c"
    cards = played("cards", 3, 0, rules, scores=[-(10**6), 0, 0], deck=deck, dealer=2)
    for moment in (*cards.moments(), *played("dice", 3, rules={"dice": 6}).moments()):
        assert max(map(columns_of, table_text(moment.views, names, style).splitlines())) <= 80


def test_a_seat_s_text_hides_the_other_hands():
    mine, theirs = played(moves=0).views
    cards = re.findall(r"\b[2-9TJQKA][cdhs]\b", table_text([mine], ["a", "b"], Style()))
    assert cards == list(mine.hand) != list(theirs.hand)


def test_human_mode_prints_the_text(capsys):
    views = played("dice", moves=7).views
    assert render("human", views) is None
    assert capsys.readouterr().out.strip() == render("ansi", views)


def test_colour_and_symbols_follow_the_stream(monkeypatch):
    class Terminal(io.TextIOWrapper):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert Style.of(Terminal(io.BytesIO(), "utf-8")) == Style(True, True)
    assert Style.of(Terminal(io.BytesIO(), "cp1252")) == Style(True, False)
    assert Style.of(io.TextIOWrapper(io.BytesIO(), "utf-8")) == Style(False, False)
    monkeypatch.setenv("NO_COLOR", "1")
    assert Style.of(Terminal(io.BytesIO(), "utf-8")) == Style(False, False)


def blots(image, box):
    """How many separate patches of ink lie in a part of a picture."""
    return ndimage.label(np.array(image.crop(box))[..., 1] < 100)[1]


def test_each_card_has_its_own_face_colour_and_number_of_pips():
    faces = {card: large_card(card) for card in (*CARDS, BACK)}
    assert len({face.tobytes() for face in faces.values()}) == 53
    for card in CARDS:
        red = faces[card].getpixel((50, 166))[0] > 150
        assert red == (card[1] in "dh")
        if card[0] in "23456789T":
            assert blots(faces[card], (95, 40, 405, 660)) == "..23456789T".index(card[0]), card


def test_each_die_shows_its_face():
    assert [blots(die_sprite(f, 100), (20, 20, 100, 98)) for f in range(1, 7)] == [1, 2, 3, 4, 5, 6]


@pytest.mark.slow
@pytest.mark.parametrize(
    "game", [("cards", 2), ("cards", 3), ("cards", 4), ("dice", 2), ("dice", 30)], ids=str
)
def test_every_move_changes_the_picture(game):
    moments = list(played(*game, moves=24, whim=1).moments())
    frames = [render("rgb_array", moment.views) for moment in (*moments, moments[0])]
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {((768, 1152, 3), "uint8")}
    assert len({frame.tobytes() for frame in frames}) == len(moments)


def test_the_tutorial_s_picture_is_what_the_environment_draws():
    drawn = runpy.run_path(str(IMAGES / "draw_round.py"))["sheet"]()
    kept = Image.open(IMAGES / "round.jpg").convert("RGB")
    # JPEG blurs edges, and versions of Pillow smooth them a little differently.
    assert (np.abs(np.array(drawn, int) - np.array(kept, int)).max(axis=2) > 60).mean() < 0.004


def test_pillow_is_imported_only_for_a_picture():
    code = "import sys, chicago_env.rendering, chicago_env.records; sys.exit('PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_table_customs_and_small_games_are_rendered():
    env = dealt(
        "9c 9d 9h 2s 5c", "3d 4d 8c Ts Qs", stock="9s", rules="swedish-club", scores=[0, 30]
    )
    texts, pictures = [], set()
    for move in ("discard 2s", "take", "keep", "reset"):
        env.step(move)
        views = [env.view(agent) for agent in env.possible_agents]
        texts.append(render("ansi", views))
        pictures.add(render("rgb_array", views).tobytes())
    assert len(pictures) == 4
    expected = ("player_0 may take 9s", "player_0 took 9s", "score or reset?", "quads reset")
    assert all(words in text for words, text in zip(expected, texts, strict=True))
    small = dealt("Qc Kd", "Ac Ad", rules="tiny")
    views = [small.view(agent) for agent in small.possible_agents]
    assert "Playing to" not in render("ansi", views) and render("rgb_array", views).any()

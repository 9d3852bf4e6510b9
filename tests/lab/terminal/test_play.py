import builtins
import json
import re
import shutil
from pathlib import Path

import pytest

import chicago_env
from chicago_agents.plugins.errors import PluginError
from chicago_env.records import Record
from chicago_lab import play_game
from chicago_lab.play.rivals import Rival
from chicago_lab.play.saved import SavedGame, load_game
from chicago_lab.web.serve.history import History
from chicago_lab.web.serve.menu import Menu
from support.customs import before_four_aces
from support.playthroughs import played
from support.web_server import planted

SAMPLE = Path(__file__).parents[2] / "samples" / "records" / "saved-game-v1.json"
SHORT = {"target": 20, "chicago_minimum": None}
BOTS = '''
import random

class Mindful:
    """Each move depends on its generator and on everything that it was ever shown."""

    def __init__(self, seed):
        self.chance, self.seen = random.Random(seed), 0

    def act(self, view):
        self.seen += len(view.moves)
        moves = [move for move in view.moves if move != "chicago"]
        return moves[(self.seen + self.chance.randrange(99)) % len(moves)]

    def round_over(self, view):
        assert view.phase == "over"
        self.seen += 1 + sum(view.scores)

class Batched:
    def act_batch(self, step):
        return step.action_mask.argmax(axis=1)

class Adviser:
    value_unit = "win chance"

    def act(self, view):
        return 1

    def move_values(self, view):
        return {"keep": 0.25, f"discard {view.hand[0]}": 0.5, 2: float("nan")}

class Crashing:
    def act(self, view):
        return "keep" if view.draw == 1 else 1 / 0

class Cheating:
    def act(self, view):
        return "chicago"
'''


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "bots.py").write_text(BOTS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def play(monkeypatch):
    """Plays with these lines; without any, makes simple moves for up to `prompts` prompts."""

    def run(*rivals, lines=None, prompts=10**6, **options):
        script, asked = iter(lines or ()), iter(range(prompts))

        def fake_input(prompt):
            if lines is not None:
                line = next(script, EOFError)
            elif next(asked, None) is None:
                line = KeyboardInterrupt
            elif prompt == "play> ":
                held = load_game(
                    options.get("save") or options.get("resume") or "chicago-game.json"
                )
                line = next(iter(held.record.views[held.seat].moves))
            else:
                line = {"discard> ": "1 2", "roll> ": ""}.get(prompt, "n")
            line = line() if callable(line) and not isinstance(line, type) else line
            if isinstance(line, type):
                raise line
            return line

        monkeypatch.setattr(builtins, "input", fake_input)
        return play_game(rivals, **options)

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rivals", "options"),
    [
        (["bots.py:Mindful", "random", "bots.py:Batched"], {"rules": SHORT, "seat": 2}),
        (["mixed(discard=bots.py:Mindful, trick=random)"], {"rules": SHORT}),
        (["bots.py:Cheating"], {"game": "dice", "players": 3, "rules": {"rolls": 2}}),
    ],
)
def test_a_game_left_many_times_is_the_game_played_at_once(play, rivals, options, folder, capsys):
    whole = play(*rivals, seed=5, save="whole.json", **options)
    record = play(*rivals, seed=5, save="parts.json", prompts=0, **options)
    sittings = 0
    while not record.finished:
        record, sittings = play(resume="parts.json", prompts=4), sittings + 1
    assert sittings > 3
    assert record == whole == Record.load("parts.json")
    shown = capsys.readouterr().out
    assert "Note:" not in shown
    assert "chicago replay parts.json" in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert shown.isascii()


def test_a_seed_deals_as_it_does_in_the_environment_and_rivals_cards_stay_hidden(play, capsys):
    play("basic", lines=["table", "log", "scores", "rules", "help"], seed=8, seat=1, hint="basic")
    env = chicago_env.cards_env()
    env.reset(seed=8)
    shown = capsys.readouterr().out.split("2c Td, d 2c td")[0]
    assert set(re.findall(r"\b[2-9TJQKA][cdhs]\b", shown)) == set(env.view("player_1").hand)


def test_version_1_of_a_saved_game_goes_on(play):
    shutil.copy(SAMPLE, "old.json")
    before = load_game("old.json").record.events()
    record = play(resume="old.json")
    assert record.finished
    assert record.events()[: len(before)] == before


def test_a_game_goes_on_from_another_folder_or_with_other_rivals(play, folder, monkeypatch, capsys):
    play("bots.py:Mindful", seed=1, prompts=3)
    (folder / "other").mkdir()
    monkeypatch.chdir(folder / "other")
    path = "../chicago-game.json"
    play(resume=path, prompts=1)
    assert "Note:" not in capsys.readouterr().out

    (folder / "bots.py").write_text(BOTS.replace("self.seen + self", "1 + self.seen + self"))
    before = load_game(path).record
    assert play(resume=path, prompts=0) == before
    assert "no longer makes the moves" in capsys.readouterr().out

    (folder / "bots.py").unlink()
    with pytest.raises(ValueError, match="name them along with --resume"):
        play(resume=path)
    assert play("basic", resume=path, prompts=1).names == ("You", "basic")


def test_its_games_count_against_the_same_rivals_as_the_browser_s(play, folder):
    def counted(path, *rivals, **options):
        assert play(*rivals, save=path, **options).finished
        return next(game for game in History(folder).games()[0] if game.name == path.stem).rivals

    saved = SavedGame(played(moves=0, names=["You", "heuristic"]), 0, 0, ("heuristic",), ".")
    today = Rival.noted("heuristic", Menu([], "basic", None).note_on(saved, saved.rivals))
    assert today.fingerprints
    assert counted(folder / "new.json", "heuristic", seed=1) == (today,)

    path = folder / f"{planted(folder, played(moves=0, names=['You', 'basic']))}.json"
    assert counted(path, "heuristic", resume=path) == (today,)

    path = folder / f"{planted(folder, saved.record)}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    assert counted(path, resume=path) == (Rival("heuristic(version=1)", ()),)


def test_no_file_is_overwritten_unasked(play, capsys):
    Path("chicago-game.json").write_text("mine")
    with pytest.raises(FileExistsError, match="--overwrite"):
        play("basic", save="chicago-game.json")

    def take_its_file():
        Path("chicago-game-2.json").write_text("mine too")
        return "keep"

    record = play("basic", lines=[take_its_file])
    assert Path("chicago-game.json").read_text() == "mine"
    assert Path("chicago-game-2.json").read_text() == "mine too"
    assert load_game("chicago-game-2-2.json").record == record
    with pytest.raises(FileExistsError):
        play(resume="chicago-game-2-2.json", save="chicago-game.json")
    record = play("basic", lines=["quit"], save="chicago-game.json", overwrite=True)
    assert load_game("chicago-game.json").record == record
    assert "An earlier game waits" not in capsys.readouterr().out
    play("basic", lines=[])
    assert "An earlier game waits" in capsys.readouterr().out


def test_a_hint_shows_the_adviser_s_values_and_leaves_the_game_alone(play, capsys):
    hinted = play("random", lines=["hint", "k", "h", "k"], seed=2, hint="bots.py:Adviser")
    pattern = r"Hint from bots.py:Adviser: (discard ..)\n  \1  50.0% win chance\n  keep +25.0% win"
    assert len(re.findall(pattern, capsys.readouterr().out)) == 2
    assert hinted == play("random", lines=["k", "k"], seed=2)


def test_the_open_card_and_four_of_a_kind_are_asked_and_told(play, capsys):
    for name, answer in [("a.json", "score"), ("b.json", "r")]:
        Path(name).write_text(before_four_aces().to_json())
        lines = ["help", "2c", "t", "h", "keep it up", "y", "s", "h", "y", answer]
        record = play(resume=name, lines=lines, hint="basic")
        assert record.scores == {"score": (18, 30), "r": (10, 0)}[answer]
    shown = capsys.readouterr().out
    for words in [
        "take, y / refuse, n",
        "Take As as your new card",
        "Hint from basic: take",
        "'take' or 'refuse'",
        "Score 8, or reset every rival's score to 0?",
        "'score' or 'reset'",
        "basic loses 30.",
    ]:
        assert words in shown
    assert re.search("Hint from basic: (score|reset)", shown)


@pytest.mark.parametrize("rules", ["tiny", "mini"])
def test_a_small_game_is_played_in_its_own_words(play, rules, capsys):
    play("basic", rules=rules, seed=1, lines=["help", "rules", "hint"], save="a.json")
    assert play(resume="a.json").finished
    shown = capsys.readouterr().out
    assert "Hint from search" in shown
    assert "--review champion" not in shown
    assert not re.search("five|flush|52(?!%)", shown)


def test_a_broken_adviser_does_not_end_the_game(play, capsys):
    play("basic", lines=["k", "hint", "k"], hint="bots.py:Crashing", seed=0)
    shown = capsys.readouterr().out
    assert "No hint: bots.py:Crashing raised ZeroDivisionError" in shown
    assert "draw 3 of 3" in shown


@pytest.mark.parametrize(
    ("rival", "error", "message"),
    [("Crashing", PluginError, "ZeroDivisionError"), ("Cheating", ValueError, "made an illegal")],
)
def test_a_broken_rival_loses_no_move(play, rival, error, message):
    with pytest.raises(error, match=message):
        play(f"bots.py:{rival}", lines=["1", "1"], seed=0, seat=1)
    assert play("basic", resume="chicago-game.json").finished


@pytest.mark.parametrize(
    ("rivals", "options", "message"),
    [
        (["basic"] * 4, {}, "players must be a whole number from 2 to 4"),
        (["basic"] * 2, {"players": 4}, "you named 2"),
        (["basic"], {"seat": 2}, "seat must be"),
        (["basik"], {}, "did you mean 'basic'"),
        (["basic"], {"hint": "nobody"}, "unknown agent 'nobody'"),
        (["basic"], {"rules": {"dice": 3}}, "unknown rule 'dice'"),
        (["basic"], {"pause": float("nan")}, "pause must be"),
        (["basic"], {"save": "bots.py/game.json"}, "cannot save to"),
        ([], {"resume": SAMPLE, "seed": 0}, "keeps its own seed"),
        ([], {"resume": "absent.json"}, "does not exist"),
        ([], {"resume": SAMPLE.with_name("record-cards-v1.json")}, "finished game; watch it"),
    ],
)
def test_a_mistake_is_named_before_any_file_is_made(play, rivals, options, message):
    with pytest.raises((ValueError, OSError), match=message):
        play(*rivals, **options)
    assert not list(Path().glob("*.json"))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 4}, "upgrade"), ({"seat": 5}, "seat must be"), ({"rivals": [1]}, "rivals must")],
)
def test_a_damaged_saved_game_is_left_as_it_is(play, change, message):
    text = json.dumps(json.loads(SAMPLE.read_text()) | change)
    Path("bad.json").write_text(text)
    with pytest.raises(ValueError, match=f"bad.json: .*{message}"):
        play(resume="bad.json")
    assert Path("bad.json").read_text() == text

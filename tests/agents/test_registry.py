"""Finding agents by name, and users' own files."""

import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from chicago_agents import make
from chicago_agents.plugins.errors import PluginError
from chicago_agents.registry.resolve import BUILT_INS, built_ins, resolve
from chicago_env import cards_env, dice_env
from support.arenas import moves, play
from support.bots import BOTS, First
from support.models import random_model
from support.positions import first_view

NEIGHBOURLY = """
import numpy
import bot_helper
class Bot:
    def __init__(self):
        self.place = bot_helper.PLACE + int(numpy.load(__file__.replace("bot.py", "") + "w.npy"))
    def act(self, view):
        return list(view.moves)[self.place]
"""


@pytest.fixture(autouse=True)
def own_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def write_bot(folder, place, weight=0):
    folder.mkdir(exist_ok=True)
    (folder / "bot.py").write_text(NEIGHBOURLY)
    (folder / "bot_helper.py").write_text(f"PLACE = {place}")
    np.save(folder / "w.npy", weight)
    return f"{folder.name}/bot.py:Bot"


@pytest.mark.parametrize("name", ["random", "BASIC", "heuristic", "mixed", f"{BOTS}:Batched"])
@pytest.mark.parametrize("make_env", [cards_env, dice_env])
def test_an_agent_serves_either_game(name, make_env):
    view = first_view(make_env)
    assert view.action(make(name, seed=0).act(view)) in view.moves.values()


def test_a_seed_fixes_an_agents_choices():
    def choices(name, seed):
        player = make(name, seed=seed)
        return [player.act(view) for _ in range(12)]

    view = first_view()
    for name in ("random", f"{BOTS}:Seeded"):
        assert choices(name, 1) == choices(name, 1) != choices(name, 2)


def test_every_built_in_is_described():
    listed = {agent["name"]: agent for agent in built_ins()}
    assert list(listed) == list(BUILT_INS)
    assert all(agent["description"] for agent in listed.values())
    assert "never calls" in listed["heuristic"]["settings"]["boldness"]["meaning"]


def test_a_mixed_agent_takes_each_decision_from_its_part():
    whole = moves(play(["heuristic", "basic"], 20))
    assert (
        moves(play(["mixed(discard=heuristic, call=heuristic, trick=heuristic)", "mixed"], 20))
        == whole
    )
    timid = "mixed(discard=heuristic, call=heuristic(boldness=0), trick=heuristic)"
    expected = moves(play(["heuristic(boldness=0)", "basic"], 20))
    assert moves(play([timid, "basic"], 20)) == expected != whole
    assert moves(play([make(timid), "basic"], 20)) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("heuristc", "did you mean 'heuristic'"),
        ("", "unknown agent"),
        ("x" * 300, "unknown agent"),
        ("basic(depth=2)", "takes none"),
        ("missing.py:Bot", "no file"),
        (r"C:\bots\mine.py:Bot", "no file"),
        (BOTS, "name the agent's class"),
        (f"{BOTS}:Firts", "it has First, "),
        (f"{BOTS}:Path", "needs a method act"),
        (f"{BOTS}:DiesOnce", "needs the setting 'marker'"),
        ("no.such.module:Bot", "no module"),
        ({"name": "basic"}, "needs the key 'agent'"),
        (42, "not an agent"),
    ],
)
def test_bad_agents_say_why(name, message):
    with pytest.raises(ValueError, match=message):
        make(name)


@pytest.mark.parametrize("source", ["1 / 0", "def broken(:", "import sys; sys.exit(0)"])
def test_an_error_on_import_shows_only_the_users_own_code(tmp_path, source):
    (tmp_path / "bad.py").write_text(source)
    with pytest.raises(PluginError) as raised:
        make("bad.py:Bot")
    trace = pickle.loads(pickle.dumps(raised.value)).trace
    assert "bad.py" in trace
    assert "chicago_agents" not in trace


def test_a_file_as_windows_saves_it(tmp_path):
    source = "# å\r\nclass Bot:\r\n    def act(self, view):\r\n        return 'keep'\r\n"
    (tmp_path / "Bot.PY").write_bytes(source.encode("utf-8-sig"))
    assert make("Bot.PY:Bot").act(first_view()) == "keep"
    (tmp_path / "Bot.PY").write_bytes(source.encode("utf-16"))
    with pytest.raises(ValueError, match="save it as UTF-8"):
        make("Bot.PY:Bot")


def test_a_module_is_found_from_the_working_folder_with_its_files(tmp_path):
    package = tmp_path / "my_chicago_bots"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "base.py").write_text("class Base:\n    def act(self, view): return 0")
    (package / "one.py").write_text("from .base import Base\nclass Bot(Base): pass")
    (package / "unused.py").touch()
    agent = resolve("my_chicago_bots.one:Bot")
    assert [path.name for path in agent.files()] == ["__init__.py", "base.py", "one.py"]


def test_two_versions_of_a_bot_each_get_their_own_neighbours(tmp_path):
    old, new = make(write_bot(tmp_path / "old", 1)), make(write_bot(tmp_path / "new", 2))
    assert (old.place, new.place) == (1, 2)


def test_an_edited_neighbour_is_imported_again(tmp_path):
    assert make(write_bot(tmp_path / "mine", 1)).place == 1
    assert make(write_bot(tmp_path / "mine", 22)).place == 22


def test_a_pickled_plug_in_brings_its_files(tmp_path):
    sent = pickle.dumps(resolve(write_bot(tmp_path / "mine", 1, weight=4)))
    shutil.rmtree(tmp_path / "mine")
    received = pickle.loads(sent)
    assert received.new_player(0).place == 5


def test_a_fingerprint_follows_code_weights_and_settings_but_not_the_folder(tmp_path):
    def fingerprint(*bot):
        return resolve(write_bot(tmp_path / bot[0], *bot[1:])).fingerprint()

    assert fingerprint("a", 1) == fingerprint("b", 1)
    assert len({fingerprint("a", 1), fingerprint("a", 2), fingerprint("a", 1, 1)}) == 3
    names = ["basic", "heuristic", "heuristic(boldness=2)", "mixed", "mixed(call=random)", First]
    assert len({resolve(name).fingerprint() for name in names}) == len(names)


def test_an_objects_fingerprint_follows_its_weights_but_not_its_generator():
    player = make(f"{BOTS}:Batched", seed=0)
    player.library, player.weights = np, np.zeros(3)
    before = resolve(player).fingerprint()
    player.chance.random()
    assert resolve(player).fingerprint() == before
    player.weights[0] = 1
    assert resolve(player).fingerprint() != before


@pytest.mark.parametrize("name", ["basic", "mixed", f"{BOTS}:Batched"])
def test_act_says_that_it_takes_a_view(name):
    view = first_view()
    for observation in (view.observation, {"observation": view.observation}):
        with pytest.raises(ValueError, match="act takes a view"):
            make(name, seed=0).act(observation)


@pytest.fixture
def specialists():
    for decision in ("discard", "call"):
        model = random_model(decisions=(decision,), partner="heuristic")
        model.save(Path(f"{decision}.safetensors"))


@pytest.mark.parametrize(
    ("parts", "warned"),
    [
        ("discard=D, call=C, trick=basic", []),
        ("discard=C, call=D, trick=basic", ["C never learned the discard", "D never learned"]),
        ("discard=D, call=random", ["D has the partner heuristic for the trick decision"]),
        ("discard=D(partner=basic)", []),
    ],
)
def test_mixed_warns_of_unlearned_decisions_and_swapped_partners(
    specialists, recwarn, parts, warned
):
    files = str.maketrans({"D": "discard.safetensors", "C": "call.safetensors"})
    resolve(f"mixed({parts.translate(files)})")
    assert len(recwarn) == len(warned)
    for warning, start in zip(recwarn, warned, strict=True):
        assert str(warning.message).startswith(start.translate(files))


def test_a_setting_that_cannot_be_copied_is_refused():
    with pytest.raises(ValueError, match=r"setting marker of Stuck .* at module level"):
        resolve(f"{BOTS}:Stuck", marker=(number for number in ()))


def test_an_object_that_cannot_be_copied_is_refused():
    player = First()
    player.stream = (number for number in ())
    with pytest.raises(ValueError, match="give its class"):
        resolve(player)

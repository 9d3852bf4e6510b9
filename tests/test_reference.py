"""The manual's reference is what the source says, and the source documents all that is public."""

import dataclasses
import importlib
import inspect
import json
import re
from pathlib import Path

import pytest

import chicago_lab
from chicago_agents.envs.gymnasium_env import SingleSeatEnv, SingleSeatVectorEnv
from chicago_agents.envs.single_seat import SETTINGS, SingleSeatGames
from chicago_env import BatchEnv, DiceRules, DiceView, Rules, Step, View
from chicago_lab.analysis.question import Table
from chicago_lab.tournaments.settings import TournamentSettings

DOCS = Path(__file__).parent.parent / "docs"
# The introduction of chicago_lab explains these arguments once.
SHARED = {"resume", "accept_changes", "workers", "ray", "progress"}
# Their texts describe their arguments without naming them.
PLAIN = {"tune", "hand_category", "hand_strength", "dice_odds", "rules_parameter", "rules_text"}


@pytest.fixture
def from_docs(monkeypatch):
    monkeypatch.syspath_prepend(DOCS)
    return importlib.import_module


@pytest.fixture
def public(from_docs):
    api = from_docs("generators.api")
    modules = [pair for page in api.PAGES.values() for pair in page.items()]
    return [item for pair in modules for item in api.documented(*pair).items()]


def defaults(function):
    return {name: one.default for name, one in inspect.signature(function).parameters.items()}


def test_the_generated_files_have_not_drifted(from_docs):
    files = from_docs("generate").files()
    stale = [path.name for path, text in files.items() if path.read_text("utf-8") != text]
    assert stale == [], "run python docs/generate.py"


def test_the_notebook_has_the_code_that_the_tests_run_from_the_tutorial():
    cells = json.loads((DOCS / "tutorial.ipynb").read_text("utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    page = (DOCS / "tutorial.md").read_text("utf-8")
    assert code == re.findall(r"(?ms)^```python\n(.*?)\n```$", page) != []


def test_every_public_name_and_member_has_a_docstring(public, from_docs):
    members = from_docs("generators.api").members
    assert [name for name, thing in public if not thing.__doc__] == []
    classes = [(name, thing) for name, thing in public if inspect.isclass(thing)]
    bare = [f"{name}.{m}" for name, kind in classes for m, doc in members(kind).items() if not doc]
    assert bare == []


def test_a_function_s_docstring_names_each_argument(public):
    missing = [
        f"{name}({argument})"
        for name, thing in public
        if inspect.isfunction(thing) and name not in PLAIN
        for argument in defaults(thing).keys() - SHARED - {"unknown"}
        if f"`{argument}`" not in thing.__doc__
    ]
    assert missing == []


@pytest.mark.parametrize("kind", [Rules, DiceRules, DiceView])
def test_a_class_s_docstring_names_each_field(kind):
    names = [field.name for field in dataclasses.fields(kind) if field.name[0] != "_"]
    assert [name for name in names if f"`{name}`" not in kind.__doc__] == []


def test_every_member_of_the_view_is_on_its_page():
    entry = (DOCS / "reference/chicago_env.md").read_text("utf-8").split("### Members of `View`")[1]
    listed = re.findall(r"(?m)^- \*\*`(\w+)", entry.split("\n## ")[0])
    assert set(listed) == {name for name in dir(View) if name[0] != "_"}


def test_a_steps_arrays_are_as_listed():
    for name, array in BatchEnv(7, 3).reset()._asdict().items():
        shape = str(array.shape).replace("(7,", "(games,").replace(" 3)", " players)")
        assert f"| `{name}` | `{shape}` {array.dtype} |" in Step.__doc__


def test_signatures_spell_out_the_settings_that_they_pass_on():
    from chicago_agents import SB3VecEnv

    fields = TournamentSettings.model_fields
    tournament = {name: field.default for name, field in fields.items() if name != "agents"}
    assert tournament.items() <= defaults(chicago_lab.tournament).items()
    assert vars(Table()).items() <= defaults(chicago_lab.advise).items()
    settings = {name: defaults(SingleSeatGames)[name] for name in SETTINGS}
    for kind in (SingleSeatEnv, SingleSeatVectorEnv, SB3VecEnv):
        assert settings.items() <= defaults(kind.__init__).items()

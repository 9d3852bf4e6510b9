"""The manual's tables agree with the code."""

import dataclasses
import re

import pytest

from chicago_env import BatchEnv, DiceRules, Rules, View
from support.tables import DOCS, GENERATED, refreshed

ENVIRONMENTS = (DOCS / "environments.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", GENERATED)
def test_the_generated_tables_have_not_drifted(name):
    assert refreshed(name) == (DOCS / name).read_text("utf-8"), "run tests/support/tables.py"


def test_a_steps_arrays_are_as_listed():
    for name, array in BatchEnv(7, 3).reset()._asdict().items():
        shape = str(array.shape).replace("(7,", "(games,").replace(" 3)", " players)")
        assert f"| `{name}` | `{shape}` {array.dtype} |" in ENVIRONMENTS


def test_every_field_of_the_view_is_listed():
    section = ENVIRONMENTS.split("## The view")[1].split("\n## ")[0]
    listed = re.findall(r"`(\w+)", " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)))
    assert set(listed) == {"rules", *(name for name in dir(View) if name[0] != "_")}


@pytest.mark.parametrize("rules", [Rules, DiceRules])
def test_every_house_rule_is_listed_with_its_default(rules):
    page = (DOCS / "rules.md").read_text(encoding="utf-8")
    for name, default in dataclasses.asdict(rules()).items():
        assert f"| `{name}` | `{default}` |" in page

"""Agents' names, with their settings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chicago_agents.base.names import join_name, split_name


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (" basic ", "basic", {}),
        ("basic()", "basic", {}),
        ("a(x=1, y = 3e-4, z=TRUE, w=none,)", "a", {"x": 1, "y": 3e-4, "z": True, "w": None}),
        (
            "mixed(call=a(x=1, y=2), trick=b.py:B)",
            "mixed",
            {"call": "a(x=1, y=2)", "trick": "b.py:B"},
        ),
        ("a(x=[1, 2], y='p, (q', z=\"1\")", "a", {"x": [1, 2], "y": "p, (q", "z": "1"}),
        (r"C:\bots (x86)\mine.py:Bot", r"C:\bots (x86)\mine.py:Bot", {}),
        (
            r"C:\a(b=1)\mine.py:Bot(net=C:\new\n.pt)",
            r"C:\a(b=1)\mine.py:Bot",
            {"net": r"C:\new\n.pt"},
        ),
        ("runs/first (copy)", "runs/first (copy)", {}),
        ("o'brien.py:Bot(x=1)", "o'brien.py:Bot", {"x": 1}),
    ],
)
def test_names_as_people_write_them(text, name, expected):
    assert split_name(text) == (name, expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a(x=1", "closing bracket"),
        ("a(x=1, 2)", "key=value"),
        ("a(x=1, x=2)", "repeated"),
        ("a(x=" * 40 + ")" * 40, "nest at most"),
        ("a" * 5000, "limited to"),
    ],
)
def test_bad_names_say_why(text, message):
    with pytest.raises(ValueError, match=message):
        split_name(text)


VALUES = st.one_of(
    st.none(), st.booleans(), st.integers(), st.text("ab1 ,()[]='\"\\:/", max_size=8)
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(st.sampled_from("xyz"), VALUES))
def test_joining_and_splitting_are_inverses(values):
    assert split_name(join_name("bot", values)) == ("bot", values)

"""Long names are cut where they are alike."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chicago_env.rendering.labels import columns_of, short_labels


@pytest.mark.parametrize(
    ("pattern", "parts"),
    [
        ("heuristic(boldness={}, tricks=greedy)", ["0.5", "1", "2", "4"]),
        ("experiments/2026/sweep-{}/checkpoints/model.safetensors", ["small", "large", "0.003"]),
        ("とても長い名前の強化学習エージェント第{}版の最終候補です", ["一", "二"]),
    ],
)
@pytest.mark.parametrize("width", [10, 20, 28])
def test_what_differs_is_kept(pattern, parts, width):
    *labels, short = short_labels([*map(pattern.format, parts), "basic"], width)
    assert [part for part, label in zip(parts, labels, strict=True) if part not in label] == []
    assert short == "basic"


@given(st.lists(st.text("ab1=.…#語 ", max_size=40), max_size=12), st.integers(8, 30))
def test_labels_fit_and_are_as_distinct_as_the_names(names, width):
    labels = short_labels(names, width)
    assert all(columns_of(label) <= width for label in labels)
    assert len(set(labels)) == len(set(names)) == len(set(zip(names, labels, strict=True)))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("basic", 5),
        ("語", 2),
        ("e\u0301", 1),
        ("\u2764\ufe0f", 2),  # a heart, drawn as an emoji
        ("👨\u200d👩\u200d👧", 2),
        ("👍🏽", 2),
        ("\x1b[1;91mA♥\x1b[0m ", 3),
    ],
)
def test_widths_are_those_of_a_terminal(text, columns):
    assert columns_of(text) == columns

"""Each part's version is held to its behaviour."""

import json

import pytest

from chicago_agents.base.names import BUILT_INS
from chicago_agents.base.versions import CHANGES, changes_since, version_of
from support.behaviour import PLAYTHROUGHS, stored_at


def numbers(nested):
    return [n for item in nested for n in numbers(item)] if isinstance(nested, list) else [nested]


@pytest.mark.parametrize("part", CHANGES)
def test_a_part_behaves_as_its_version_did(part, no_reports):
    stored = numbers(json.loads(stored_at(part, version_of(part)).read_bytes()))
    # Counts must be exact. Sums of floats may round differently on another processor.
    expected = [pytest.approx(n, rel=1e-3) if isinstance(n, float) else n for n in stored]
    advice = f"{part} behaves differently: undo that, or see tests/support/behaviour.py"
    assert numbers(PLAYTHROUGHS[part]()) == expected, advice


def test_every_built_in_with_moves_of_its_own_has_a_version():
    assert BUILT_INS.keys() - CHANGES.keys() == {"mixed", "program"}


def test_changes_are_told_from_the_stored_version_on(monkeypatch):
    monkeypatch.setitem(CHANGES, "odds", ["draws to flushes", "calls more"])
    assert [changes_since("odds", version) for version in (2, 3, 4)] == [
        ["odds, from version 3, calls more"],
        [],
        ["odds was at version 4, and this release has 3"],
    ]

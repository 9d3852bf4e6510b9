"""Which packages a run records, and how it compares them later."""

import importlib.metadata

import pytest

from chicago_lab.runs import provenance

REQUIRED = {
    "chicago-lab": ["Some_Library[fast] (>=1)", "plots; 'draw' == extra", "absent"],
    "some-library": [
        "kernels; extra == 'fast'",
        "manual; extra == 'docs'",
        "backport; python_version < '3'",
        "chicago-lab",
    ],
    **{name: [] for name in ("plots", "kernels", "manual", "backport")},
}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    for name, requirements in REQUIRED.items():
        folder = tmp_path / f"{name.replace('-', '_')}-1.0.dist-info"
        folder.mkdir()
        lines = [f"Name: {name}", "Version: 1.0", *(f"Requires-Dist: {r}" for r in requirements)]
        (folder / "METADATA").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    return provenance.package_versions.__wrapped__


def test_requirements_are_followed_as_pip_follows_them(installed):
    assert installed(False) == dict.fromkeys(["chicago-lab", "kernels", "some-library"], "1.0")
    everything = installed(True)
    assert everything.keys() >= REQUIRED.keys()
    assert everything["pytest"] == importlib.metadata.version("pytest")


def test_a_package_that_is_no_longer_listed_is_not_called_missing(installed):
    then = {"packages": {"backport": "1.0", "manual": "0.9", "absent": "2.0"}}
    assert provenance.differences(then, {"machine": {}, "packages": installed(False)}) == [
        "manual was 0.9 and is now 1.0",
        "absent was 2.0 and is now missing",
    ]

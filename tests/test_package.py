"""The package as users install it: from a wheel or from git, and away from the checkout."""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version
from ruamel.yaml import YAML

from chicago_env.jit.backend import _TESTED_NUMBA

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PACKAGES = ["chicago_env", "chicago_agents", "chicago_lab"]
SHORTENED = [
    "train.steps=1e4",
    "train.checkpoints=1",
    "train.selection.games=20",
    "tournament.games=20",
]


def python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_a_wheel(folder):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def from_git(folder):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("this copy of the project is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_an_installed_copy_runs_the_quickstart_from_another_folder(source, tmp_path):
    site = tmp_path / "site"
    install = ["-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site]
    python(*install, source(tmp_path))
    assert all((site / package / "py.typed").exists() for package in PACKAGES)
    assert (site / "chicago_agents" / "bots" / "weights" / "champion-3.safetensors").exists()

    script = (
        f"import {', '.join(PACKAGES)}, chicago_lab.cli\n"
        f"for package in {', '.join(PACKAGES)}:\n"
        f"    assert package.__file__.startswith({str(site)!r}), package.__file__\n"
        "chicago_lab.cli.main()"
    )
    command = ["run", "quickstart", "--json", *(f"--set={change}" for change in SHORTENED)]
    printed = python(
        "-c", script, *command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}
    )
    assert {row["agent"] for row in json.loads(printed)["standings"]} == {
        "trained",
        "basic",
        "random",
    }
    assert (tmp_path / "runs" / "quickstart" / "model.safetensors").exists()


@pytest.mark.parametrize("name", PACKAGES)
def test_every_public_name_exists(name):
    package = __import__(name)
    assert [public for public in package.__all__ if not hasattr(package, public)] == []


def test_a_wheel_has_the_citation_s_version_and_licence(tmp_path):
    citation = YAML(typ="safe").load(ROOT / "CITATION.cff")
    assert from_a_wheel(tmp_path).name.split("-")[1] == citation["version"]
    assert citation["license"] == PROJECT["license"]


def allowed_versions(name):
    return next(r.specifier for r in map(Requirement, PROJECT["dependencies"]) if r.name == name)


def test_a_fresh_install_gets_a_numba_that_the_tuned_back_end_supports():
    releases = [
        f"{major}.{minor}.{patch}" for major in (0, 1) for minor in range(200) for patch in (0, 7)
    ]
    supported = [release for release in releases if release.startswith(_TESTED_NUMBA)]
    assert list(allowed_versions("numba").filter(releases)) == supported != []


@pytest.mark.parametrize("name", ["ruamel.yaml", "pydantic", "tensorboard", "stable-baselines3"])
def test_a_library_whose_internals_we_use_stays_in_the_tested_series(name):
    tested = Version(importlib.metadata.version(name))
    next_series = f"{tested.major + 1}" if tested.major else f"0.{tested.minor + 1}"
    assert tested in allowed_versions(name)
    assert next_series not in allowed_versions(name)


def test_the_check_of_lowest_versions_reads_every_floor():
    script = (ROOT / ".ci" / "lowest").read_text(encoding="utf-8").split("<<'PYTHON'")[1]
    pins = map(Requirement, python("-c", script.partition("PYTHON")[0], cwd=ROOT).split())
    floors = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    for needed in map(Requirement, PROJECT["dependencies"]):
        assert f">={floors[needed.name]}" in map(str, needed.specifier)

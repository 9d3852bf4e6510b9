"""The package as users install it: from a wheel or from git, and away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

ROOT = Path(__file__).parent.parent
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


@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_an_installed_copy_runs_the_quickstart_from_another_folder(source, tmp_path):
    site = tmp_path / "site"
    install = ["-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site]
    python(*install, source(tmp_path))
    assert all((site / package / "py.typed").exists() for package in PACKAGES)
    assert (site / "chicago_agents" / "bots" / "weights" / "champion-2.safetensors").exists()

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


def test_the_citation_is_of_this_release():
    citation = YAML(typ="safe").load(ROOT / "CITATION.cff")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])

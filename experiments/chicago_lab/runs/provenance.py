"""What a run depended on: packages, the machine, the engine and its agents."""

import functools
import hashlib
import importlib.metadata
import platform
import re
from pathlib import Path
from typing import Any

import llvmlite.binding

import chicago_agents
import chicago_env

DISTRIBUTION = "chicago-lab"

_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*")


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


@functools.cache
def package_versions(everything: bool) -> dict[str, str]:
    """The lab's own requirements and theirs, or else all that is installed."""
    found: dict[str, str] = {}
    waiting = [DISTRIBUTION]
    if everything:
        waiting += filter(None, (package.name for package in importlib.metadata.distributions()))
    while waiting:
        if (name := _normal(waiting.pop())) in found:
            continue
        try:
            package = importlib.metadata.distribution(name)
        except importlib.metadata.PackageNotFoundError:  # needed only on another system
            continue
        found[name] = package.version
        needed = (line for line in package.requires or () if not re.search(r"extra\s*==", line))
        waiting += (match[0] for match in map(_REQUIREMENT.match, needed) if match)
    return dict(sorted(found.items()))


def pinned_requirements(packages: dict[str, str]) -> str:
    """For pip. A build's label, such as torch's `+cpu`, is not on PyPI and so is left off."""
    lines = [
        f"# Python {platform.python_version()}. After these, install {DISTRIBUTION} "
        f"{packages.get(DISTRIBUTION, '')} from its source.",
        *(f"{name}=={v.partition('+')[0]}" for name, v in packages.items() if name != DISTRIBUTION),
    ]
    return "\n".join(lines) + "\n"


def _source_hash(*folders: Path) -> str:
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


@functools.cache
def code_fingerprints() -> dict[str, str]:
    env, agents = (Path(str(package.__file__)).parent for package in (chicago_env, chicago_agents))
    return {
        "engine": _source_hash(env / "cards", env / "dice", env / "jit", agents / "arena"),
        "learner": _source_hash(agents / "envs", agents / "models", Path(__file__).parent),
    }


def machine() -> dict[str, Any]:
    return {
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": llvmlite.binding.get_host_cpu_name(),
    }


def differences(then: dict[str, Any], now: dict[str, Any]) -> list[str]:
    """What has changed between two `run.json` objects, a phrase each."""
    found = []
    for group in ("machine", "packages", "code", "agents"):
        old, new = then.get(group, {}), now[group]
        for name in old:
            if old[name] == new.get(name):
                continue
            if group in ("code", "agents"):
                found.append(f"the {'agent ' * (group == 'agents')}{name} has changed")
            else:
                found.append(f"{name} was {old[name]} and is now {new.get(name, 'missing')}")
    return found

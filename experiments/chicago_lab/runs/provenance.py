"""The packages and the machine that a run depended on."""

import functools
import importlib.metadata
import platform
import re
from typing import Any

from chicago_env.jit import cpu_name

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


def machine() -> dict[str, Any]:
    return {
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": cpu_name(),
    }


def check_device(device: str) -> None:
    if device in ("cpu", "auto"):
        return
    import torch

    try:
        torch.zeros(1, device=device).item()
    except Exception as error:  # each of torch's back ends fails in a way of its own
        why = f"torch cannot use {device!r} here ({str(error).splitlines()[0][:80]})"
        raise ValueError(f"train.device: {why}; use 'cpu' or 'auto'") from None


def differences(then: dict[str, Any], now: dict[str, Any]) -> list[str]:
    """How the machines and packages of two `run.json` objects differ, a phrase each."""
    return [
        f"{name} was {old} and is now {now[group].get(name, 'missing')}"
        for group in ("machine", "packages")
        for name, old in then.get(group, {}).items()
        if old != now[group].get(name)
    ]

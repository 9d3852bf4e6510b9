"""The packages and the machine that a run depended on."""

import functools
import importlib.metadata
import platform
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from chicago_env.jit import cpu_name

DISTRIBUTION = "chicago-lab"


def _installed_version(name: str) -> str | None:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return None


def _required_packages() -> set[str]:
    """The lab, and all that it needs on this system, directly or not."""
    seen: set[tuple[str, str]] = set()
    waiting = [(DISTRIBUTION, "")]  # a package, and one of its extras or none
    while waiting:
        name, extra = waiting.pop()
        if (name, extra) in seen or _installed_version(name) is None:
            continue
        seen.add((name, extra))
        for needed in map(Requirement, importlib.metadata.requires(name) or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(needed.name), one) for one in ("", *needed.extras)]
    return {name for name, _ in seen}


@functools.cache
def package_versions(everything: bool) -> dict[str, str]:
    """The lab's own requirements and theirs, or else all that is installed."""
    if everything:
        installed = (package.name for package in importlib.metadata.distributions())
        names: set[str] = {canonicalize_name(name) for name in installed if name}
    else:
        names = _required_packages()
    return {name: version for name in sorted(names) if (version := _installed_version(name))}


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
    """How the machine and packages of a stored `run.json` differ from today's, a phrase each."""
    # A package that the lab no longer lists may well be installed all the same.
    unlisted = then.get("packages", {}).keys() - now["packages"].keys()
    packages = now["packages"] | {name: _installed_version(name) for name in unlisted if name}
    return [
        f"{name} was {old} and is now {today.get(name) or 'missing'}"
        for group, today in (("machine", now["machine"]), ("packages", packages))
        for name, old in then.get(group, {}).items()
        if old != today.get(name)
    ]

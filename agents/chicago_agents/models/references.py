"""The files that an agent's name refers to, its settings included."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from chicago_agents.names import join_name, split_name
from chicago_agents.registry import BUILT_INS


def _file_and_class(bare: str) -> tuple[str, str]:
    where, _, class_name = bare.rpartition(":")
    is_plugin = class_name.isidentifier() and where.lower().endswith(".py")
    return (where, f":{class_name}") if is_plugin else (bare, "")


def _exists(path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):  # such as text too long to be a path
        return path.exists()
    return False


def relocate(name: str, base: Path, move: Callable[[Path], Path] = Path.absolute) -> str:
    """The name with each path in it read from `base` and put through `move`.

    The agent itself is a path if it looks like one. A setting is one only if it exists.
    """
    return _relocate(name, base, move, is_agent=True)


def _relocate(name: str, base: Path, move: Callable[[Path], Path], is_agent: bool) -> str:
    bare, settings = split_name(name)
    where, class_name = _file_and_class(bare)
    if where and bare.lower() not in BUILT_INS:
        written = Path(where)
        path = base / (written.expanduser() if where.startswith("~/") else written)
        is_path = bool(class_name) or (
            ":" not in where and (written.suffix or written.name != where)
        )
        if _exists(path) or (is_agent and is_path):
            bare = move(path).as_posix() + class_name
    moved: dict[str, Any] = dict(settings)
    for key, value in settings.items():
        if isinstance(value, str):
            with contextlib.suppress(ValueError):  # text with a stray bracket is just text
                moved[key] = _relocate(value, base, move, is_agent=False)
    return name if (bare, moved) == split_name(name) else join_name(bare, moved)


def _bare_names(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        bare, settings = split_name(value)
        yield bare
        value = settings
    for inner in value.values() if isinstance(value, dict) else ():
        yield from _bare_names(inner)


def is_code(name: str) -> bool:
    """Whether loading this agent could import a plug-in. A run folder may hold one."""
    return any(
        (":" in bare and bare.rpartition(":")[2].isidentifier())
        or (bare.lower() not in BUILT_INS and Path(bare).expanduser().is_dir())
        for bare in _bare_names(name)
    )

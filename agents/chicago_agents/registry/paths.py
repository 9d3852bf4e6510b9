"""The files that an agent's name refers to, its settings included."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from chicago_agents.base.names import BUILT_INS, join_name, split_name
from chicago_agents.models.model import MODEL_FILE
from chicago_agents.plugins import imports
from chicago_agents.programs.commands import relocated

PROGRAM = "program"


def _file_and_class(bare: str) -> tuple[str, str]:
    where, _, class_name = bare.rpartition(":")
    is_plugin = class_name.isidentifier() and where.lower().endswith(".py")
    return (where, f":{class_name}") if is_plugin else (bare, "")


def _is_input(path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):  # such as text too long to be a path
        return path.is_file() or (path / MODEL_FILE).is_file()
    return False


def relocate(
    name: str, base: Path, move: Callable[[Path], Path] = Path.resolve, *, must_exist: bool = False
) -> str:
    """The name with each path in it read from `base` and put through `move`.

    The agent itself is a path if it looks like one. A setting is one if a file or run is there.
    """
    bare, settings = split_name(name)
    where, class_name = _file_and_class(bare)
    if where and bare.lower() not in BUILT_INS:
        written = Path(where)
        path = base / (written.expanduser() if where.startswith(("~/", "~\\")) else written)
        is_path = class_name or (":" not in where and (written.suffix or written.name != where))
        if _is_input(path) or (is_path and not must_exist):
            bare = move(path).as_posix() + class_name
    moved: dict[str, Any] = dict(settings)
    for key, value in settings.items():
        if bare.lower() == PROGRAM:
            is_files = key in ("command", "files")
            moved[key] = relocated(value, base, move, key == "command") if is_files else value
        elif isinstance(value, str):
            with contextlib.suppress(ValueError):  # text with a stray bracket is just text
                moved[key] = relocate(value, base, move, must_exist=True)
    return name if (bare, moved) == split_name(name) else join_name(bare, moved)


def relative_name(name: str, folder: Path) -> str:
    """The name with its paths written from `folder`, where there is a way from there to them."""

    def relative(path: Path) -> Path:
        path = path.resolve()
        same_drive = path.anchor == folder.resolve().anchor
        return Path(os.path.relpath(path, folder.resolve())) if same_drive else path

    return relocate(name, Path.cwd(), relative, must_exist=True)


@contextlib.contextmanager
def offering_modules(folder: Path | None) -> Iterator[None]:
    """Meanwhile, `package.module:Class` means the copy that a run folder holds, if it has one."""
    outer = list(imports.offered)
    if folder and (modules := folder.resolve() / imports.MODULES).is_dir():
        if (folder / "run.json").is_file():
            imports.offered.insert(0, modules)
        if str(modules) not in sys.path:
            sys.path.append(str(modules))
    try:
        yield
    finally:
        imports.offered[:] = outer


def bare_names(value: Any) -> Iterator[str]:
    """A name without its settings, then each text among them, which may name an agent too."""
    if isinstance(value, str):
        bare, settings = split_name(value)
        yield bare
        value = settings
    for inner in value.values() if isinstance(value, dict) else ():
        yield from bare_names(inner)


def is_code(name: str) -> bool:
    """Whether this agent could be a plug-in or a program. A run folder may hold one."""
    return any(
        (":" in bare and bare.rpartition(":")[2].isidentifier())
        or bare.lower() == PROGRAM
        or (bare.lower() not in BUILT_INS and Path(bare).expanduser().is_dir())
        for bare in bare_names(name)
    )

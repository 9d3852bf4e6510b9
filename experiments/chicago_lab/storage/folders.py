"""Output folders: one job writes to a folder at a time, and none overwrites another's results."""

import contextlib
import itertools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chicago_env.files import PARTIALS, locked, naming_errors, remove, write_atomically

MAX_JSON_BYTES = 50_000_000

_LOCK = ".lock"
_LITTER = {_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}


def default_folder(name: str, resume: bool = False, parent: str = "runs") -> Path:
    """`runs/NAME`, then `runs/NAME-2` and so on: the first that is free, or the last to resume."""
    folders = (Path(parent, name + (f"-{n}" if n > 1 else "")) for n in itertools.count(1))
    for last, folder in itertools.pairwise(itertools.chain([None], folders)):
        if folder is not None and not folder.exists():
            return last if resume and last else folder
    raise AssertionError


def _refuse_other_files(folder: Path) -> None:
    names = [path.name for path in folder.iterdir() if path.suffix != ".partial"]
    if others := sorted(set(names) - _LITTER):
        raise ValueError(f"{folder} holds other files, such as {others[0]}; choose a new folder")


@contextlib.contextmanager
def claim_folder(
    path: str | os.PathLike, marker: str, resume: bool = False, *, resumable: bool = True
) -> Iterator[Path]:
    """Make and lock a folder that is empty or, to `resume`, holds this kind of job's `marker`.

    The refusal of a used folder suggests --resume only if it is `resumable` by this job.
    """
    folder = Path(path).expanduser()
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; the results need a folder")
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / marker).is_file():
        _refuse_other_files(folder)  # before a lock file is put among them
    with locked(folder, folder / _LOCK), naming_errors(folder):
        if not (folder / marker).is_file():
            _refuse_other_files(folder)
        elif not resume:
            advice = "choose another folder, or delete this one to start again"
            if resumable:
                advice += ". To go on with them, pass --resume (in Python, resume=True)"
            raise ValueError(f"{folder} already holds results; {advice}")
        for partial in list(folder.rglob(PARTIALS)):  # left by a process that was killed
            remove(partial)
        yield folder


def write_json(path: Path, content: Any) -> None:
    write_atomically(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def read_json(path: Path, version: int) -> dict[str, Any]:
    """A stored object whose `version` is at most this one."""
    if path.stat().st_size > MAX_JSON_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_JSON_BYTES:,} bytes")
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    if not isinstance(content, dict) or not isinstance(content.get("version"), int):
        raise ValueError(f"{path} was not written by chicago-lab: it has no version")
    if content["version"] > version:
        raise ValueError(
            f"{path} is of version {content['version']}, and this release reads up to {version}; "
            "upgrade chicago-lab"
        )
    return content

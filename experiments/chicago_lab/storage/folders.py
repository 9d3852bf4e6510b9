"""Output folders: one job writes to a folder at a time, and none overwrites another's results."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from chicago_env.files import PARTIALS, write_atomically

MAX_JSON_BYTES = 50_000_000

_LOCK = ".lock"
_LITTER = {_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}


def _refuse_if_used(folder: Path, marker: str, resume: bool) -> None:
    if (folder / marker).is_file():
        if resume:
            return
        raise ValueError(
            f"{folder} already holds results; choose another folder, "
            "or pass --resume to go on with them"
        )
    names = [path.name for path in folder.iterdir() if path.suffix != ".partial"]
    if others := sorted(set(names) - _LITTER):
        raise ValueError(f"{folder} holds other files, such as {others[0]}; choose a new folder")


@contextlib.contextmanager
def claim_folder(path: str | os.PathLike, marker: str, resume: bool = False) -> Iterator[Path]:
    """Make and lock a folder that is empty or, to `resume`, holds this kind of job's `marker`."""
    folder = Path(path).expanduser()
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; the results need a folder")
    folder.mkdir(parents=True, exist_ok=True)
    _refuse_if_used(folder, marker, resume)
    lock_file = folder.absolute() / _LOCK
    lock = filelock.FileLock(lock_file)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(f"another process is writing to {folder}; wait, or stop it") from None
    try:
        _refuse_if_used(folder, marker, resume)
        for partial in list(folder.rglob(PARTIALS)):  # left by a process that was killed
            partial.unlink(missing_ok=True)
        yield folder
    finally:
        # While it is held, so that no other job holds a deleted file; filelock does not accept
        # one. Windows refuses this, and there filelock deletes the file itself.
        with contextlib.suppress(OSError):
            lock_file.unlink()
        lock.release()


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

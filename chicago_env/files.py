"""Writing files so that a crash loses nothing, and the folder for cached work."""

import contextlib
import functools
import hashlib
import os
import platform
import secrets
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import platformdirs

PARTIALS = ".*.partial"

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_MACHINE = f"{zlib.crc32(platform.node().encode(errors='replace')):08x}"


@functools.lru_cache(1024)
def _clear_leftovers(folder: Path) -> None:
    """Once for each folder, delete the unfinished files of this machine's killed processes."""
    with contextlib.suppress(OSError, ValueError, OverflowError):
        for partial in folder.glob(f".*.{_MACHINE}-*-*.partial"):
            import psutil

            if not psutil.pid_exists(int(partial.name.split("-")[-2])):
                partial.unlink(missing_ok=True)


@contextlib.contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that replaces `path` in one step once it is whole. `durable` survives a power cut."""
    _clear_leftovers(path.absolute().parent)
    writer = f"{_MACHINE}-{os.getpid()}-{secrets.token_hex(4)}"
    partial = path.with_name(f".{path.name[:48]}.{writer}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes | str, *, durable: bool = True) -> None:
    """Text is written as UTF-8."""
    with replacing(path, durable=durable) as file:
        file.write(data.encode() if isinstance(data, str) else data)


def write_checked(path: Path, payload: bytes) -> None:
    """Keep cached work behind its checksum. Where the disk refuses, it is simply not kept."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, hashlib.sha256(payload).digest() + payload, durable=False)


def read_checked(path: Path) -> bytes | None:
    """What `write_checked` kept, unless it is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None


def cache_folder() -> Path:
    """Where compiled code and tables are kept. It is always safe to delete."""
    return Path(os.environ.get("CHICAGO_CACHE") or platformdirs.user_cache_dir("chicago-lab"))

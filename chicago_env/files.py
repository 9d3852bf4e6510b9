"""Writing files so that a crash loses nothing, and the folder for cached work."""

import contextlib
import hashlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import platformdirs

_CHECKSUM_BYTES = hashlib.sha256().digest_size


@contextlib.contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that replaces `path` in one step once it is whole. `durable` survives a power cut."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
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

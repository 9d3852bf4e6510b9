"""Writing files so that a crash loses nothing, and the folder for cached work."""

import os
import secrets
from pathlib import Path

import platformdirs


def write_atomically(path: Path, data: bytes | str, *, durable: bool = True) -> None:
    """Replace `path` in one step. Text is written as UTF-8; `durable` also survives a power cut."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def cache_folder() -> Path:
    """Where compiled code and tables are kept. It is always safe to delete."""
    return Path(os.environ.get("CHICAGO_CACHE") or platformdirs.user_cache_dir("chicago-lab"))

"""Writing files so that neither a crash nor a second writer loses anything; the cache folder."""

import contextlib
import errno
import functools
import hashlib
import os
import platform
import secrets
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

import platformdirs

PARTIALS = ".*.partial"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_T = TypeVar("_T")
_RETRY_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
_QUICK_WRITE_SECONDS = 10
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


def _retried(action: Callable[[], _T]) -> _T:
    """Windows refuses to change a file for the moment that a virus scanner or a reader holds it."""
    for pause in _RETRY_PAUSES:
        with contextlib.suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


@contextlib.contextmanager
def naming_errors(path: Path, temporary: Path | None = None) -> Iterator[None]:
    """Put `path` in an error that names our `temporary` file or, as a full disk's does, none."""
    try:
        yield
    except OSError as error:
        unnamed = error.filename is None and error.errno in NO_ROOM
        if unnamed or (temporary and str(error.filename) == str(temporary)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


@contextlib.contextmanager
def locked(output: Path, lock_file: Path, seconds: float = 0) -> Iterator[None]:
    """Be the only writer of a file or folder. The system frees the lock of a killed process."""
    import filelock

    lock_file = lock_file.absolute()  # a plug-in may change the working folder
    lock = filelock.FileLock(lock_file)
    try:
        with naming_errors(output, lock_file):
            lock.acquire(timeout=seconds)
    except filelock.Timeout:
        raise ValueError(f"another process is writing to {output}; wait, or stop it") from None
    try:
        yield
    finally:
        # While it is held, so that no other job holds a deleted file; filelock does not accept
        # one. Windows refuses this, and there filelock deletes the file itself.
        with contextlib.suppress(OSError):
            lock_file.unlink()
        lock.release()


@contextlib.contextmanager
def claim_file(path: Path, overwrite: bool, *, wait: bool = False) -> Iterator[None]:
    """Reserve a user's output file, and make its folder, for as long as it takes to produce it.

    A second writer is refused. One that only saves what it already has should `wait` its turn.
    """
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; give the name of a file")
    new_folders = [folder.absolute() for folder in path.parents if not folder.exists()]
    path.parent.mkdir(parents=True, exist_ok=True)
    # Long names are cut to fit, so a checksum tells them apart.
    checksum = zlib.crc32(os.fsencode(path.name.lower()))
    lock_file = path.with_name(f".{path.name[:48]}.{checksum:08x}.lock")
    try:
        with locked(path, lock_file, _QUICK_WRITE_SECONDS if wait else 0):
            if path.exists() and not overwrite:
                raise FileExistsError(
                    f"{path} exists; choose another name, or add --overwrite "
                    "(in Python, overwrite=True)"
                )
            yield
    except BaseException:
        with contextlib.suppress(OSError):  # one that is no longer empty stays
            for folder in new_folders:
                folder.rmdir()
        raise


@contextlib.contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that replaces `path` in one step once it is whole. `durable` survives a power cut."""
    target = path.absolute()  # a plug-in may change the working folder meanwhile
    _clear_leftovers(target.parent)
    writer = f"{_MACHINE}-{os.getpid()}-{secrets.token_hex(4)}"
    partial = target.with_name(f".{path.name[:48]}.{writer}.partial")
    try:
        with naming_errors(path, partial):
            with partial.open("wb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            _retried(lambda: partial.replace(target))
    except BaseException:
        with contextlib.suppress(OSError):
            remove(partial)
        raise


@contextlib.contextmanager
def appending(path: Path) -> Iterator[BinaryIO]:
    """A file that grows in place. It can also be read and cut short."""
    with naming_errors(path), _retried(lambda: path.open("a+b")) as file:
        yield file


def remove(path: Path) -> None:
    if os.path.lexists(path):
        _retried(lambda: path.unlink(missing_ok=True))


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

"""Tables that are computed on first use and then kept in the cache folder.

The small fitted ones for the presets come with the package.
"""

import contextlib
import functools
import hashlib
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from chicago_env.files import cache_folder, read_checked, write_checked
from chicago_env.jit.cache import cache_lock, source_fingerprint

Arrays = dict[str, np.ndarray]
# Called with the share of the work that is done.
Report = Callable[[float], None]

SHIPPED = Path(__file__).with_name("presets.npz")


def table_name(build: Callable[..., Arrays], *key: Any) -> str:
    digest = hashlib.sha256(repr((build.__name__, key)).encode()).hexdigest()
    return f"{build.__module__}-{digest[:24]}"


@functools.cache
def _shipped(path: Path) -> tuple[Any, str]:
    """Arrays by `table name/array name`, and their hash: other tables are built from them."""
    data = path.read_bytes()
    return np.load(io.BytesIO(data)), hashlib.sha256(data).hexdigest()


def cached_arrays(title: str, build: Callable[..., Arrays], *arguments: Any) -> Arrays:
    """`build(*arguments, report)`, done once for these arguments and this version of the code.

    A damaged file is built again, and without a writable cache the arrays are simply not kept.
    """
    (shipped, digest), prefix = _shipped(SHIPPED), table_name(build, *arguments) + "/"
    if arrays := {n.removeprefix(prefix): shipped[n] for n in shipped if n.startswith(prefix)}:
        return arrays
    name = table_name(build, *arguments, source_fingerprint(build.__module__), digest)
    path = cache_folder() / "tables" / name
    if payload := read_checked(path):
        return safetensors.numpy.load(payload)
    with cache_lock(name):
        if payload := read_checked(path):  # another process built them while this one waited
            return safetensors.numpy.load(payload)
        with _progress(title) as report:
            arrays = build(*arguments, report)
        write_checked(path, safetensors.numpy.save(arrays))
        return arrays


@contextlib.contextmanager
def _progress(title: str) -> Iterator[Report]:
    from rich.console import Console
    from rich.progress import Progress

    console, text = Console(stderr=True), f"Building the {title}, once for these rules"
    if not console.is_terminal:
        console.print(text, highlight=False)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(text, total=1)
        yield lambda share: bar.update(task, completed=share)

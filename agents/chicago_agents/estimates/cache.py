"""Tables that are computed on first use and then kept in the cache folder."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from typing import Any

import filelock
import numpy as np
import safetensors.numpy

from chicago_env.files import cache_folder, read_checked, write_checked
from chicago_env.jit.cache import source_fingerprint

Arrays = dict[str, np.ndarray]
# Called with the share of the work that is done.
Report = Callable[[float], None]


def cached_arrays(title: str, build: Callable[..., Arrays], *arguments: Any) -> Arrays:
    """`build(*arguments, report)`, done once for these arguments and this version of the code.

    A damaged file is built again, and without a writable cache the arrays are simply not kept.
    """
    key = repr((source_fingerprint(build.__module__), build.__name__, arguments))
    name = f"{build.__module__}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    path = cache_folder() / "tables" / name
    if payload := read_checked(path):
        return safetensors.numpy.load(payload)
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(filelock.FileLock(f"{path}.lock"))
        if payload := read_checked(path):  # another process built them while this one waited
            return safetensors.numpy.load(payload)
        arrays = build(*arguments, stack.enter_context(_progress(title)))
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

"""Progress on standard error: a bar at a terminal, and a line now and then in a log."""

import contextlib
import datetime
import sys
import time
from collections.abc import Callable, Iterator

from rich import progress
from rich.console import Console

_FIRST_LINE_SECONDS, _LINE_SECONDS = 2.0, 10.0


@contextlib.contextmanager
def show_progress(unit: str, done: int, total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how many are done."""
    console = Console(stderr=True)
    if not shown:
        yield lambda _: None
    elif console.is_terminal and not console.is_dumb_terminal:
        columns = (
            progress.BarColumn(bar_width=30),
            progress.TextColumn(f"{{task.completed:,}} of {total:,} {unit}"),
            progress.TimeRemainingColumn(),
        )
        with progress.Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task(unit, total=total, completed=done)
            yield lambda count: bar.update(task, completed=count)
    else:
        yield _lines(unit, total)


def _lines(unit: str, total: int) -> Callable[[int], None]:
    due = time.monotonic() + _FIRST_LINE_SECONDS
    first: list[tuple[float, int]] = []  # the pace is reckoned from here, after the start-up

    def update(done: int) -> None:
        nonlocal due
        now = time.monotonic()
        if not first:
            first.append((now, done))
            due = max(due, now + 1)
        (then, before), line = first[0], f"{done:,} of {total:,} {unit} ({done / total:.0%})"
        if now >= due and before < done < total:
            due = now + _LINE_SECONDS
            left = round((now - then) * (total - done) / (done - before))
            print(f"{line}, {datetime.timedelta(seconds=left)} left", file=sys.stderr)

    return update

"""A progress bar on a terminal, and a line for each checkpoint wherever standard error goes."""

from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


class TrainingProgress:
    def __init__(self, total: int, done: int, shown: bool) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, quiet=not shown)
        self._bar = Progress(
            TextColumn("training"),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not (shown and self._console.is_terminal),
        )
        self._task, self._total = self._bar.add_task("", total=total, completed=done), total
        if done:
            self._console.print(f"Resuming after {done:,} of {total:,} decisions.")

    def __enter__(self) -> "TrainingProgress":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def advance(self, done: int) -> None:
        self._bar.update(self._task, completed=done)

    def report(self, point: dict[str, Any], rivals: str) -> None:
        latest = f"wins {point['win_rate']:.1%}"
        self._bar.update(self._task, description=latest)
        width = len(f"{self._total:,}")
        count = f"{point['step']:>{width},} of {self._total:,} decisions"
        self._console.print(f"{count}: {latest} against {rivals}", soft_wrap=True)

"""How a job is carried out. None of this decides its results."""

import dataclasses

from chicago_env.checks import whole_number
from chicago_lab.tournaments.pacing import MAX_BLOCK
from chicago_lab.workers import Workers


@dataclasses.dataclass(frozen=True)
class Execution:
    """It is checked as it is made, and so before any folder is."""

    resume: bool = False
    accept_changes: bool = False
    workers: int = 1
    ray: str | None = None
    batch_size: int | None = None
    progress: bool = False
    isolate: bool = False  # whether even one worker plays plug-ins in a process of their own

    def __post_init__(self) -> None:
        if self.accept_changes and not self.resume:
            raise ValueError("--accept-changes is for going on with stopped work: add --resume")
        if self.batch_size is not None:
            whole_number("batch_size", self.batch_size, 1, MAX_BLOCK)
        Workers(self.workers, self.ray)


IN_PROCESS = Execution()

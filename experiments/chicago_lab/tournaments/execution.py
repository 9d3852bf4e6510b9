"""How a job is carried out. None of this decides its results."""

import dataclasses

from chicago_env.checks import whole_number
from chicago_lab.tournaments.pacing import MAX_BLOCK
from chicago_lab.workers import Workers

MAX_CONCURRENCY = 256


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
    concurrency: int = 1  # the games that are played at once, in threads of this process

    def __post_init__(self) -> None:
        if self.accept_changes and not self.resume:
            raise ValueError("--accept-changes is for going on with stopped work: add --resume")
        if self.batch_size is not None:
            whole_number("batch_size", self.batch_size, 1, MAX_BLOCK)
        Workers(self.workers, self.ray)
        whole_number("concurrency", self.concurrency, 1, MAX_CONCURRENCY)
        if self.concurrency > 1 and (self.workers > 1 or self.ray is not None):
            raise ValueError(
                "give --concurrency for agents that wait, or --workers or --ray for those that "
                "compute, and not both"
            )


IN_PROCESS = Execution()

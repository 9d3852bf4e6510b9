"""TensorBoard logs, written without torch, which policy iteration does not import."""

import time
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter


class Board:
    def __init__(self, folder: Path, resumed_at: int | None) -> None:
        self._writer = EventFileWriter(str(folder))
        self.flush = self._writer.flush
        if resumed_at is not None:  # tells readers to drop what was logged after the checkpoint
            self._add_event(resumed_at + 1, session_log=SessionLog(status=SessionLog.START))

    def __enter__(self) -> "Board":
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()

    def add(self, figures: dict[str, float], step: int) -> None:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in figures.items()]
        self._add_event(step, summary=Summary(value=values))

    def _add_event(self, step: int, **content: Any) -> None:
        self._writer.add_event(Event(wall_time=time.time(), step=step, **content))

"""TensorBoard logs, written without torch, which policy iteration does not import."""

import os
import time
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from chicago_env.files import appending

# A record is its length in 8 bytes, a checksum, an event and another checksum.
_HEAD, _TAIL = 12, 4


class Board:
    def __init__(self, folder: Path, resumed_at: int | None) -> None:
        # Not all of TensorBoard's readers obey a note to forget steps, so those are removed.
        for path in folder.glob("events.out.tfevents.*"):
            if kept := _bytes_up_to(path, -1 if resumed_at is None else resumed_at):
                os.truncate(path, kept)
            else:
                path.unlink()
        folder.mkdir(exist_ok=True)
        # TensorBoard reads a folder's logs in the order of their names.
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        self._add_event(0, file_version="brain.Event:2")

    def add(self, figures: dict[str, float], step: int) -> None:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in figures.items()]
        self._add_event(step, summary=Summary(value=values))

    def _add_event(self, step: int, **content: Any) -> None:
        # TensorBoard's own writer runs in a thread, from which a full disk cannot be reported.
        event = Event(wall_time=time.time(), step=step, **content)
        with appending(self._path) as file:
            RecordWriter(file).write(event.SerializeToString())


def _bytes_up_to(path: Path, step: int) -> int:
    """How much of a log comes before the first event that is torn or is of a later step."""
    log, kept = path.read_bytes(), 0
    while True:
        end = kept + _HEAD + int.from_bytes(log[kept : kept + 8], "little")
        try:
            if end + _TAIL > len(log) or Event.FromString(log[kept + _HEAD : end]).step > step:
                return kept
        except DecodeError:
            return kept
        kept = end + _TAIL

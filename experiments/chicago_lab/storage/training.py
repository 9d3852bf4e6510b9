"""The names in a run's folder, and its `training.json`: the learning curve and the habits."""

from pathlib import Path
from typing import Any

from chicago_lab.storage.folders import read_json

TRAINING_VERSION = 1
RUN_FILE = "run.json"
TRAINING_FILE = "training.json"
CHECKPOINTS = "checkpoints"


def read_training(folder: Path) -> dict[str, Any] | None:
    path = folder / TRAINING_FILE
    return read_json(path, TRAINING_VERSION) if path.is_file() else None

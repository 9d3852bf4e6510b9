"""`training.json`: a finished run's learning curve, and the habits of the policy that it kept."""

from pathlib import Path
from typing import Any

from chicago_lab.storage.folders import read_json

TRAINING_VERSION = 1
TRAINING_FILE = "training.json"
CHECKPOINTS = "checkpoints"


def read_training(folder: Path) -> dict[str, Any] | None:
    path = folder / TRAINING_FILE
    return read_json(path, TRAINING_VERSION) if path.is_file() else None

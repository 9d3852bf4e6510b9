"""The names in a run's folder, and its `run.json` and `training.json`."""

from pathlib import Path
from typing import Any

from chicago_lab.storage.folders import read_json
from chicago_lab.storage.lineage import checked_lineage

RUN_VERSION = 3
TRAINING_VERSION = 2
RUN_FILE = "run.json"
TRAINING_FILE = "training.json"
CHECKPOINTS = "checkpoints"


def read_run(folder: Path) -> dict[str, Any]:
    if not (folder / RUN_FILE).is_file():
        raise ValueError(f"{folder} has no {RUN_FILE}; give a folder that 'chicago run' made")
    return checked_lineage(read_json(folder / RUN_FILE, RUN_VERSION), folder / RUN_FILE)


def read_training(folder: Path) -> dict[str, Any] | None:
    path = folder / TRAINING_FILE
    return read_json(path, TRAINING_VERSION) if path.is_file() else None

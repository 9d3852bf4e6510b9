"""Reading a folder's `results.json`, whichever kind of job wrote it."""

from pathlib import Path
from typing import Any

from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json

# The kinds of results that compare variants.
STUDIES = ("sweep", "study")


def read_results(folder: Path) -> dict[str, Any]:
    results = read_json(folder / layout.RESULTS, layout.SWEEP_VERSION)
    if results["version"] > layout.VERSION and results.get("kind") not in STUDIES:
        return read_json(folder / layout.RESULTS, layout.VERSION)  # which refuses it
    return results

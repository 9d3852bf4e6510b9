"""Rows a second and peak memory of `chicago dataset heuristic`, for a short job and a long one.

Usage: python benchmarks/dataset.py
"""

import resource
import tempfile
import time
from pathlib import Path

import chicago_lab

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "games.parquet")
        chicago_lab.dataset(["heuristic"], path, games=10)  # loads the compiled code
        for games in (2000, 20_000):
            started = time.perf_counter()
            rows = chicago_lab.dataset(["heuristic"], path, games=games, overwrite=True)["rows"]
            speed = rows / (time.perf_counter() - started)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000  # KB on Linux
            size = path.stat().st_size / rows
            print(f"{rows:,} rows: {speed:,.0f} a second, {size:.0f} bytes each, {peak:.0f} MB")

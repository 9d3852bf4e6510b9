"""The shipped `strong` configs over three seeds: their time, memory and strength on fresh deals.

Usage: python benchmarks/strong.py [CONFIG]...
With `workers` as a name, it times `strong` on one worker and on two.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import chicago_lab
from chicago_agents.models.model import load_model
from chicago_lab.statistics.intervals import mean_interval

SEEDS, DEALS, FIRST = (101, 102, 103), 2027, "champion(version=1)"
# By config: its rivals, and the games against each.
RIVALS = {
    "strong": {"basic": 40_000, FIRST: 4000},
    "strong-discard": {"odds": 60_000},
    "strong-call": {"heuristic": 200_000},
    "strong-selfplay": {FIRST: 20_000, "basic": 10_000},
    "strong-house": {"champion": 4000},
}


def run(config: str, folder: Path, workers: int, *settings: str) -> tuple[float, float]:
    """The command's seconds, and the most megabytes that it and its workers held together."""
    command = [sys.executable, "-m", "chicago_lab", "run", config, "--out", str(folder)]
    command += [f"--workers={workers}", *(f"--set={setting}" for setting in settings)]
    started, most = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                held = sum(p.memory_info().rss for p in [process, *process.children(True)])
                most = max(most, held)
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.5)
    if not (folder / "results.json").exists():
        sys.exit(f"this failed: {' '.join(command)}")
    return time.perf_counter() - started, most / 1e6


def measure(config: str, scratch: Path) -> None:
    rates: dict[str, list[float]] = {rival: [] for rival in RIVALS[config]}
    run(
        config,
        scratch / "warm",
        1,
        "train.steps=1",
        "train.selection.games=2",
        "tournament.games=2",
    )
    for seed in SEEDS:
        seconds, megabytes = run(config, folder := scratch / str(seed), 2, f"seed={seed}")
        for rival, games in RIVALS[config].items():
            table = {"games": games, "seed": DEALS + seed, "rules": load_model(folder).rules}
            rows = chicago_lab.tournament([folder, rival], workers=2, **table)["standings"]
            rates[rival].append(next(row["win_rate"] for row in rows if row["entrant"] == 0))
        won = (f"{by_seed[-1]:.2%} against {rival}" for rival, by_seed in rates.items())
        print(f"{config}, seed {seed}: {seconds:.1f} s, {megabytes:,.0f} MB,", *won, flush=True)
    for rival, by_seed in rates.items():
        print("  against {}: {:.1%} ({:.1%} to {:.1%})".format(rival, *mean_interval(by_seed)))


def compare_workers(scratch: Path) -> None:
    speeds: dict[int, list[int]] = {1: [], 2: []}
    for turn, workers in enumerate([1, 2] * 2):
        run(
            "strong",
            folder := scratch / str(turn),
            workers,
            "train.steps=1e6",
            "tournament.games=2",
        )
        times = json.loads((folder / "training-times.json").read_bytes())
        speeds[workers].append(times["decisions_a_second"])
    print(f"decisions a second by workers: {speeds}; {sum(speeds[2]) / sum(speeds[1]):.2f} times")


if __name__ == "__main__":
    for name in sys.argv[1:] or [*RIVALS, "workers"]:
        with tempfile.TemporaryDirectory() as scratch:
            compare_workers(Path(scratch)) if name == "workers" else measure(name, Path(scratch))

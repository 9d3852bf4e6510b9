"""How fast whole `chicago tournament` commands are, and the most memory that a process takes.

    python benchmarks/tournaments.py [million] [ten-million] [network] [plug-in]

Times include start-up, statistics and the output folder, with the code already compiled.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time

import psutil

from chicago_env.cards.layout import OBSERVATION_SIZE
from chicago_env.cards.state import ACTIONS

CASES = {
    "million": ["heuristic", "basic", "--games", "1000000"],
    # For memory alone, so the games are short.
    "ten-million": ["heuristic", "basic", "--games", "10000000", "--rule", "target=2"],
    "network": [f"{__file__}:Network", "basic", "--games", "100000"],
    "plug-in": [f"{__file__}:FirstMove", "basic", "--games", "2000"],
}


class Network:
    """An untrained torch MLP with two hidden layers of 128 units."""

    def __init__(self) -> None:
        import torch
        from torch import nn

        torch.manual_seed(0)
        self.torch = torch
        self.net = nn.Sequential(
            nn.Linear(OBSERVATION_SIZE, 128),
            nn.ReLU(),
            nn.Linear(128, 128),
            nn.ReLU(),
            nn.Linear(128, ACTIONS),
        )

    def act_batch(self, step):
        with self.torch.no_grad():
            scores = self.net(self.torch.from_numpy(step.observation))
        return scores.masked_fill(self.torch.from_numpy(step.action_mask == 0), -1e9).argmax(1)


class FirstMove:
    def act(self, view):
        return next(iter(view.moves))


def measure(arguments: list[str], workers: int) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "chicago_lab", "tournament", *arguments]
        command += ["--workers", str(workers), "--out", folder]
        started, most = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                most = max(most, *(member.memory_info().rss for member in family))
            time.sleep(0.1)
        if process.returncode:
            raise SystemExit(f"this failed: {' '.join(command)}")
        return time.perf_counter() - started, most / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    for name in options.cases or CASES:
        seconds, megabytes = measure(CASES[name], options.workers)
        print(f"{name:<12} {seconds:6.1f} s {megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()

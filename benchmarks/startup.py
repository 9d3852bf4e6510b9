"""How long a whole process takes by the clock: with an empty cache, and then again.

    python benchmarks/startup.py [CASE ...] [--beside CHECKOUT]

With no case named, it runs them all. `--beside` times another checkout of this project in turn
with this one. Run it on an idle machine, since a first use takes a second core if there is one.
"""

import argparse
import os
import platform
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from serve import Player

ROOT = Path(__file__).resolve().parents[1]
WARM_RUNS = 3
SAVED_GAME = ROOT / "tests/samples/records/saved-champion-game-v1.json"


def script(text: str) -> list[str]:
    return ["-c", f"import chicago_env; {text}"]


def chicago(words: str, *more: object) -> list[str]:
    return ["-m", "chicago_lab", *shlex.split(words), *map(str, more)]


CASES = {
    "cards_env": script("env = chicago_env.cards_env(); env.reset(); env.last(); env.step(0)"),
    "batch": script("env = chicago_env.BatchEnv(); env.reset(); env.step(env.sample_actions())"),
    "advise": chicago("advise As Kd 7c 7h 2s"),
    "facts": chicago("advise As Kd 7c 7h 2s --draw 2 --drawn 1=3 --announced 1=pair"),
    "record": chicago("advise --record", SAVED_GAME),
    "tournament": chicago("tournament champion basic --games 100"),
    "hint": chicago("serve --no-open --port 0"),
    "run": chicago(
        "run strong --set train.steps=20000 --set train.selection.games=20",
        *("--set", "tournament.games=20"),
    ),
}


def seconds_of(case: str, checkout: Path, cache: str) -> float:
    """To the end of the process, or for `hint` to the first hint of a player who asks at once."""
    folders = os.pathsep.join(str(checkout / name) for name in ("", "agents", "experiments"))
    environment = os.environ | {"PYTHONPATH": folders, "CHICAGO_CACHE": cache}
    command = [sys.executable, *CASES[case]]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = {"cwd": folder, "env": environment, "text": True}
        started = time.perf_counter()
        if case != "hint":
            subprocess.run(command, check=True, capture_output=True, **options)
            return time.perf_counter() - started
        quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, **quiet, **options) as server:
            try:
                address = urlsplit(server.stdout.readline().split()[-1]).netloc
                Player(address, "champion", 0).hint()
                return time.perf_counter() - started
            finally:
                server.terminate()


def measure(case: str, checkout: Path) -> float | None:
    """Print the first time and the median of the later ones, and return the first."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        try:
            first, *later = (seconds_of(case, checkout, cache) for _ in range(1 + WARM_RUNS))
        except subprocess.CalledProcessError as error:
            print(f"{case:<11} failed in {checkout}: {error.stderr.strip().splitlines()[-1:]}")
            return None
    print(f"{case:<11} {first:5.1f} s first, {statistics.median(later):5.2f} s later  {checkout}")
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; by default, all")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="another one to time")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"unknown case {unknown.pop()!r}; choose from {', '.join(CASES)}")
    if arguments.beside and not (arguments.beside / "chicago_env").is_dir():
        parser.error(f"{arguments.beside} is no checkout of this project")
    print(f"{platform.platform()}, {psutil.cpu_count()} cores, Python {platform.python_version()}")
    for case in arguments.cases or CASES:
        here = measure(case, ROOT)
        there = arguments.beside and measure(case, arguments.beside.resolve())
        if here and there:
            print(f"{case:<11} the first time is {there / here:.2f} times as quick here")


if __name__ == "__main__":
    main()

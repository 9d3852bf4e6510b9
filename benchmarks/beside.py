"""This checkout's speed as a share of another's, such as the last release's, in one run.

    git worktree add ../released COMMIT && python benchmarks/beside.py ../released [JOB...]

The two take turns, and each one's quickest time counts. Each first runs a short job, untimed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TIMED = """
import time, timeit
import chicago_env, chicago_lab

def batch_env(scale):
    games = chicago_env.BatchEnv(1024, seed=0)
    games.reset()
    for _ in range(20 * scale):
        games.step(games.sample_actions())

def cards_env(scale):
    env = chicago_env.cards_env()
    env.reset(seed=0)
    for _ in range(2000 * scale):
        observation, _, terminated, truncated, _ = env.last()
        env.reset() if terminated or truncated else env.step(observation["action_mask"].argmax())

def tournament(agent, games):
    return lambda scale: chicago_lab.tournament([agent, "basic"], games=games * scale, workers=1)

def strong(scale):
    short = {"train.steps": 2048, "tournament.games": 2} if scale == 1 else {}
    chicago_lab.run("strong", f"run-{time.time()}", overrides=short, workers=2)

from chicago_agents.base.names import VERSIONS
FIRST_SEARCH = f"search(samples=40{', version=1' * ('search' in VERSIONS)})"

job = JOB
job(1)
print(min(timeit.repeat(lambda: job(20), number=1, repeat=1 if job is strong else 12)))
"""
JOBS = {
    "BatchEnv": "batch_env",
    "cards_env": "cards_env",
    "basic": "tournament('basic', 1000)",
    "heuristic": "tournament('heuristic', 600)",
    "ppo": "tournament('ppo', 60)",
    "champion": "tournament('champion', 30)",
    "champion-1": "tournament('champion(version=1)', 40)",
    "search-1": "tournament(FIRST_SEARCH, 2)",
    "strong": "strong",
}


def seconds(checkout, job):
    roots = [checkout.resolve() / folder for folder in ("", "agents", "experiments")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, roots))}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", TIMED.replace("JOB", JOBS[job])]
        return float(subprocess.check_output(command, env=environment, cwd=folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("jobs", nargs="*", default=list(JOBS))
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    checkouts = Path(__file__).parents[1], arguments.other
    for job in arguments.jobs:
        turns = [[seconds(one, job) for one in checkouts] for _ in range(arguments.turns)]
        own, other = map(min, zip(*turns, strict=True))
        print(
            f"{job}: {own:.3f} s against {other:.3f} s, {other / own:.0%} of its speed", flush=True
        )


if __name__ == "__main__":
    main()

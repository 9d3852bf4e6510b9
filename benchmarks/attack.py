"""What share of the exact exploitability the searching best response finds on the small games.

python benchmarks/attack.py [--workers N]
"""

import argparse
import tempfile
from pathlib import Path

import chicago_lab

# By rules: the games to play, and the samples for a move where fewer than the default are plenty.
BUDGETS = {"tiny": (1500, 512), "mini": (600, None)}
TRAINING = {"train.steps": 1e5, "train.selection.exploitability": False, "tournament.games": 100}


def shares(scratch, workers, seed):
    chicago_lab.solve("tiny", scratch / "solution")
    print("| rules | agent | exact | the search's estimate | share | counted |")
    for rules, (games, samples) in BUDGETS.items():
        trained = scratch / f"trained-{rules}"
        chicago_lab.run("tiny", trained, overrides=TRAINING | {"rules": rules})
        for agent in ["random", "heuristic", trained, *[scratch / "solution"] * (rules == "tiny")]:
            name, job = Path(agent).name, {"rules": rules, "seed": seed}
            exact = chicago_lab.exploit(agent, exact=True, **job)["exploitability"]
            job |= {"method": "search", "games": games, "samples": samples, "workers": workers}
            row = chicago_lab.exploit(agent, scratch / f"{rules} {name}", **job)["best_response"]
            mean, (low, high) = row["adjusted"]["points"], row["adjusted"]["ci95"]
            share = f"{mean / exact:.0%} ± {50 * (high - low) / exact:.0f}" if exact > 0.01 else ""
            counted = f"{row['points']:.2f} ± {row['points_ci95'][1] - row['points']:.2f}"
            estimate = f"{mean:.3f} ± {high - mean:.3f}"
            print(
                f"| {rules} | {name} | {exact:.3f} | {estimate} | {share} | {counted} |", flush=True
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--seed", type=int, default=21)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shares(Path(folder), given.workers, given.seed)

"""How close self-play by policy iteration comes to the small games' equilibria, and how soon.

Usage: python benchmarks/equilibrium.py [tiny] [mini]
"""

import sys
import tempfile
from pathlib import Path

from strong import SEEDS, run

import chicago_lab

# The changes to the config `tiny-selfplay`. On `mini` a curve would take longer than the training.
SETTINGS = {
    "tiny": [],
    "mini": [
        "rules=mini",
        "train.steps=1e7",
        "train.network={hidden: [128, 64], card_width: 32, history: true}",
        "train.policy_iteration.batch=2048",
        "train.policy_iteration.learning_rate=[6e-3, 0]",
        "train.policy_iteration.temperature=[0.6, 0.15, 0.08]",
        "train.selection.exploitability=false",
    ],
}


def measure(rules: str, scratch: Path) -> None:
    run("tiny-selfplay", scratch / "warm", 1, *SETTINGS[rules], "train.steps=1")
    for seed in SEEDS:
        folder = scratch / str(seed)
        seconds, megabytes = run("tiny-selfplay", folder, 2, *SETTINGS[rules], f"seed={seed}")
        mixing, best = (
            chicago_lab.exploit(agent, exact=True)["exploitability"]
            for agent in (str(folder), f"{folder}(temperature=0)")
        )
        print(
            f"{rules}, seed {seed}: {seconds:.0f} s, {megabytes:,.0f} MB; exploitability "
            f"{mixing:.3f}, and {best:.3f} with its best moves alone",
            flush=True,
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or SETTINGS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, Path(scratch))

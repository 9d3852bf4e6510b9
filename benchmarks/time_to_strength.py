"""Strength against learning time: the lab's two learners and stock MaskablePPO, on a core each.

Usage: python benchmarks/time_to_strength.py [PLOT.png]

The lab's learners lower their rate to nothing, so each of their points is a run of its own. Stock
MaskablePPO has the settings of examples/maskable_ppo.py, and is tested along one run.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import chicago_agents
import chicago_lab
from chicago_lab.reports.plots import new_plot
from chicago_lab.workers import Workers

SEEDS, GAMES, GOAL = (101, 102, 103), 4000, 0.65
STOCK = "stock MaskablePPO"
# By learner: its config, and the decisions after which it is tested.
LEARNERS = {
    STOCK: (None, [250_000, 500_000, 1_000_000, 2_000_000, 3_000_000, 4_000_000, 6_000_000]),
    "the lab's PPO": ("quickstart", [250_000, 750_000, 2_000_000]),
    "policy iteration": ("strong", [50_000, 100_000, 200_000, 800_000]),
}


def strength(model: Path, seed: int) -> float:
    rows = chicago_lab.tournament([model, "basic"], games=GAMES, seed=2027 + seed)["standings"]
    return next(row["win_rate"] for row in rows if row["entrant"] == 0)


def lab(config: str, steps: int, seed: int, scratch: Path) -> tuple[float, float]:
    changes = {"seed": seed, "train.steps": steps, "train.checkpoints": 1}
    changes |= {"train.selection.games": 2, "tournament.games": 2}
    chicago_lab.run(config, folder := scratch / str(steps), overrides=changes)
    times = json.loads((folder / "training-times.json").read_bytes())
    return times["learning_seconds"], strength(folder, seed)


def stock(budgets: list[int], seed: int, scratch: Path) -> list[tuple[float, float]]:
    import torch
    from sb3_contrib import MaskablePPO

    torch.set_num_threads(1)
    env = chicago_agents.SB3VecEnv(256, opponent="basic", reward="chance", episode="round")
    settings = {"n_steps": 16, "batch_size": 512, "n_epochs": 2, "learning_rate": 2e-3}
    model = MaskablePPO(
        "MlpPolicy", env, gamma=1, gae_lambda=0.7, ent_coef=0.01, seed=seed, **settings
    )
    points, seconds = [], 0.0
    for steps in budgets:
        started = time.perf_counter()
        model.learn(steps - model.num_timesteps, reset_num_timesteps=False)
        seconds += time.perf_counter() - started
        points.append((seconds, strength(chicago_agents.export(model, scratch / str(steps)), seed)))
    return points


def curve(_: None, task: tuple[str, int]) -> list[tuple[float, float]]:
    (config, budgets), seed = LEARNERS[task[0]], task[1]
    with tempfile.TemporaryDirectory() as scratch:
        if config is None:
            return stock(budgets, seed, Path(scratch))
        lab(config, 1, seed, Path(scratch))  # loads the compiled code
        return [lab(config, steps, seed, Path(scratch)) for steps in budgets]


def time_to_goal(seconds: np.ndarray, rates: np.ndarray) -> str:
    """Between the two points around the goal, by the logarithm of the time."""
    if not (rates >= GOAL).any():
        return f"over {seconds[-1]:.0f} s"
    around = slice(max((first := int((rates >= GOAL).argmax())) - 1, 0), first + 1)
    return f"{np.exp(np.interp(GOAL, rates[around], np.log(seconds[around]))):.1f} s"


def main(plot: str | None = None) -> None:
    with Workers(2) as pool:
        curves = iter(list(pool.map(curve, [(name, seed) for name in LEARNERS for seed in SEEDS])))
    figure, axes = new_plot(height=3.4, width=6)
    for name, (_, budgets) in LEARNERS.items():
        seconds, rates = np.array([next(curves) for _ in SEEDS]).transpose(2, 0, 1)
        print(f"{name}: {time_to_goal(seconds.mean(0), rates.mean(0))} to {GOAL:.0%}")
        for steps, took, won in zip(budgets, seconds.mean(0), rates.T, strict=True):
            print(f"{steps:>12,} decisions {took:6.1f} s", *(f"{rate:.1%}" for rate in won))
        (line,) = axes.plot(seconds.mean(0), 100 * rates.mean(0), marker="o", label=name)
        band = 100 * rates.min(0), 100 * rates.max(0)
        axes.fill_between(seconds.mean(0), *band, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set(xscale="log", xlabel="seconds of learning on one core", ylabel="% won against basic")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(True)
    axes.legend(frameon=False, loc="lower left")
    if plot:
        figure.savefig(plot, dpi=130)


if __name__ == "__main__":
    main(*sys.argv[1:])

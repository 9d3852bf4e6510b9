"""Trains a model like `champion` by policy iteration, on one core. `chicago run` can do more.

python -m chicago_agents.champion.training OUT.safetensors --steps 2400
"""

import argparse
from pathlib import Path
from types import SimpleNamespace

from chicago_agents.algorithms.policy_iteration.algorithm import PolicyIteration
from chicago_agents.algorithms.protocol import SELF, Task, checkpoint_intervals
from chicago_agents.base.agent import DECISIONS
from chicago_agents.models.model import load_model
from chicago_agents.networks.shapes import ValueShape
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import Rules
from chicago_env.files import claim_file

BATCH, UPDATES_A_STEP, STEPS_A_SAVE = 2560, 8, 50


def train(out: Path, steps: int, rate: float, seed: int, start: Path | None = None) -> None:
    """The rate holds for the first sixth of the steps and then falls to nothing."""
    model, basic = load_model(start) if start else None, resolve("basic")
    shape = model.shape if model else ValueShape((128, 96), 32)
    if not isinstance(shape, ValueShape):
        raise ValueError(f"{start} was not made by policy iteration")
    pool = [(basic, 3), (resolve("heuristic(version=1)"), 1), (SELF, 1)]
    decisions = steps * UPDATES_A_STEP * BATCH
    task = Task(Rules(), (2, 3, 4), DECISIONS, decisions, basic, "chance", "round", pool, list)  # type: ignore[arg-type]
    rates = [rate * min(1, sixths / 5) for sixths in range(6, -1, -1)]
    settings = SimpleNamespace(
        batch=BATCH,
        shards=3,
        learning_rate=rates,
        weight_decay=0.02,
        exploration=[0.3],
        temperature=[0],
        detours=0.1,
        mixes=False,
    )
    learner = PolicyIteration(task, seed, shape, model, settings)
    for interval in checkpoint_intervals(learner, -(-steps // STEPS_A_SAVE)):
        *_, (_, losses) = learner.learn(interval, seed << 32 | interval.updates.start)
        learner.model().save(out)
        figures = (f"{name} {value:.2f}" for name, value in losses.items())
        print(f"step {interval.updates.stop // UPDATES_A_STEP}:", *figures, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=2400)
    parser.add_argument("--rate", type=float, default=1.5e-3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; name a new file")
    try:
        with claim_file(arguments.out, overwrite=False):
            train(**vars(arguments))
    except ValueError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()

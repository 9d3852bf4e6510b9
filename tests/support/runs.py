"""Tiny training runs."""

import copy
import itertools

# Four updates with a checkpoint after each, in games of about two rounds.
TINY = {
    "seed": 3,
    "rules": {"target": 12, "chicago_minimum": None},
    "train": {
        "steps": 1024,
        "network": {"hidden": [16], "card_width": 8},
        "ppo": {"games": 32, "rollout": 8, "minibatch": 128},
        "checkpoints": 4,
        "selection": {"games": 16},
    },
    "tournament": {"agents": ["basic"], "games": 40},
}

# A plug-in with a memory, a neighbour that it imports, and a file that it reads.
BOT = """
from pathlib import Path

from bot_helper import pick

class Bot:
    def __init__(self, seed, table):
        self.moves = seed + int(Path(table).read_text())

    def act(self, view):
        self.moves += 1
        return pick([move for move in view.moves if move != "chicago"], self.moves)
"""


def tiny(**train):
    config = copy.deepcopy(TINY)
    config["train"] |= train
    return config


def tiny_iteration(**train):
    """Sixteen updates of policy iteration."""
    config = tiny(algorithm="policy_iteration", policy_iteration={"batch": 64}, ppo=None)
    return config | {"train": config["train"] | train}


def outputs(folder):
    names = "model.safetensors", "results.json", "training.json", "config.yaml"
    return [(folder / name).read_bytes() for name in names]


def wins(results):
    return next(row["win_rate"] for row in results["standings"] if row["agent"] == "trained")


def stop_after(monkeypatch, algorithm, updates):
    """Have the next run take a Ctrl-C in mid-training."""
    learn, count = algorithm.learn, itertools.count(1)

    def interrupting(*arguments):
        for progress in learn(*arguments):
            if next(count) == updates:
                raise KeyboardInterrupt
            yield progress

    monkeypatch.setattr(algorithm, "learn", interrupting)


def write_bot(folder):
    """Write the plug-in's files, and give its name as seen from the folder."""
    (folder / "bots").mkdir(parents=True)
    (folder / "bots" / "bot.py").write_text(BOT)
    (folder / "bots" / "bot_helper.py").write_text("pick = lambda xs, n: xs[n % len(xs)]\n")
    (folder / "table.txt").write_text("7")
    return "bots/bot.py:Bot(table=table.txt)"

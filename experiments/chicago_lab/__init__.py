"""Configs, training runs, tournaments, statistics and reports for Chicago.

Each function does what a [command](commands.md) does. An agent can be given in any form that
`chicago_agents.make` takes, and a plug-in is an agent whose code is yours. Wherever these arguments
appear, they mean the same:

- `resume`: go on with the stopped work in the folder `out`.
- `accept_changes`: resume although an agent or a part of the lab now behaves differently.
- `workers`: how many processes to work in. This never changes a result.
- `ray`: the address of a Ray cluster to work on, with all its cores unless `workers` is above 1.
  This never changes a result either.
- `progress`: show the progress on standard error.

On a Mac, import this package before NumPy or torch, or results can depend on their threads.
"""

import importlib
import os
from typing import Any

# How a matrix product rounds depends on its threads. threadpoolctl cannot limit those of Apple's
# Accelerate, which reads only this, as it starts. Every command and worker passes here first.
os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")

# Each function is imported when first used, so that the command starts at once.
_HOMES: dict[str, str] = {
    "advise": "analysis.advice",
    "dataset": "datasets.writing",
    "odds": "analysis.dice_odds",
    "PluginError": "tournaments.run",
    "TournamentStopped": "tournaments.run",
    "report": "reports.build",
    "tournament": "runs.tournament",
    "exploit": "runs.exploit",
    "reproduce": "runs.reproduce",
    "run": "runs.run",
    "solve": "runs.solve",
    "tune": "runs.tune",
    "play_game": "terminal.session",
    "write_replay": "web.replay.page",
}

__all__: list[str] = [
    "PluginError",
    "TournamentStopped",
    "advise",
    "dataset",
    "exploit",
    "odds",
    "play_game",
    "report",
    "reproduce",
    "run",
    "solve",
    "tournament",
    "tune",
    "write_replay",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Configs, training runs, tournaments, statistics and reports for Chicago."""

import importlib
from typing import Any

# Each function is imported when first used, so that the command starts at once.
_HOMES: dict[str, str] = {
    "advise": "advice",
    "odds": "dice_table",
    "PluginError": "tournaments.run",
    "TournamentStopped": "tournaments.run",
    "report": "reports.build",
    "tournament": "tournaments.run",
    "exploit": "training.exploit",
    "reproduce": "training.reproduce",
    "run": "training.run",
    "tune": "training.tune",
    "play_game": "play.session",
    "write_replay": "replay.page",
}

__all__: list[str] = [
    "PluginError",
    "TournamentStopped",
    "advise",
    "exploit",
    "odds",
    "play_game",
    "report",
    "reproduce",
    "run",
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

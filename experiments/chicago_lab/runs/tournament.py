"""`chicago tournament`: agents in, a folder with results and a report out."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from chicago_env.jit.helper import meanwhile
from chicago_lab.storage import layout
from chicago_lab.storage.folders import claim_folder
from chicago_lab.storage.training import RUN_FILE
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.run import (
    Played,
    check_concurrency,
    explaining_stops,
    play_tournament,
    rehearse,
)
from chicago_lab.tournaments.settings import checked_settings


def play_into(plan: Plan, out: str | os.PathLike, how: Execution, report: bool = True) -> Played:
    """Claim a folder, play in it and write its report."""
    check_concurrency(plan, how)
    out = Path(out).expanduser().absolute()  # a plug-in may change the working folder
    claim = claim_folder(out, layout.SETTINGS, how.resume, resumable=not (out / RUN_FILE).exists())
    with explaining_stops(out), claim as folder:
        played = play_tournament(plan, folder, how)
        if report:
            from chicago_lab.reports.build import report as write_report

            write_report(folder)
    return played


def tournament(
    agents: Sequence[Any],
    *,
    out: str | os.PathLike | None = None,
    resume: bool = False,
    accept_changes: bool = False,
    workers: int = 1,
    ray: str | None = None,
    batch_size: int | None = None,
    progress: bool = False,
    concurrency: int = 1,
    **settings: Any,
) -> dict[str, Any]:
    """Play agents against each other, and return what `results.json` holds.

    Each agent is a name, a class or an object. The settings are `game`, `players`, `rules`,
    `games`, `seed`, `format`, `duplicate`, `sequential`, `time_limit`, `forfeit`, `retries`,
    `fallback`, `skip_forced`, `adjust_luck`, `records` and `anchor`.
    Without `out` nothing is written. A plug-in's fault raises `TournamentStopped`.
    """
    how = Execution(resume, accept_changes, workers, ray, batch_size, progress, False, concurrency)
    with meanwhile(rehearse, str(settings.get("game", "cards"))):
        plan = Plan(checked_settings(agents=agents, **settings))
        if out is not None:
            return play_into(plan, out, how).results
        if resume or plan.settings.records:
            raise ValueError(f"{'resume' if resume else 'records'} needs a folder: give `out` too")
        check_concurrency(plan, how)
        return play_tournament(plan, None, how).results

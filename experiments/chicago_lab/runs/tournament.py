"""`chicago tournament`: agents in, a folder with results and a report out."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Never

from chicago_env.cards.rules import RulesLike
from chicago_env.dice.rules import DiceRules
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
from chicago_lab.tournaments.settings import TournamentSettings, checked_settings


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
    game: str = "cards",
    players: int = 2,
    rules: RulesLike | DiceRules = None,
    games: int | None = None,
    seed: int = 0,
    format: str = "auto",
    duplicate: bool = True,
    sequential: bool | Mapping[str, float] | None = None,
    anchor: str | None = None,
    time_limit: float | None = None,
    forfeit: bool = False,
    retries: int = 0,
    fallback: Any = None,
    skip_forced: bool = False,
    adjust_luck: bool = False,
    records: int = 0,
    out: str | os.PathLike | None = None,
    resume: bool = False,
    accept_changes: bool = False,
    workers: int = 1,
    ray: str | None = None,
    batch_size: int | None = None,
    progress: bool = False,
    concurrency: int = 1,
    **unknown: Never,
) -> dict[str, Any]:
    """Play agents against each other, and return the results.

    - `agents`: 2 to 32 of them. A mapping may give one a `label`. One that enters twice appears as
      `basic` and `basic #2`.
    - `game`: `"cards"` or `"dice"`.
    - `players`: the seats at a table: 2 to 4, or up to 16 at dice.
    - `rules`: a preset's name, a mapping of house rules, a `Rules` or a `DiceRules`.
    - `games`: the games of each line-up, rounded up so that every seat order is played equally
      often. The default is 2,000. In a sequential test it is the most to play, by default a
      million.
    - `seed`: fixes the deals and the agents' random choices.
    - `format`: which line-ups are played; see below.
    - `duplicate`: whether each deal is replayed in every seat order.
    - `sequential`: true to play two agents only until one is shown to be better, or both to be
      within `margin` of each other in win rate. A mapping also sets `alpha` (0.05), the most often
      that it names a winner between equal agents; `beta` (0.05), the most often that it calls
      agents equal that differ by the margin; and `margin` (0.02, which is 51% against 49%). A test
      that ended undecided can be resumed with more `games`.
    - `anchor`: the entrant whose rating is zero; by default, the field's weighted mean is.
    - `time_limit`: the seconds that each call of a plug-in may take.
    - `forfeit`: if true, a plug-in's fault loses it the game, and play goes on. Otherwise a fault
      raises `TournamentStopped`, and the command exits with 2.
    - `retries`: how often a plug-in is asked again after a fault.
    - `fallback`: the agent that then moves for it.
    - `skip_forced`: do not ask a plug-in when it has only one legal move.
    - `adjust_luck`: also estimate the results with the luck of the cards taken out. It cannot be
      combined with `sequential`.
    - `records`: how many of the first games to save in `out` as records.
    - `out`: a new or empty folder for the results and the report. Without it, nothing is written.
    - `batch_size`: how many games a worker takes at once; by default, it goes by their speed.
    - `concurrency`: how many games wait for slow agents at once, in threads.

    `out`, `batch_size` and `concurrency` never change a result.

    ```python
    import chicago_lab

    results = chicago_lab.tournament(["heuristic", "basic"], games=100, seed=1)
    best = results["standings"][0]
    print(best["agent"], best["win_rate"], best["ci95"])
    ```

    ### Tournament formats

    - `"round_robin"` plays every choice of entrants that fills a table. With fewer entrants than
      seats, the spare seats go round: A, B and C at four seats make AABC, ABBC and ABCC.
    - `"challenger"` puts the first entrant in one seat, among copies of each other entrant in turn.
    - `"auto"` is `"challenger"` for two entrants, and `"round_robin"` for more.

    Each line-up goes through all its distinct seat orders, since it matters who sits on your left:
    24 for four different agents, and 4 for one among three copies. Dice tables of more than four
    only rotate. One deal may need at most 100,000 games over all line-ups.

    Rates are per seat played, so everyone's fair share is 1 in `players`. A challenger's rivals
    never meet, so read its result against each in `lineups`; the order of `standings` then says
    nothing about who is best.

    ### Tournament results

    The returned dictionary is also the folder's `results.json`. Each `ci95` is a 95% interval.

    - `standings`: a row for each entrant, best first, with `agent`, `games` (seats played), `wins`,
      `win_rate`, `ci95`, `truncated`, `forfeits`, `variance_removed` (by the duplicate deals) and
      `entrant` (its place among the agents given). With their settings, it also has `retries`,
      `fallbacks` and `adjusted`. Under the rule `rounds`, `points` and `points_ci95` give the mean
      return, and `tied` counts level games. `adjusted` holds `win_rate` (or `points`), `ci95` and
      the `loss` by kind of decision.
    - `head_to_head`: the `agents`, and a `matrix` with the `share` and `ci95` of the row's agent
      against the column's, or `None` where no game was decided.
    - `ratings`: each `agent`'s `elo` and its `ci95`.
    - `lineups`: each line-up's `agents`, `games`, `truncated` and own `standings`. If there were
      forfeits, those rows also have `wins_by_forfeit`.
    - `why`: each entrant's `mean_score`, `mean_points` by source, `calls`, `calls_made`,
      `calls_lost`, `mean_cards_drawn` and `moves`.
    - `sequential`: the test's settings, its `verdict` (`first`, `second`, `equal` or `undecided`),
      the `better` agent, and the first entrant's `lead` with its `ci95`.
    - `games`, `deals`, `truncated`, `forfeited`, `mean_rounds`: figures for the whole tournament.
    - `version`, `game`, `players`, `rules`, `seed`, `format`, `duplicate`, `anchor`: the file
      format's version, and the settings.

    The folder's `games.csv` has each game's `game` and `deal` numbers, its agents and scores by
    seat, and its `rounds`, `winner_seat`, `winner` and `outcome`.
    """
    settings = {k: v for k, v in locals().items() if k in TournamentSettings.model_fields}
    how = Execution(resume, accept_changes, workers, ray, batch_size, progress, False, concurrency)
    with meanwhile(rehearse, str(game)):
        plan = Plan(checked_settings(**settings, **unknown))
        if out is not None:
            return play_into(plan, out, how).results
        if resume or plan.settings.records:
            raise ValueError(f"{'resume' if resume else 'records'} needs a folder: give `out` too")
        check_concurrency(plan, how)
        return play_tournament(plan, None, how).results

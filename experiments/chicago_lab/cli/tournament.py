"""`chicago tournament`.

```console
chicago tournament heuristic basic random --games 1000 --out ladder
chicago tournament "heuristic(boldness=2)" heuristic --sequential
```

`chicago_lab.tournament` explains the settings, the formats and the keys of the results.
"""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from chicago_lab.cli.counts import count
from chicago_lab.cli.output import print_json, stdout_to_stderr
from chicago_lab.cli.rule_options import HouseRules, Preset, chosen_rules
from chicago_lab.cli.run_options import AcceptChanges
from chicago_lab.storage import layout


def _option(help: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False, **more)


def _switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def command(
    context: typer.Context,
    agents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="AGENT",
            help="Two or more: built-ins (see `chicago agents`), run folders, model files, "
            "file.py:Class or package.module:Class. Settings go in brackets: "
            "'heuristic(boldness=2)'.",
        ),
    ] = None,
    game: Annotated[str, _option("Which game.  [default: cards]", "cards|dice")] = "cards",
    players: Annotated[int, _option("Seats at a table.  [default: 2]", "N")] = 2,
    games: Annotated[
        int | None,
        _option(
            "Games of each line-up, rounded up to whole rotations.  [default: 2000]",
            "N",
            parser=count,
        ),
    ] = None,
    seed: Annotated[int, _option("Fixes the deals and the agents' luck.  [default: 0]", "S")] = 0,
    format: Annotated[
        str,
        _option(
            "round-robin, or challenger: the first agent among copies of each other one.  "
            "[default: challenger for two agents, else round-robin]",
            "FORMAT",
        ),
    ] = "auto",
    rules: Preset = None,
    rule: HouseRules = None,
    duplicate: Annotated[bool, typer.Option(help="Replay each deal in every seat order.")] = True,
    sequential: Annotated[
        bool,
        _switch(
            "--sequential",
            "Stop once it is settled which of two agents is better. --games is then the most "
            "to play, a million unless given.",
        ),
    ] = False,
    alpha: Annotated[
        float | None, _option("Its chance to name a winner of equals.  [default: 0.05]", "P")
    ] = None,
    beta: Annotated[
        float | None, _option("Its chance to miss a lead of --margin.  [default: 0.05]", "P")
    ] = None,
    margin: Annotated[
        float | None, _option("The least lead in win rate that matters.  [default: 0.02]", "RATE")
    ] = None,
    anchor: Annotated[str | None, _option("The entrant whose rating is zero.", "AGENT")] = None,
    time_limit: Annotated[
        float | None, _option("How long a plug-in may take over a move.", "SECONDS")
    ] = None,
    forfeit: Annotated[
        bool, _switch("--forfeit", "A plug-in's fault loses it the game, and play goes on.")
    ] = False,
    retries: Annotated[
        int, _option("Ask a plug-in again after a fault, with the reason, up to N times.", "N")
    ] = 0,
    fallback: Annotated[
        str | None, _option("This agent then moves for it, and play goes on.", "AGENT")
    ] = None,
    skip_forced: Annotated[
        bool, _switch("--skip-forced", "Do not ask a plug-in when it has only one move.")
    ] = False,
    adjust_luck: Annotated[
        bool,
        _switch(
            "--adjust-luck",
            "Also estimate the results without their luck, in about a second a game. The lab "
            "must know the policy of all seats but one.",
        ),
    ] = False,
    out: Annotated[
        Path | None, _option("The folder for results.json, games.csv and report.html.", "DIR")
    ] = None,
    records: Annotated[int, _option("Save the first N games in --out as records.", "N")] = 0,
    resume: Annotated[
        bool, _switch("--resume", "Go on in --out. The agents and settings may be left out.")
    ] = False,
    accept_changes: AcceptChanges = False,
    workers: Annotated[int, _option("Processes to play in.  [default: 1]", "N")] = 1,
    concurrency: Annotated[
        int, _option("Games that wait for slow agents at once, in threads.  [default: 1]", "N")
    ] = 1,
    ray: Annotated[str | None, _option("Play on this Ray cluster.", "ADDRESS")] = None,
    batch_size: Annotated[
        int | None, _option("Games a worker takes at once.  [default: by their speed]", "N")
    ] = None,
    json: Annotated[bool, _switch("--json", "Print the results as one JSON object.")] = False,
) -> None:
    """Find out which agent is better, by how much, and why."""
    from chicago_env.jit.helper import meanwhile
    from chicago_lab.runs.tournament import play_into
    from chicago_lab.terminal.standings import print_results
    from chicago_lab.tournaments.execution import Execution
    from chicago_lab.tournaments.plan import Plan
    from chicago_lab.tournaments.run import rehearse
    from chicago_lab.tournaments.settings import checked_settings
    from chicago_lab.tournaments.store import is_undecided, stored_settings

    if out is None and (resume or records):
        raise ValueError(f"--{'resume' if resume else 'records'} needs a folder: give --out DIR")
    given = {"alpha": alpha, "beta": beta, "margin": margin}
    test = {name: value for name, value in given.items() if value is not None}
    # At a terminal, a bot stays in this process so that it can stop in the debugger.
    isolate = not os.isatty(0)
    how = Execution(resume, accept_changes, workers, ray, batch_size, True, isolate, concurrency)
    fields: dict[str, Any] = {
        "agents": agents or [],
        "game": game,
        "players": players,
        "games": games,
        "seed": seed,
        "format": format,
        "rules": chosen_rules(rules, rule, agents if game.lower() == "cards" else None),
        "duplicate": duplicate,
        "sequential": test or sequential,
        "anchor": anchor,
        "time_limit": time_limit,
        "forfeit": forfeit,
        "retries": retries,
        "fallback": fallback,
        "skip_forced": skip_forced,
        "adjust_luck": adjust_luck,
        "records": records,
    }
    if resume and out and not agents:
        sources = {key: context.get_parameter_source(key) for key in fields if key != "agents"}
        typed = {key for key, source in sources.items() if source and source.name != "DEFAULT"}
        typed |= {key for key in ("rules", "sequential") if fields[key]}
        fields = stored_settings(out.expanduser()) | {key: fields[key] for key in typed}
    with stdout_to_stderr(), meanwhile(rehearse, game):
        plan = Plan(checked_settings(**fields))
        with _working_folder(out) as folder:
            played = play_into(plan, folder, how, report=out is not None)
    if json:
        print_json(played.results)
    else:
        print_results(played.results, played.times)
    if out is not None:
        print(f"\nReport: {out / 'report.html'}", file=sys.stderr)
        if is_undecided(played.results):
            again = f'chicago tournament --resume --out "{out}" --games {4 * plan.schedule.games}'
            print(f"To go on with more games: {again}", file=sys.stderr)


@contextlib.contextmanager
def _working_folder(out: Path | None) -> Iterator[Path]:
    """Without `--out` a temporary folder, which is kept only if play stops before its end."""
    folder = out or Path(tempfile.mkdtemp(prefix="chicago-tournament-"))
    keep = out is not None
    try:
        yield folder
    except KeyboardInterrupt:
        if (folder / layout.SETTINGS).exists():
            keep = True
            again = f'chicago tournament --resume --out "{folder}"'
            print(f"Stopped. To go on: {again}", file=sys.stderr)
        raise
    finally:
        stopped = (folder / layout.CHECKPOINT).exists() and not (folder / layout.RESULTS).exists()
        if not keep and not stopped:
            shutil.rmtree(folder, ignore_errors=True)

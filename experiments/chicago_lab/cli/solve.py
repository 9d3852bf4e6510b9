"""`chicago solve`.

`chicago_lab.solve` gives the limits on the game's size, and the folder's files.
"""

from typing import Annotated

import typer

from chicago_lab.cli import run_options as options
from chicago_lab.cli.counts import count
from chicago_lab.cli.output import print_json
from chicago_lab.cli.rule_options import HouseRules, Preset, chosen_rules


def command(
    preset: Preset = None,
    house_rules: HouseRules = None,
    target: Annotated[
        float | None,
        typer.Option(metavar="POINTS", help="Stop at this exploitability.  [default: 0.001]"),
    ] = None,
    iterations: Annotated[
        int | None,
        typer.Option(metavar="N", parser=count, help="Or after this many.  [default: 10000]"),
    ] = None,
    out: options.Out = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with a folder, also to a lower target.")
    ] = False,
    accept_changes: options.AcceptChanges = False,
    as_json: options.Json = False,
) -> None:
    """Find an equilibrium of a two-player small game.

    The rules are tiny by default. The folder is then an agent.
    """
    from chicago_lab.reports.exact import sentences
    from chicago_lab.runs.solve import SOLVE_FILE, folder_to_solve, solve_into
    from chicago_lab.tournaments.execution import Execution

    rules, folder = chosen_rules(preset, house_rules), folder_to_solve(out, resume)
    rules = rules and {"preset": "tiny"} | rules
    with options.resumable(f'chicago solve --out "{folder}"', folder / SOLVE_FILE):
        how = Execution(resume, accept_changes, progress=True)
        results = solve_into(folder, rules, target, iterations, how)
    print_json(results) if as_json else print(*sentences(results), sep="\n")
    options.say_saved(folder, as_json)

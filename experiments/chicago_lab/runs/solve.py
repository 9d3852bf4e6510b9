"""`chicago solve`: a small game in, a folder that plays its equilibrium out."""

import math
import sys
import time
from numbers import Real
from pathlib import Path
from typing import Any

from chicago_agents.algorithms.cfr.form import form_of
from chicago_agents.algorithms.cfr.size import objection
from chicago_agents.algorithms.cfr.solver import Solver
from chicago_agents.base.versions import CARD_GAME, SOLVER
from chicago_agents.models.model import MODEL_FILE, read_tensors, write_tensors
from chicago_env.cards.rules import Rules, RulesLike, as_rules, stored_fields
from chicago_env.checks import whole_number
from chicago_lab.reports.build import report
from chicago_lab.runs.run import Out
from chicago_lab.storage import layout
from chicago_lab.storage.folders import claim_folder, default_folder, read_json, write_json
from chicago_lab.storage.lineage import Lineage, checked_lineage
from chicago_lab.tournaments.execution import Execution

SOLVE_FILE, SOLVE_VERSION = "solve.json", 1
MAX_ITERATIONS = 10**9

_STATE_FILE = "solver.safetensors"
_DEFAULTS = {"rules": "tiny", "target": 0.001, "iterations": 10_000}
# Measuring costs a few iterations, so each measurement comes this much later than the last.
_GROWTH = 1.2
_CHECKPOINT_SECONDS, _LINE_SECONDS = 30.0, 1.0


def solve(
    rules: RulesLike = None,
    out: Out = None,
    *,
    target: float | None = None,
    iterations: int | None = None,
    resume: bool = False,
    accept_changes: bool = False,
    progress: bool = False,
) -> dict[str, Any]:
    """Find an equilibrium of a small game, by discounted CFR with alternating updates.

    - `rules`: the game; by default, `tiny`.
    - `out`: the folder for the results; by default, a new one under `runs/`.
    - `target`: stop at this exploitability, in points a game; by default 0.001.
    - `iterations`: or stop after this many; by default 10,000.

    It saves its state twice a minute. With `resume` it keeps the folder's settings unless you give
    others, and reaches exactly the result of a run that never stopped. A finished folder can be
    resumed to a lower target.

    It takes any two-player rules with `rounds=1`, up to 10¹⁰ histories and 30 million ways to reach
    the calls. A larger game is refused at once, with its size. One with several draws may still
    turn out, within seconds, to have over a million states before the tricks, and is refused then.

    It returns the content of `results.json`. The folder holds:

    - `model.safetensors`: the average strategy as a table, which makes the folder an agent for
      these rules. With a warning, it also plays under other points for the call and the last trick.
    - `results.json`: the `exploitability`, the game's `value` to the seat that draws first, the
      `iterations`, and the `curve` of convergence.
    - `solve.json`, `solver.safetensors`: the settings, and all that resuming needs.
    - `report.html`, `plots/`, `times.json`: the plot of convergence, and the times.

    ```python
    import chicago_lab

    assert chicago_lab.solve("tiny", "solved", target=0.01)["exploitability"] <= 0.01
    ```
    """
    how = Execution(resume, accept_changes, progress=progress)
    return solve_into(folder_to_solve(out, resume), rules, target, iterations, how)


def folder_to_solve(out: Out, resume: bool) -> Path:
    return default_folder("solve", resume) if out is None else Path(out).expanduser()


def solve_into(
    path: Path, rules: RulesLike, target: float | None, iterations: int | None, how: Execution
) -> dict[str, Any]:
    file, lineage = path / SOLVE_FILE, Lineage({}, [CARD_GAME, SOLVER])
    stored = (
        checked_lineage(read_json(file, SOLVE_VERSION), file)
        if how.resume and file.is_file()
        else {}
    )
    given = {"rules": rules, "target": target, "iterations": iterations}
    settings = _DEFAULTS | stored | {name: v for name, v in given.items() if v is not None}
    game, target, most = _checked(settings["rules"], settings["target"], settings["iterations"])
    if stored and game != as_rules(stored.get("rules")):
        raise ValueError(
            f"{path} was started under other rules; leave them out to go on with its own"
        )
    with claim_folder(path, SOLVE_FILE, how.resume) as folder:
        parts = (
            lineage.carried_on(stored, folder, how.accept_changes) if stored else lineage.describe()
        )
        settings = {"rules": stored_fields(game), "target": target, "iterations": most}
        write_json(file, {"version": SOLVE_VERSION} | settings | parts)
        results = _Job(folder, game, how.progress).run(target, most)
        report(folder)
    return results


def _checked(rules: Any, target: Any, iterations: Any) -> tuple[Rules, float, int]:
    if isinstance(target, bool) or not (isinstance(target, Real) and 0 <= float(target) < math.inf):
        raise ValueError(f"target must be an exploitability of 0 or more, not {target!r}")
    if why := objection(as_rules(rules), 2):
        raise ValueError(why)
    return as_rules(rules), float(target), whole_number("iterations", iterations, 1, MAX_ITERATIONS)


class _Job:
    def __init__(self, folder: Path, rules: Rules, progress: bool) -> None:
        self._folder, self._rules, self._progress = folder, rules, progress
        self._say("Building the game")
        started = time.perf_counter()
        self._solver = Solver(form_of(rules, 2))
        self._building = time.perf_counter() - started
        # The exploitability so far, and the seconds of iterating behind each point and in all.
        self._curve, self._seconds, self._spent = list[dict[str, Any]](), list[float](), 0.0
        if (folder / _STATE_FILE).exists():
            state, saved = read_tensors(folder / _STATE_FILE, "checkpoint", SOLVE_VERSION)
            try:
                self._solver.load_state_dict(state, saved["iterations"])
            except (KeyError, ValueError):
                raise ValueError(f"{folder / _STATE_FILE} is not of these rules") from None
            self._curve, self._seconds, self._spent = (
                saved["curve"],
                saved["seconds"],
                saved["spent"],
            )
            self._say(f"Resuming after {self._solver.iterations:,} iterations")

    def run(self, target: float, most: int) -> dict[str, Any]:
        solver, curve = self._solver, self._curve
        saved = said = time.monotonic()
        while solver.iterations < most and not (curve and curve[-1]["exploitability"] <= target):
            started = time.perf_counter()
            solver.iterate()
            self._spent += time.perf_counter() - started
            if not curve or solver.iterations >= _GROWTH * curve[-1]["iteration"]:
                self._measure()
                if time.monotonic() >= said + _LINE_SECONDS:
                    said, now = time.monotonic(), curve[-1]["exploitability"]
                    self._say(f"{solver.iterations:>7,} iterations: exploitability {now:.2g}")
            if time.monotonic() >= saved + _CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()
        self._save()
        if curve[-1]["iteration"] < solver.iterations:  # after saving, so it moves no later point
            self._measure()
        solver.model().save(self._folder / MODEL_FILE)
        times = {"building_seconds": self._building, "seconds_at_each_point": self._seconds}
        write_json(self._folder / layout.TIMES, {"version": layout.VERSION} | times)
        results = {"version": layout.VERSION, "kind": "solve", "rules": stored_fields(self._rules)}
        results |= {key: curve[-1][key] for key in ("exploitability", "value")}
        results |= {"target": target, "iterations": solver.iterations, "curve": curve}
        write_json(self._folder / layout.RESULTS, results)
        return read_json(self._folder / layout.RESULTS, layout.VERSION)

    def _measure(self) -> None:
        self._curve.append({"iteration": self._solver.iterations} | self._solver.measure())
        self._seconds.append(self._spent)

    def _save(self) -> None:
        saved: dict[str, Any] = {"version": SOLVE_VERSION, "iterations": self._solver.iterations}
        saved |= {"curve": self._curve, "seconds": self._seconds, "spent": self._spent}
        write_tensors(self._folder / _STATE_FILE, self._solver.state_dict(), saved)

    def _say(self, text: str) -> None:
        if self._progress:
            print(text, file=sys.stderr, flush=True)

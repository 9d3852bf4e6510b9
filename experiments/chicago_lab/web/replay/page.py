"""Writing the page."""

import os
import sys
import warnings
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_agents.registry.resolve import resolve
from chicago_env.checks import whole_number
from chicago_env.events import printable
from chicago_env.files import claim_file, write_atomically
from chicago_env.records import Record
from chicago_env.rendering.guide import house_rules
from chicago_env.rendering.labels import short_labels
from chicago_lab.play.bots import adviser_for
from chicago_lab.play.remarks import Commentator
from chicago_lab.play.saved import SavedGame, load_game, persons_seat
from chicago_lab.web.cautions import cautions_about
from chicago_lab.web.pages import render
from chicago_lab.web.replay.review import review_summary, verdicts_on
from chicago_lab.web.steps import Step, steps_of, table_data

_SIGNATURE = b"<!doctype html>\n<!-- chicago-replay -->"
_REVIEWER_WIDTH = 24


def replay_page(
    record: Record,
    seat: int | None,
    reviewer: Agent | None,
    *,
    progress: bool = False,
    served: bool = False,
) -> str:
    """It holds every card of the game. A `served` page links back to the server's own."""
    cautions: list[str] = []
    if reviewer:
        reviewer, cautions = _reviewer_for(record, reviewer, quietly=served)
    verdicts = verdicts_on(record, reviewer, seat, progress) if reviewer else {}
    name = printable(reviewer.name) if reviewer else ""
    if progress and reviewer:
        print(review_summary(list(verdicts.values()), name), file=sys.stderr)
    commentator = Commentator(record)
    steps: list[Step] = []
    for index, moment in enumerate(record.moments()):
        own = steps_of(commentator.events_of(moment))
        if index in verdicts:
            own[0]["review"] = verdicts[index]
        steps += own
    data = table_data(record, commentator.labels) | {
        "seat": seat,
        "finished": record.finished,
        "roundOver": record.views[0].turn is None,
        "reviewer": short_labels([name], _REVIEWER_WIDTH)[0] if name else None,
        "steps": steps,
    }
    rules = house_rules(record.rules) or "Standard rules."
    words = {"reviewer": name, "cautions": cautions, "note": record.note, "rules": rules}
    return render("replay", data=data, served=served, **words)


def _reviewer_for(record: Record, wanted: Agent, quietly: bool) -> tuple[Agent, list[str]]:
    """The agent or else the hints' stand-in, and what a reader should know of it."""
    try:
        return wanted, cautions_about(wanted, record.rules, record.players)
    except ValueError as error:
        stand_in = adviser_for(wanted, record.rules, record.players)
        caution = printable(f"{wanted.name} cannot play this game, so {stand_in.name} stands in")
        if not quietly:
            warnings.warn(f"{caution} ({error})", stacklevel=1)
        return stand_in, [caution]


def step_before(record: Record, move: int) -> int:
    """The page's step, from 1, that shows the table just before a move, which counts from 0."""
    commentator, steps = Commentator(record), 0
    for moment in record.moments():
        move -= moment.asked is not None
        if move < 0:
            break
        steps += len(steps_of(commentator.events_of(moment)))
    return steps


def write_replay(
    record: Record | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    seat: int | None = None,
    review: Any = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Path:
    """Write a game as one HTML page, which needs no server or network, and return its path.

    The whole game is in the page, so its reader can open every hand, whatever `seat` is.

    - `record`: a `Record`, or the file of a record or a saved game.
    - `out`: the page to write. An earlier replay page there is replaced.
    - `seat`: open on this seat's view, and review only its moves. By default it is your own seat in
      a game that you played, and otherwise all cards are open.
    - `review`: an agent. The page marks where it would have moved otherwise. If it cannot play the
      rules, `search(discards=sampled, goal=points)` stands in.
    - `overwrite`: also replace a file that is not a replay page.
    - `progress`: sum up the review on standard error, with its three costliest marks.

    ```python
    import chicago_env
    import chicago_lab

    env = chicago_env.cards_env()
    env.reset(seed=1)
    env.step("keep")
    chicago_lab.write_replay(env.unwrapped.record(), "game.html")
    ```
    """
    game, out = record if isinstance(record, Record) else load_game(record), Path(out)
    if isinstance(game, SavedGame):
        seat = game.seat if seat is None else seat
        game = game.record
    if seat is None:
        seat = persons_seat(game.names)
    else:
        seat = whole_number("seat", seat, 0, game.players - 1)
    if out.is_file() and not isinstance(record, Record) and out.samefile(record):
        raise FileExistsError(f"{out} is the record itself; choose another name with --out")
    with claim_file(out, overwrite or (out.is_file() and _is_replay(out))):
        reviewer = None if review is None else resolve(review)
        write_atomically(out, replay_page(game, seat, reviewer, progress=progress))
    return out


def _is_replay(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE

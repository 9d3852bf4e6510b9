"""Writing the page."""

import functools
import os
import sys
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from chicago_agents.registry.resolve import resolve
from chicago_env.checks import whole_number
from chicago_env.records import Record
from chicago_env.records.documents import write_new
from chicago_env.records.events import printable
from chicago_env.rendering.captions import house_rules
from chicago_env.rendering.deck import DIE_PIPS
from chicago_lab.play.saved import SavedGame, load_game
from chicago_lab.web.replay.artwork import deck_definitions
from chicago_lab.web.replay.steps import game_steps, review_summary

_SIGNATURE = b"<!doctype html>\n<!-- chicago-replay -->"


@functools.cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("chicago_lab.web.replay")
    environment = jinja2.Environment(loader=loader, autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("replay.html")


def write_replay(
    record: Record | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    seat: int | None = None,
    review: Any = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Path:
    """Write a self-contained HTML page for a record, or for the file of a record or a saved game.

    The page opens on the view of `seat`, or else with all cards open. `review` is an agent, whose
    other choices are marked. An earlier replay page at `out` is replaced; any other file is
    replaced only with `overwrite`. With `progress`, a review is summed up on standard error.
    """
    game, out = record if isinstance(record, Record) else load_game(record), Path(out)
    if isinstance(game, SavedGame):
        seat = game.seat if seat is None else seat
        game = game.record
    if seat is not None:
        seat = whole_number("seat", seat, 0, game.players - 1)
    if out.is_file() and not isinstance(record, Record) and out.samefile(record):
        raise FileExistsError(f"{out} is the record itself; choose another name with --out")
    if out.is_file() and not overwrite and not _is_replay(out):
        raise FileExistsError(f"{out} exists; choose another name with --out, or add --overwrite")
    reviewer = None if review is None else resolve(review)

    data: dict[str, Any] = {
        "game": game.game,
        "names": game.labels,
        "seat": seat,
        "finished": game.finished,
        "reviewer": reviewer and printable(reviewer.name),
        "steps": game_steps(game, reviewer, seat, progress),
    }
    if game.game == "dice":
        data |= {"targets": game.rules.targets, "pips": DIE_PIPS}
    else:
        data |= {"draws": game.rules.draws, "target": game.rules.target}
    deck = Markup(deck_definitions() if game.game == "cards" else "")
    page = _template().render(record=game, data=data, deck=deck, rules=house_rules(game.rules))
    written = write_new(out, page, overwrite=True)
    if progress and reviewer:
        print(review_summary(data["steps"], data["reviewer"]), file=sys.stderr)
    return written


def _is_replay(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE

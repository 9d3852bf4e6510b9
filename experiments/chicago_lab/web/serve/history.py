"""One player's games, read from their files, and the record that they add up to."""

import dataclasses
import datetime
import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from chicago_env.cards.rules import Rules, as_rules
from chicago_env.events import printable
from chicago_env.records.documents import read_document
from chicago_lab.play.saved import persons_seat
from chicago_lab.statistics.intervals import Estimate, rate_interval

# These sentences stand in a record's note, and so outlast the saved game.
HINTED, GIVEN_UP = "Played with hints.", "Given up."


@dataclasses.dataclass(frozen=True)
class PastGame:
    name: str
    played: datetime.datetime
    rivals: tuple[str, ...]
    rules: Rules
    scores: tuple[int, ...]  # the person's first
    rounds: int
    hinted: bool
    outcome: str  # unfinished, won, lost, given up or no winner


@functools.lru_cache(maxsize=10_000)
def _read(path: Path, modified: float, size: int) -> PastGame:
    """Without replaying it, which is slow. A file is read again when its time or size changes."""
    document = read_document(path)
    record = document.get("record", document)
    names, result, note = record["names"], record["result"], record.get("note", "")
    seat = document.get("seat", persons_seat(names))
    if record is not document:
        outcome = "unfinished"
    elif result["finished"]:
        outcome = {None: "no winner", seat: "won"}.get(result["winner"], "lost")
    elif GIVEN_UP in note:
        outcome = "given up"
    else:
        raise ValueError("a record that stops short cannot go on")
    scores = [int(score) for score in result["scores"]]
    return PastGame(
        name=path.stem,
        played=datetime.datetime.fromtimestamp(modified),
        rivals=tuple(map(printable, names[:seat] + names[seat + 1 :])),
        rules=as_rules(record["rules"]),
        scores=(scores.pop(seat), *scores),
        rounds=len(record["rounds"]),
        hinted=HINTED in note,
        outcome=outcome,
    )


def past_games(folder: Path) -> tuple[list[PastGame], list[str]]:
    """The latest first, and the names of the files that hold no card game of a person's."""
    games, unread = [], []
    for path in sorted(folder.glob("*.json")):
        try:
            status = path.stat()
            games.append(_read(path, status.st_mtime, status.st_size))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            unread.append(printable(path.name))
    return sorted(games, key=lambda game: game.played, reverse=True), unread


class Tally(NamedTuple):
    games: int
    wins: int
    undecided: int
    rate: Estimate


class Standing(NamedTuple):
    """Games at unlike tables are never pooled."""

    rivals: tuple[str, ...]
    rules: Rules
    unaided: Tally | None
    hinted: Tally | None
    unfinished: int


def _tally(games: Iterable[PastGame]) -> Tally | None:
    outcomes = [game.outcome for game in games if game.outcome != "unfinished"]
    if not outcomes:
        return None
    rate = rate_interval([outcome == "won" for outcome in outcomes], games_per_deal=1)
    return Tally(len(outcomes), outcomes.count("won"), outcomes.count("no winner"), rate)


def standings(games: Sequence[PastGame]) -> list[Standing]:
    """For each table at which a game has ended, those of the most games first."""
    tables = defaultdict(list)
    for game in games:
        tables[tuple(sorted(game.rivals)), game.rules].append(game)
    return [
        Standing(
            *table,
            unaided=_tally(game for game in own if not game.hinted),
            hinted=_tally(game for game in own if game.hinted),
            unfinished=sum(game.outcome == "unfinished" for game in own),
        )
        for table, own in sorted(tables.items(), key=lambda item: -len(item[1]))
        if _tally(own)
    ]

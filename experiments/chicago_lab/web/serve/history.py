"""One player's games, read from their files, and the record that they add up to."""

import dataclasses
import datetime
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chicago_env.cards.rules import Rules, as_rules
from chicago_env.events import printable
from chicago_env.records.documents import read_document
from chicago_lab.play.rivals import Rival, as_played
from chicago_lab.play.saved import persons_seat
from chicago_lab.statistics.intervals import Estimate, rate_interval
from chicago_lab.tournaments.luck import adjusted_figure
from chicago_lab.web.serve.luck import LuckCache, has_luck

# These sentences stand in a record's note, and so outlast the saved game.
HINTED, GIVEN_UP = "Played with hints.", "Given up."


@dataclasses.dataclass(frozen=True)
class PastGame:
    name: str
    played: datetime.datetime
    rivals: tuple[Rival, ...]
    rules: Rules
    scores: tuple[int, ...]  # the person's first
    rounds: int
    hinted: bool
    digest: str  # of its record
    outcome: str  # unfinished, won, lost, given up or no winner


def is_game_name(name: str) -> bool:
    """Whether a link can carry it, and it can only mean a file in the folder itself."""
    is_text = not any("\ud800" <= letter <= "\udfff" for letter in name)
    return is_text and name not in ("", ".", "..") and Path(name).name == name


def _read(path: Path, modified: float) -> PastGame:
    """Without replaying it, which is slow."""
    if not is_game_name(path.stem):
        raise ValueError("no link can name it")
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
    rivals = [printable(name) for name in names[:seat] + names[seat + 1 :]]
    if outcome != "unfinished":
        rivals = [as_played(name, note) for name in rivals]
    return PastGame(
        name=path.stem,
        played=datetime.datetime.fromtimestamp(modified),
        rivals=tuple(Rival.noted(name, note) for name in rivals),
        rules=as_rules(record["rules"]),
        scores=(scores.pop(seat), *scores),
        rounds=len(record["rounds"]),
        hinted=HINTED in note,
        digest=hashlib.sha256(repr(record).encode()).hexdigest()[:24],
        outcome=outcome,
    )


class History:
    """One folder's games. A file is read again only when its time or size changes."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.luck = folder, LuckCache(folder)
        self._known: dict[tuple[str, int, int], PastGame | None] = {}

    def games(self) -> tuple[list[PastGame], list[str]]:
        """The latest first, and the names of the files that hold no card game of a person's."""
        known, found, unread = self._known, {}, []
        for path in self._folder.glob("*.json"):
            try:
                status = path.stat()
                key = (path.name, status.st_mtime_ns, status.st_size)
                game = found[key] = known[key] if key in known else _game_in(path, status)
            except OSError:  # this may pass while the file stays the same, so it is not kept
                game = None
            if game is None:
                unread.append(printable(path.name))
        self._known = found
        games = filter(None, found.values())
        return sorted(games, key=lambda g: (g.played, g.name), reverse=True), sorted(unread)

    def unmeasured(self, games: Iterable[PastGame]) -> list[PastGame]:
        """Those that have ended, and whose luck is still to be worked out."""
        ended = (game for game in games if game.outcome != "unfinished" and has_luck(game.rules))
        return [game for game in ended if game.digest not in self.luck]


def _game_in(path: Path, status: os.stat_result) -> PastGame | None:
    try:
        return _read(path, status.st_mtime)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


class Tally(NamedTuple):
    games: int
    wins: int
    undecided: int
    rate: Estimate
    # Only if every game has such a figure, since those that do might not be a fair sample.
    adjusted: Estimate | None
    losses: list[float]  # in discards, calls and cards


class Standing(NamedTuple):
    """Games at unlike tables are never pooled."""

    rivals: tuple[Rival, ...]
    rules: Rules
    unaided: Tally | None
    hinted: Tally | None
    unfinished: int


def _tally(games: Iterable[PastGame], luck: LuckCache) -> Tally | None:
    ended = [game for game in games if game.outcome != "unfinished"]
    if not (outcomes := [game.outcome for game in ended]):
        return None
    rate = rate_interval([outcome == "won" for outcome in outcomes], games_per_deal=1)
    counts = len(outcomes), outcomes.count("won"), outcomes.count("no winner")
    if not all(luck.get(game.digest) for game in ended):
        return Tally(*counts, rate, None, [])
    results, _, *losses = np.array([luck.get(game.digest) for game in ended]).T
    adjusted = adjusted_figure(results.sum(), results @ results, len(ended), 1, 1, None)
    estimate = Estimate(*np.clip([adjusted["win_rate"], *adjusted["ci95"]], 0, 1))
    return Tally(*counts, rate, estimate, [float(one.mean()) for one in losses])


def standings(games: Sequence[PastGame], luck: LuckCache) -> list[Standing]:
    """For each table at which a game has ended, those of the most games first."""
    tables = defaultdict(list)
    for game in games:
        tables[tuple(sorted(rival.identity for rival in game.rivals)), game.rules].append(game)
    return [
        Standing(
            tuple(sorted(own[0].rivals)),
            own[0].rules,
            unaided=_tally((game for game in own if not game.hinted), luck),
            hinted=_tally((game for game in own if game.hinted), luck),
            unfinished=sum(game.outcome == "unfinished" for game in own),
        )
        for own in sorted(tables.values(), key=len, reverse=True)
        if any(game.outcome != "unfinished" for game in own)
    ]

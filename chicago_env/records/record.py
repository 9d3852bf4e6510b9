"""What the records of both games have in common."""

import abc
import dataclasses
import os
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from chicago_env.cards.rules import later_fields, stored_fields
from chicago_env.checks import listed, one_of, whole_number
from chicago_env.events import Event, printable, seat_labels
from chicago_env.records.documents import (
    check_fields,
    check_format,
    document_text,
    parse_document,
    read_document,
    write_new,
)

FORMAT, VERSION = "chicago-record", 2
MAX_NAME_LENGTH = 200

_FIRST_LOOK = 200  # rounds or rolls
_LONGEST_MESSAGE = 600


class Moment(NamedTuple):
    """One step of a game: a move, or else a deal."""

    asked: Any  # the view of the seat that moved, from just before it did; None for a deal
    move: str | None
    views: Sequence[Any]  # every seat's, just afterwards


class LoggedGame(Protocol):
    """A game in progress that keeps what its record needs."""

    moment: Moment  # the latest

    def move(self, move: str | int) -> Moment: ...

    def record(self, names: Sequence[str] | None = None, note: str = "") -> "Record": ...


@dataclasses.dataclass(frozen=True, kw_only=True)
class Record(abc.ABC):
    """A game of cards or dice, finished or not, that replays without the random generator."""

    game: ClassVar[str]
    # The fields of the file that this game adds: those it needs, of which the last lists the play,
    # and those it may have.
    _own_fields: ClassVar[tuple[tuple[str, ...], tuple[str, ...]]]

    rules: Any
    names: tuple[str, ...]
    note: str = ""

    @abc.abstractmethod
    def _start(self, key: int) -> LoggedGame: ...

    @abc.abstractmethod
    def _play_through(self, game: Any) -> Iterator[Moment]: ...

    @abc.abstractmethod
    def events_of(self, moment: Moment) -> list[Event]: ...

    @abc.abstractmethod
    def _own_part(self) -> dict[str, Any]: ...

    @classmethod
    @abc.abstractmethod
    def _read_own_part(cls, document: dict[str, Any]) -> "Record": ...

    def moments(self) -> Iterator[Moment]:
        """Play the game again. `ValueError` names the first move that does not fit."""
        return self._play_through(self._start(0))

    def reopen(self, key: int) -> LoggedGame:
        """The game where the record ends, with the chance to come drawn from `key`."""
        game = self._start(key)
        deque(self._play_through(game), maxlen=0)
        return game

    def events(self, seat: int | None = None) -> tuple[Event, ...]:
        """All that happened, in order; with `seat`, only as much as that seat saw."""
        if seat is not None:
            whole_number("seat", seat, 0, self.players - 1)
        return tuple(e.seen_by(seat) for moment in self.moments() for e in self.events_of(moment))

    @cached_property
    def views(self) -> Sequence[Any]:
        """Each seat's view where the record ends."""
        return self.reopen(0).moment.views

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return seat_labels(self.names)

    @property
    def players(self) -> int:
        return len(self.names)

    @property
    def finished(self) -> bool:
        return self.views[0].finished

    @property
    def scores(self) -> tuple[int, ...]:
        return self.views[0].scores

    @property
    def winner(self) -> int | None:
        """`None` in a game that is unfinished, tied or truncated."""
        return self.views[0].winner

    def renamed(self, names: Sequence[str]) -> "Record":
        """The same game with these names for its seats."""
        return dataclasses.replace(self, names=checked_names(names, self.players))

    def __repr__(self) -> str:
        return f"Record(game={self.game!r}, names={self.names}, scores={self.scores})"

    def _result(self) -> dict[str, Any]:
        return {"finished": self.finished, "winner": self.winner, "scores": list(self.scores)}

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION if later_fields(self.rules) else 1,
            "game": self.game,
            "rules": stored_fields(self.rules),
            "players": self.players,
            "names": list(self.names),
            **({"note": self.note} if self.note else {}),
            **self._own_part(),
            "result": self._result(),
        }

    def to_json(self) -> str:
        return document_text(self.to_dict()) + "\n"

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        return write_new(Path(path).expanduser(), self.to_json(), overwrite)

    @staticmethod
    def from_dict(document: Any) -> "Record":
        """Check a record by replaying it."""
        check_format(document, FORMAT, VERSION)
        kinds: dict[str, Any] = {kind.game: kind for kind in Record.__subclasses__()}
        kind = kinds[one_of("game", document.get("game"), kinds)]
        needed = ("format", "version", "game", "players", *kind._own_fields[0])
        optional = ("rules", "names", "note", "result", *kind._own_fields[1])
        check_fields("the record", document, needed, optional)
        try:
            # A long file that goes wrong early is refused before the rest of it is read.
            if isinstance(play := document[needed[-1]], list) and len(play) > _FIRST_LOOK:
                kind._read_own_part(document | {needed[-1]: play[:_FIRST_LOOK]})._result()
            record = kind._read_own_part(document)
            result = record._result()
        except ValueError as error:  # it may quote a value of any size
            raise ValueError(str(error)[:_LONGEST_MESSAGE]) from None
        if document.get("result", result) != result:
            raise ValueError(
                f"its moves lead to the result {document_text(result)}, "
                f"but it claims {document_text(document['result']):.200}"
            )
        return record

    @staticmethod
    def from_json(text: str | bytes) -> "Record":
        return Record.from_dict(parse_document(text))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Record":
        document = read_document(Path(path).expanduser())
        try:
            return Record.from_dict(document)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None


def checked_names(names: Sequence[str] | None, players: int) -> tuple[str, ...]:
    if names is None:
        return tuple(f"player_{seat}" for seat in range(players))
    names = listed("names", names, '["South", "North"]')
    if len(names) != players or not all(isinstance(n, str) for n in names):
        raise ValueError(f"names must list a text for each of {players} seats, not {names!r:.60}")
    return tuple(printable(name[:MAX_NAME_LENGTH]) for name in names)


def checked_note(note: object) -> str:
    if not isinstance(note, str):
        raise ValueError(f"note must be text, not {note!r:.60}")
    return printable(note)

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
    """One game of cards or dice, finished or not, which can be saved as a small JSON file.

    It holds the rules, the moves, and the cards or dice as they came. It holds no seed, so it
    replays exactly on any machine and in any later release. Records come from an environment's
    `record()`, from `chicago play` and from tournaments, and `chicago replay` turns one into a web
    page.

    - `game`: `"cards"` or `"dice"`.
    - `rules`: its `Rules` or `DiceRules`.
    - `names`: a name for each seat.
    - `note`: a remark, which the replay page shows.

    ```python
    import chicago_env

    env = chicago_env.cards_env()
    env.reset(seed=1)
    env.step("keep")
    env.unwrapped.record().renamed(["South", "North"]).save("game.json")

    for event in chicago_env.Record.load("game.json").events(seat=0):
        print(event)
    ```

    ### The record file

    This one is written by hand, with only the fields that are needed:

    ```json
    {
      "format": "chicago-record",
      "version": 1,
      "game": "cards",
      "players": 2,
      "dealer": 1,
      "rounds": [
        {"cards": "As 2c Ah 3c Ad 4d Ks 5h Kh Tc 6s", "moves": ["keep", "discard Tc"]}
      ]
    }
    ```

    - `format`, `version`: version 2 adds the table customs and the small games, and a game without
      those is written as version 1. A newer version is refused, with a message that says to
      upgrade.
    - `game`, `players`: which game it is, and for how many seats.
    - `rules` (optional): a mapping of fields, or a preset's name.
    - `names`, `note` (optional): as above.
    - `dealer` (cards): the seat that deals first.
    - `starting_scores` (cards, optional): the scores before the first round.
    - `rounds` (cards): an object for each round. Its `cards` are in the order that they left the
      stock: the deal, one at a time from the dealer's left, and then the draws. A card can recur
      after a reshuffle. Its `moves` are all its decisions in order, as one would type them. Its
      optional `scores` are those after these moves.
    - `rolls` (dice): the faces of every roll, as in `[[3, 4], [6, 6]]`, including the opening and
      the roll-off.
    - `result` (optional): `finished`, `winner` and `scores`.

    The file may be UTF-8 or UTF-16, with or without a byte-order mark. It is limited to 32 MiB, 16
    levels of nesting, 4 million values, a million lists and objects, a million fields, and a
    million characters in one string. Names are cut to 200 characters.

    ### Damaged records

    Reading a record replays it under its rules and checks the scores that it lists. The first fault
    raises a `ValueError` that says where it is:

    ```text
    game.json: round 3, move 1 (by North): card 11, As, is not in the stock
    ```

    To cut a game short by hand, delete the later moves, the cards that they drew, that round's
    `scores`, and `result`.
    """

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
    def events_of(self, moment: Moment) -> list[Event]:
        """Internal: the events of one of the `moments`."""

    @abc.abstractmethod
    def _own_part(self) -> dict[str, Any]: ...

    @classmethod
    @abc.abstractmethod
    def _read_own_part(cls, document: dict[str, Any]) -> "Record": ...

    def moments(self) -> Iterator[Moment]:
        """Replay the game, and yield `(asked, move, views)` for each deal and each move.

        `asked` is the view of the seat that moved, from just before its `move`; both are `None` for
        a deal. `views` holds every seat's view just afterwards. These are the very views that the
        agents got, so you can debug a bot by asking it again: `bot.act(asked)`.
        """
        return self._play_through(self._start(0))

    def reopen(self, key: int) -> LoggedGame:
        """Internal: the game where the record ends, with the chance to come drawn from `key`."""
        game = self._start(key)
        deque(self._play_through(game), maxlen=0)
        return game

    def events(self, seat: int | None = None) -> tuple[Event, ...]:
        """Return all that happened, in order; with `seat`, without the cards hidden from it."""
        if seat is not None:
            whole_number("seat", seat, 0, self.players - 1)
        return tuple(e.seen_by(seat) for moment in self.moments() for e in self.events_of(moment))

    @cached_property
    def views(self) -> Sequence[Any]:
        """Each seat's view where the record ends."""
        return self.reopen(0).moment.views

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The `names`, with the seat's number after any that is used twice."""
        return seat_labels(self.names)

    @property
    def players(self) -> int:
        """The number of seats."""
        return len(self.names)

    @property
    def finished(self) -> bool:
        """Whether the game is over where the record ends."""
        return self.views[0].finished

    @property
    def scores(self) -> tuple[int, ...]:
        """The scores where the record ends, by seat."""
        return self.views[0].scores

    @property
    def winner(self) -> int | None:
        """The seat that won, or `None` if the game is unfinished, tied or truncated."""
        return self.views[0].winner

    def renamed(self, names: Sequence[str]) -> "Record":
        """Return the same game with these names for its seats."""
        return dataclasses.replace(self, names=checked_names(names, self.players))

    def __repr__(self) -> str:
        return f"Record(game={self.game!r}, names={self.names}, scores={self.scores})"

    def _result(self) -> dict[str, Any]:
        return {"finished": self.finished, "winner": self.winner, "scores": list(self.scores)}

    def to_dict(self) -> dict[str, Any]:
        """Return the content of the record's file as a dictionary."""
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
        """Return the text of the record's file."""
        return document_text(self.to_dict()) + "\n"

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the file and return its path. An existing file is refused without `overwrite`."""
        return write_new(Path(path).expanduser(), self.to_json(), overwrite)

    @staticmethod
    def from_dict(document: Any) -> "Record":
        """Read a record from a dictionary, and check it by replaying it."""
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
        """Read a record from JSON text, and check it by replaying it."""
        return Record.from_dict(parse_document(text))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Record":
        """Read a record from a file, and check it by replaying it."""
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

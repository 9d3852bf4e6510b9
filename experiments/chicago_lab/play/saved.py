"""Saved games, and the file that a game in progress is kept in."""

import dataclasses
import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from chicago_agents.legacy.names import as_released, as_stored, earlier_meanings
from chicago_env.checks import listed, whole_number
from chicago_env.files import claim_file, write_atomically
from chicago_env.records import Record
from chicago_env.records.documents import check_fields, check_format, document_text, read_document

FORMAT, VERSION = "chicago-saved-game", 3
DEFAULT_FILE = Path("chicago-game.json")
PERSON = "You"
_LAST_RELEASE_WITHOUT_FINGERPRINTS = 2


@dataclasses.dataclass(frozen=True)
class SavedGame:
    """A record, and what it takes to go on from it."""

    record: Record
    seed: int
    seat: int
    rivals: tuple[str, ...]  # in the order of their seats
    folder: str  # where the game began, which paths in the rivals' names start from

    def to_json(self) -> str:
        """Once the game is over, only its record is left."""
        if self.record.finished:
            return self.record.to_json()
        fields = {name: value for name, value in vars(self).items() if name != "record"}
        document = {"format": FORMAT, "version": VERSION, **fields, "record": self.record.to_dict()}
        return document_text(document) + "\n"

    @classmethod
    def from_dict(cls, document: Any) -> "SavedGame":
        check_format(document, FORMAT, VERSION)
        fields = [field.name for field in dataclasses.fields(cls)]
        check_fields("the saved game", document, ["format", "version", *fields], ())
        record = Record.from_dict(document["record"])
        rivals = tuple(listed("rivals", document["rivals"], '["basic"]'))
        if len(rivals) != record.players - 1 or not all(isinstance(name, str) for name in rivals):
            raise ValueError(f"rivals must name {record.players - 1} agents, not {rivals!r:.60}")
        rivals = tuple(as_stored(name, "saved game", document["version"]) for name in rivals)
        seed = whole_number("seed", document["seed"], 0)
        seat = whole_number("seat", document["seat"], 0, record.players - 1)
        return cls(record, seed, seat, rivals, str(document["folder"]))


def earlier_names(name: str) -> set[str]:
    """What the rival `name` is called once an earlier release's saved game has been read."""
    return set(earlier_meanings(name)) - {name}


def without_fingerprint(name: str) -> str:
    """What the rival `name` meant when a finished game did not yet note its fingerprint."""
    try:
        return as_released(name, _LAST_RELEASE_WITHOUT_FINGERPRINTS)
    except ValueError:  # a record may name its players anything
        return name


def persons_seat(names: Sequence[str]) -> int | None:
    """The record that a finished game leaves tells the person's seat only by its name."""
    return names.index(PERSON) if names.count(PERSON) == 1 else None


def load_game(path: str | os.PathLike[str]) -> SavedGame | Record:
    """Whichever of the two a file holds."""
    document = read_document(Path(path))
    try:
        saved = isinstance(document, dict) and str(document.get("format")).lower() == FORMAT
        return SavedGame.from_dict(document) if saved else Record.from_dict(document)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def unused_path(path: Path) -> Path:
    """`path`, or else the first of `name-2`, `name-3` and so on that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(choice for choice in itertools.chain([path], numbered) if not choice.exists())


class GameFile:
    """Replaces only what it has itself found or written, and otherwise moves to a new name."""

    def __init__(self, path: Path, take_over: bool) -> None:
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder; give the name of a file")
        if path.exists() and not take_over:
            raise FileExistsError(
                f"{path} exists; go on with it by --resume, choose another name, or add --overwrite"
            )
        self.path = path
        self._expected = self._contents()

    def _contents(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    @property
    def changed(self) -> bool:
        """Whether something else has written or removed the file."""
        return self._contents() != self._expected

    def write(self, game: SavedGame | Record) -> None:
        text = game.to_json()
        try:
            while not self._write_if_ours(text):
                self.path, self._expected = unused_path(self.path), None
        except OSError as error:
            raise OSError(f"cannot save to {self.path} ({error.strerror or error})") from None

    def _write_if_ours(self, text: str) -> bool:
        with claim_file(self.path, overwrite=True, wait=True):
            if self._contents() not in (None, self._expected):
                return False
            try:
                write_atomically(self.path, text)
            finally:
                # Ctrl-C may come on either side of the replacement.
                self._expected = self._contents()
        return True

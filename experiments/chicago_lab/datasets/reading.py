"""Recorded decisions to imitate: from Parquet files, or from a folder of game records."""

import contextlib
import dataclasses
import functools
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chicago_agents.base.agent import DECISIONS
from chicago_agents.base.batches import illegal_rows
from chicago_agents.base.made_for import warn_of_other_game
from chicago_agents.models.model import MODEL_FILE
from chicago_env.cards.layout import OBSERVATION, OBSERVATION_SIZE, SIZES
from chicago_env.cards.observation import observe
from chicago_env.cards.rules import Rules, as_rules
from chicago_env.cards.start import checked_players
from chicago_env.cards.state import ACTIONS
from chicago_env.cards.view import knowledge_in
from chicago_env.records.documents import read_document
from chicago_lab.datasets.parquet import DATASET_VERSION, METADATA_KEY, arrow
from chicago_lab.play.saved import SavedGame, load_game
from chicago_lab.storage.training import RUN_FILE

# Observations, masks, and the probabilities to learn: the stored ones, or 1 for the move made.
Rows = tuple[np.ndarray, ...]
# Rules, and the number of players.
Game = tuple[Rules, int]

_GROUPS_MIXED = 32
# By column, the lengths that its lists may have.
_COLUMNS = {"observation": tuple(SIZES.values()), "action_mask": (ACTIONS,), "action": ()}
_OPTIONAL = {"probabilities": (ACTIONS,)}
_ROWS_READ_AT_ONCE = 32_768
_IS_A_GAME = re.compile(r'"format"\s*:\s*"chicago-', re.IGNORECASE)


def is_data(path: Path) -> bool:
    """Whether a path where an agent might stand is something to read decisions from instead."""
    try:
        is_run = (path / MODEL_FILE).exists() or (path / RUN_FILE).exists()
        return path.suffix.lower() == ".parquet" or (path.is_dir() and not is_run)
    except (OSError, ValueError):  # any agent's name may be tried as a path
        return False


def data_files(source: Path) -> list[Path]:
    """Of a folder, the game records at any depth, or the Parquet files if it has no records."""
    if not source.is_dir():
        return [source]
    files = sorted(filter(Path.is_file, source.rglob("*")), key=Path.as_posix)
    records = [path for path in files if _is_json(path) and _holds_a_game(path)]
    return records or [path for path in files if _is_table(path.relative_to(source))]


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _is_table(place: Path) -> bool:
    """Parquet's tools keep their own files under names that start with a dot or an underscore."""
    hidden = any(part.startswith((".", "_")) for part in place.parts)
    return place.suffix.lower() == ".parquet" and not hidden


def _are_records(source: Path, files: list[Path]) -> bool:
    return source.is_dir() and all(map(_is_json, files))


def _holds_a_game(path: Path) -> bool:
    """It is not parsed here, so that a damaged game is refused later, and not passed over."""
    with path.open("rb") as file:
        start = file.read(1 << 20)
    return bool(_IS_A_GAME.search(start.decode(json.detect_encoding(start), "replace")))


def check_data(source: Path, rules: Rules, players: Sequence[int]) -> None:
    """Before any training, refuse a wrong file and warn of play from another game."""
    if not source.exists():
        raise ValueError(f"there is no file or folder {source}")
    files = data_files(source)
    batches = (rows for part in _parts(source, files) for rows in part() if len(rows[0]))
    if (first := next(batches, None)) is None:
        raise ValueError(
            f"{source} holds no decisions of the card game; give a Parquet file from "
            "'chicago dataset', a folder of such files, or a folder of game records"
        )
    if _are_records(source, files):
        stated = [_game_of_record(path) for path in files]
    else:
        stated = [_ParquetFile.of(path).game for path in files]
    games = [game for game in stated if game] or _games_shown(first[0], rules)
    counts = sorted({count for _, count in games})
    for own, count in itertools.product(dict.fromkeys(own for own, _ in games), players):
        warn_of_other_game(f"a pupil of {source.name} is taught", own, counts, rules, count)


def _game_of_record(path: Path) -> Game | None:
    """Without replaying its moves, which would take minutes for a large folder."""
    document = read_document(path)
    with contextlib.suppress(AttributeError, KeyError, ValueError):  # reading it says what is wrong
        record = document.get("record", document)
        if record["game"].lower() == "cards":
            return as_rules(record.get("rules")), checked_players(record["players"])
    return None


def _games_shown(observations: np.ndarray, rules: Rules) -> list[Game]:
    """pandas drops a file's metadata. The rows still show the sizes of the table and the hand."""
    shown = observations[:, :OBSERVATION_SIZE].view(OBSERVATION)[:, 0]
    # The hand of a seat that is to move lacks a card for each finished trick.
    hand_size = int((shown["held"].sum(axis=1) + shown["trick"].argmax(axis=1)).max())
    with contextlib.suppress(ValueError):  # such as observations that the user has rescaled
        rules = dataclasses.replace(rules, hand_size=hand_size)
    return [(rules, int(count)) for count in np.unique(shown["players"].argmax(axis=1) + 2)]


def recorded_batches(
    source: Path, decisions: tuple[str, ...], version: int, seed: int, size: int
) -> Iterator[Rows]:
    """Shuffled batches of the real choices of these kinds, from pass after pass over the data."""
    parts, rng = _parts(source, data_files(source)), np.random.default_rng(seed)
    phases, waiting, count = [DECISIONS.index(one) for one in decisions], [], 0
    while True:
        found = False
        for rows in (rows for index in rng.permutation(len(parts)) for rows in parts[index]()):
            shown = rows[0][:, :OBSERVATION_SIZE].view(OBSERVATION)["phase"][:, 0]
            # A custom's question shows no phase there. It counts as a discard, if it can be read.
            asked = np.isin(shown.argmax(axis=1), phases) & (shown.any(axis=1) | (version > 1))
            rows = (_fitted(rows[0], SIZES[version]), *rows[1:])
            kept = rng.permutation(np.flatnonzero(asked & (rows[1].sum(axis=1) > 1)))
            waiting.append([column[kept] for column in rows])
            count, found = count + len(kept), found or len(kept) > 0
            if count >= size:
                joined = [np.concatenate(columns) for columns in zip(*waiting, strict=True)]
                for start in range(0, count - size + 1, size):
                    yield tuple(column[start : start + size] for column in joined)
                waiting, count = (
                    [[column[count - count % size :] for column in joined]],
                    count % size,
                )
        if not found:
            raise ValueError(f"{source} holds no choice of {' or '.join(decisions)} to learn from")


def _fitted(observations: np.ndarray, size: int) -> np.ndarray:
    """A later version only adds features, which are zero under the earlier rules."""
    return np.pad(observations[:, :size], [(0, 0), (0, max(size - observations.shape[1], 0))])


def _parts(source: Path, files: list[Path]) -> list[Callable[[], Iterator[Rows]]]:
    """Readers of a record or a few row groups each, so that little is in memory at a time."""
    if _are_records(source, files):
        return [functools.partial(_read_record, path) for path in files]
    groups = [
        (file, group)
        for file in map(_ParquetFile.of, files)
        for group in range(file.metadata.num_row_groups)
    ]
    # A partition may hold a single phase or agent, and a pupil would forget each for the next.
    count = -(-len(groups) // _GROUPS_MIXED) if source.is_dir() else len(groups)
    return [functools.partial(_read_together, groups[start::count]) for start in range(count)]


def _read_together(groups: list[tuple["_ParquetFile", int]]) -> Iterator[Rows]:
    """Each batch takes rows from all the groups, in proportion to their sizes."""
    sizes = [file.metadata.row_group(group).num_rows for file, group in groups]
    readers = [
        file.read(group, -(-size * _ROWS_READ_AT_ONCE // sum(sizes)))
        for (file, group), size in zip(groups, sizes, strict=True)
        if size
    ]
    for batches in itertools.zip_longest(*readers):
        observations, *others = zip(*filter(None, batches), strict=True)
        width = max(one.shape[1] for one in observations)
        yield tuple(map(np.concatenate, ([_fitted(one, width) for one in observations], *others)))


class _ParquetFile(NamedTuple):
    """It is open only while it is read, since a folder may hold thousands."""

    path: Path
    metadata: Any
    columns: list[str]
    game: Game | None

    @classmethod
    def of(cls, path: Path) -> "_ParquetFile":
        pa = arrow()
        try:
            with pa.parquet.ParquetFile(path) as file:
                metadata, schema = file.metadata, file.schema_arrow
            described = dict(json.loads((schema.metadata or {}).get(METADATA_KEY, "{}")))
            newer = described.get("version", 1) > DATASET_VERSION
            newer |= described.get("observation_version", 1) not in tuple(SIZES)
            game = None
            if described.keys() >= {"rules", "players"} and not newer:
                game = as_rules(described["rules"]), checked_players(described["players"])
        except (pa.ArrowException, OSError, ValueError, TypeError):
            raise ValueError(f"{path} is damaged, or is not a Parquet file") from None
        if newer:
            raise ValueError(f"{path} is from a newer release; upgrade chicago-lab")
        spelt = {name.strip().lower(): name for name in schema.names}
        for name in _COLUMNS.keys() - spelt.keys():
            raise ValueError(
                f"{path} has no column {name!r}; each file needs {', '.join(_COLUMNS)}, "
                "so keep those and partition by none of them"
            )
        return cls(path, metadata, [spelt[n] for n in _COLUMNS | _OPTIONAL if n in spelt], game)

    def read(self, group: int, rows: int) -> Iterator[Rows]:
        pa = arrow()
        # Looked up now: an unfinished reader may be closed after Python has unloaded pyarrow.
        unreadable = pa.ArrowException, OSError, ValueError
        try:
            with pa.parquet.ParquetFile(self.path, metadata=self.metadata) as file:
                for batch in file.iter_batches(rows, [group], self.columns):
                    yield _checked_rows(*(batch[name] for name in self.columns))
        except unreadable as error:
            raise ValueError(f"{self.path}, row group {group}: {error}") from None


def _checked_rows(*columns: Any) -> Rows:
    arrays = []
    for (name, sizes), column in zip((_COLUMNS | _OPTIONAL).items(), columns, strict=False):
        lists = hasattr(column, "value_lengths")
        values = (column.flatten() if lists else column).to_numpy(zero_copy_only=False)
        lengths = set(np.unique(column.value_lengths()).tolist()) if lists else set()
        even = len(lengths) <= 1 and lengths <= set(sizes)
        if not (
            even
            and lists == bool(sizes)
            and values.dtype.kind in "biuf"
            and np.isfinite(values).all()
        ):
            wanted = f"a list of {' or '.join(map(str, sizes))} numbers" if sizes else "a number"
            raise ValueError(f"each {name} must be {wanted}")
        arrays.append(values.reshape(-1, *lengths))
    observations, masks, actions, *stored = arrays
    for row in illegal_rows(masks, actions):
        raise ValueError(f"the action {actions[row]} is not one that its action_mask allows")
    targets = stored[0] if stored else np.eye(ACTIONS)[actions.astype(np.int64)]
    if (
        targets[masks == 0].any()
        or targets.min(initial=0) < 0
        or not np.allclose(targets.sum(axis=1), 1, atol=1e-3)
    ):
        raise ValueError("each row's probabilities must add up to 1 over its legal actions")
    return observations.astype(np.float32), masks != 0, targets.astype(np.float32)


def _read_record(path: Path) -> Iterator[Rows]:
    game = load_game(path)
    record = game.record if isinstance(game, SavedGame) else game
    moments = record.moments() if record.game == "cards" else ()
    made = [(m.asked, m.asked.action(m.move)) for m in moments if m.asked and m.move is not None]
    if made:
        views, actions = zip(*made, strict=True)
        observations, masks = observe(knowledge_in(*views), max(SIZES))
        yield observations, masks != 0, np.eye(ACTIONS, dtype=np.float32)[list(actions)]

"""Recorded decisions to imitate: from a Parquet file, or from a folder of game records."""

import functools
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from chicago_agents.base.agent import DECISIONS
from chicago_agents.base.batches import illegal_rows
from chicago_agents.models.model import MODEL_FILE
from chicago_env.cards.layout import OBSERVATION, OBSERVATION_SIZE, SIZES
from chicago_env.cards.observation import observe
from chicago_env.cards.state import ACTIONS, KNOWLEDGE
from chicago_env.cards.view import knowledge_in
from chicago_lab.datasets.parquet import DATASET_VERSION, METADATA_KEY, arrow
from chicago_lab.play.saved import SavedGame, load_game
from chicago_lab.storage.training import RUN_FILE

# Observations, masks and actions.
Rows = tuple[np.ndarray, ...]

# By column, the lengths that its lists may have.
_COLUMNS = {"observation": tuple(SIZES.values()), "action_mask": (ACTIONS,), "action": ()}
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
    """Of a folder, the game records at any depth. Its other JSON files are passed over."""
    if not source.is_dir():
        return [source]
    found = (
        path for path in source.rglob("*") if path.suffix.lower() == ".json" and path.is_file()
    )
    return sorted(filter(_holds_a_game, found), key=Path.as_posix)


def _holds_a_game(path: Path) -> bool:
    """It is not parsed here, so that a damaged game is refused later, and not passed over."""
    with path.open("rb") as file:
        start = file.read(1 << 20)
    return bool(_IS_A_GAME.search(start.decode(json.detect_encoding(start), "replace")))


def check_data(source: Path) -> None:
    """Read the first of its decisions, so that a wrong file is refused before any training."""
    if not source.exists():
        raise ValueError(f"there is no file or folder {source}")
    if not any(len(rows[0]) for part in _parts(source) for rows in part()):
        raise ValueError(
            f"{source} holds no decisions of the card game; "
            "give a Parquet file from 'chicago dataset', or a folder of game records"
        )


def recorded_batches(
    source: Path, decisions: tuple[str, ...], version: int, seed: int, size: int
) -> Iterator[Rows]:
    """Shuffled batches of the real choices of these kinds, from pass after pass over the data."""
    parts, chance = _parts(source), np.random.default_rng(seed)
    phases, waiting, count = [DECISIONS.index(one) for one in decisions], [], 0
    while True:
        found = False
        for rows in (rows for index in chance.permutation(len(parts)) for rows in parts[index]()):
            shown = rows[0][:, :OBSERVATION_SIZE].view(OBSERVATION)["phase"][:, 0]
            # A custom's question shows no phase there. It counts as a discard, if it can be read.
            asked = np.isin(shown.argmax(axis=1), phases) & (shown.any(axis=1) | (version > 1))
            rows = (_fitted(rows[0], SIZES[version]), *rows[1:])
            kept = chance.permutation(np.flatnonzero(asked & (rows[1].sum(axis=1) > 1)))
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


def _parts(source: Path) -> list[Callable[[], Iterator[Rows]]]:
    """A reader for each record or row group, so that only a little is in memory at a time."""
    if source.is_dir():
        return [functools.partial(_read_record, path) for path in data_files(source)]
    pa = arrow()
    try:
        file = pa.parquet.ParquetFile(source)
        described = dict(json.loads((file.schema_arrow.metadata or {}).get(METADATA_KEY, "{}")))
        newer = described.get("version", 1) > DATASET_VERSION
    except (pa.ArrowException, OSError, ValueError, TypeError):
        raise ValueError(f"{source} is damaged, or is not a Parquet file") from None
    if newer or described.get("observation_version", 1) not in tuple(SIZES):
        raise ValueError(f"{source} is from a newer release; upgrade chicago-lab")
    spelt = {name.strip().lower(): name for name in file.schema_arrow.names}
    for name in _COLUMNS.keys() - spelt.keys():
        raise ValueError(f"{source} has no column {name!r}; it needs {', '.join(_COLUMNS)}")
    columns = [spelt[name] for name in _COLUMNS]

    def read(group: int) -> Iterator[Rows]:
        try:
            for batch in file.iter_batches(_ROWS_READ_AT_ONCE, [group], columns):
                yield _checked_rows(*(batch[name] for name in columns))
        except (pa.ArrowException, OSError, ValueError) as error:
            raise ValueError(f"{source}, row group {group}: {error}") from None

    return [functools.partial(read, group) for group in range(file.num_row_groups)]


def _checked_rows(*columns: Any) -> Rows:
    arrays = []
    for (name, sizes), column in zip(_COLUMNS.items(), columns, strict=True):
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
    observations, masks, actions = arrays
    for row in illegal_rows(masks, actions):
        raise ValueError(f"the action {actions[row]} is not one that its action_mask allows")
    return observations.astype(np.float32), masks != 0, actions.astype(np.int64)


def _read_record(path: Path) -> Iterator[Rows]:
    game = load_game(path)
    record = game.record if isinstance(game, SavedGame) else game
    moments = record.moments() if record.game == "cards" else ()
    made = [(m.asked, m.asked.action(m.move)) for m in moments if m.asked and m.move is not None]
    if made:
        observations, masks = observe(
            np.concatenate([knowledge_in(view) for view, _ in made], dtype=KNOWLEDGE), max(SIZES)
        )
        yield observations, masks != 0, np.array([action for _, action in made])

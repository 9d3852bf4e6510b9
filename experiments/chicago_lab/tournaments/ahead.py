"""Games that ended while an earlier one was still under way, kept so that a stop loses none."""

import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from chicago_env.files import remove, write_atomically
from chicago_lab.tournaments.block import Block, Offence


class Ahead:
    """A folder with a file for each such block. Those of other `settings` are ignored."""

    def __init__(self, folder: Path, settings: str) -> None:
        self._folder, self._settings = folder, settings

    def keep(self, block: Block) -> None:
        rest = [self._settings, [*block.records.items()], [*block.samples], block.offences]
        file = io.BytesIO()
        np.savez(file, games=block.games, times=block.times, rest=json.dumps(rest))
        self._folder.mkdir(exist_ok=True)
        write_atomically(self._folder / f"{block.start}.npz", file.getvalue())

    def _files(self) -> list[tuple[int, Path]]:
        paths = self._folder.glob("*.npz")
        return sorted((int(path.stem), path) for path in paths if path.stem.isdecimal())

    def blocks_from(self, first: int) -> Iterator[Block]:
        for start, path in self._files():
            try:
                with np.load(path, allow_pickle=False) as stored:
                    settings, records, samples, offences = json.loads(str(stored["rest"]))
                    games, times = stored["games"], stored["times"]
            except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
                continue  # its games are played again
            if start >= first and settings == self._settings:
                faults = [Offence(*one) for one in offences]
                yield Block(start, games, times, dict(records), set(samples), faults)

    def drop_before(self, first: int) -> None:
        for start, path in self._files():
            if start < first:
                remove(path)
        if self._folder.is_dir() and not any(self._folder.iterdir()):
            self._folder.rmdir()

"""A tournament's folder, kept so that play can go on after a stop at any instant.

Rows are appended to `games.csv`. A checkpoint, replaced in one step, holds the tally and how much
of that file it covers; whatever lies beyond is dropped and played again.
"""

import importlib.metadata
import io
import json
import os
import time
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import require_fields

from chicago_agents.legacy.names import as_stored
from chicago_env.files import appending, remove, write_atomically
from chicago_lab.storage import layout
from chicago_lab.storage.edits import edits, refuse_edits
from chicago_lab.storage.folders import read_json, write_json
from chicago_lab.storage.lineage import checked_lineage, is_built_in
from chicago_lab.tournaments import games_csv
from chicago_lab.tournaments.ahead import Ahead
from chicago_lab.tournaments.block import Block, Offence
from chicago_lab.tournaments.dealer import MOST_OFFENCES_KEPT
from chicago_lab.tournaments.findings import top_two
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.tally import Tally

_CHECKPOINT_SECONDS = 1.0
_CHUNK_BYTES = 1 << 22
_UNREADABLE = (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)
_ON_FAULTS = ("forfeit", "time_limit", "retries", "fallback")
_LATER_COUNTS = ("retries", "fallbacks", "wins_by_forfeit")  # earlier releases' checkpoints lack


def _differences(then: dict[str, Any], now: dict[str, Any]) -> list[str]:
    found = []
    for key, value in (dict.fromkeys(then) | now).items():
        if isinstance(value, dict) and isinstance(then.get(key), dict):
            found += _differences(then[key], value)
        elif then.get(key) != value:
            found.append(f"{key} was {then.get(key)} and is now {value}")
    return found


def _stops_at_faults(settings: dict[str, Any]) -> bool:
    return not any(settings.get(key) for key in ("forfeit", "retries", "fallback"))


def is_undecided(results: dict[str, Any]) -> bool:
    """Whether a sequential test ran out of games. It can then be given more."""
    return bool(results["sequential"]) and results["sequential"]["verdict"] == "undecided"


def read_description(folder: Path) -> dict[str, Any]:
    """A folder's `tournament.json`, with its fingerprints by label whatever its version."""
    path = folder / layout.SETTINGS
    if not path.is_file():
        raise ValueError(f"{folder} holds no tournament to resume; name the agents to start one")
    stored = read_json(path, layout.SETTINGS_VERSION)
    try:
        labels = stored["settings"]["agents"]
        stored["names"] = dict(zip(labels, stored["names"], strict=True))
        for label, name in stored["names"].items():
            stored["names"][label] = as_stored(name, "tournament", stored["version"])
        if stored["version"] == 1:
            stored["agents"] = dict(zip(labels, stored["fingerprints"]["agents"], strict=True))
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{path} is damaged, so the tournament cannot go on") from None
    return checked_lineage(stored, path)


def stored_settings(folder: Path) -> dict[str, Any]:
    """The settings that a folder's tournament was started with, its agents given by name."""
    stored = read_description(folder)
    agents = [{"agent": name, "label": label} for label, name in stored["names"].items()]
    return stored["settings"] | {"agents": agents}


class Store:
    def __init__(self, folder: Path, plan: Plan, accept_changes: bool = False) -> None:
        self.folder, self._plan = folder, plan
        self.earlier_seconds = 0.0
        self._size = self._checksum = 0
        self._saved_at = self._opened_at = time.monotonic()
        if started := (folder / layout.SETTINGS).exists():
            plan.keep_versions(read_description(folder)["names"])
        description = {
            "version": layout.SETTINGS_VERSION,
            "release": importlib.metadata.version("chicago-lab"),
            "settings": plan.describe(),
            "names": [agent.name for agent in plan.agents],
        }
        description |= self._carried_on(accept_changes) if started else plan.lineage().describe()
        self._settings = json.dumps(description["settings"])
        # Where those may change, games with a fault are not kept.
        fixed = {key: v for key, v in plan.describe().items() if key not in _ON_FAULTS}
        self.ahead = Ahead(folder / layout.AHEAD, json.dumps(fixed))
        if not self.finished:
            write_json(folder / layout.SETTINGS, description)

    def _carried_on(self, accept_changes: bool) -> dict[str, Any]:
        then, plan = read_description(self.folder), self._plan
        settings, now, lineage = then["settings"], plan.describe(), plan.lineage()
        if (played := self._settings_played()) is not None:
            free = _ON_FAULTS * _stops_at_faults(played) + ("games",) * bool(played["sequential"])
            found = {key: edit for key, edit in edits(played, settings).items() if key not in free}
            refuse_edits(self.folder / layout.SETTINGS, found)
        # No game so far had a fault, so it makes no difference to them how one is treated.
        if _stops_at_faults(settings) and not self.finished:
            settings |= {key: now.get(key) for key in _ON_FAULTS}
        # The sequential test holds wherever it is stopped, so its limit may be raised.
        extended = bool(settings.get("sequential")) and now["games"] > settings["games"]
        changes = _differences(settings | {"games": now["games"]} if extended else settings, now)
        if then["version"] == 1 and not changes:  # its fingerprints do not tell built-ins apart
            names = zip(plan.labels, plan.agents, strict=True)
            built_in = {label: agent.name for label, agent in names if is_built_in(agent)}
            changes = _differences(then["names"], then["names"] | built_in)
        if self.finished:  # its results stand, whatever has become of the lab since
            changes = changes or lineage.changed_agents(then)
        if changes:
            raise ValueError(
                f"cannot resume {self.folder}: {'; '.join(changes)}. "
                "Put that back as it was, or start again in another folder"
            )
        if self.finished and not (extended and is_undecided(self.read_finished()[0])):
            return {}
        carried = lineage.carried_on(then, self.folder, accept_changes)
        remove(self.folder / layout.RESULTS)
        return carried

    def _settings_played(self) -> dict[str, Any] | None:
        """Those of the games in the checkpoint. One from an earlier release does not have them."""
        try:
            with np.load(self.folder / layout.CHECKPOINT, allow_pickle=False) as stored:
                return dict(json.loads(str(stored["settings"])))
        except (FileNotFoundError, *_UNREADABLE):  # `restore` reports any damage
            return None

    @property
    def finished(self) -> bool:
        return all((self.folder / name).exists() for name in (layout.SETTINGS, layout.RESULTS))

    def restore(self, tally: Tally) -> None:
        """Go back to the checkpoint, or to the start if there is none."""
        if (self.folder / layout.CHECKPOINT).exists():
            self._load(tally)
        self._cut_games()
        if not self._size:
            self._append(games_csv.header(self._plan.players))
        for path in (self.folder / layout.FAULTS).glob("game-*"):
            number = path.stem.removeprefix("game-")
            if number.isdecimal() and int(number) > tally.games:  # it will be played again
                remove(path)

    def _start_again(self, problem: str) -> ValueError:
        checkpoint = self.folder / layout.CHECKPOINT
        return ValueError(f"{problem}; delete {checkpoint} to play all the games again")

    def _load(self, tally: Tally) -> None:
        try:
            with np.load(self.folder / layout.CHECKPOINT, allow_pickle=False) as stored:
                arrays = dict(stored)
            if arrays["version"] > layout.VERSION:
                raise ValueError("it is from a newer release")
            for name, total in tally.sums.items():
                if name in arrays or name not in _LATER_COUNTS:
                    total[...] = arrays[name].reshape(total.shape)
            tally.pending = require_fields(arrays["pending"], tally.pending.dtype)
            tally.times[:] = arrays["times"]
            self._size, self._checksum = arrays["games_file"].tolist()
            self.earlier_seconds = float(arrays["seconds"])
        except _UNREADABLE as error:
            raise self._start_again(f"the checkpoint cannot be read ({error})") from None

    def _cut_games(self) -> None:
        path, checksum = self.folder / layout.GAMES, 0
        with appending(path) as file:
            file.seek(0)
            while chunk := file.read(min(_CHUNK_BYTES, self._size - file.tell())):
                checksum = zlib.crc32(chunk, checksum)
            if checksum != self._checksum:
                raise self._start_again(f"{path} has changed since the tournament stopped")
            file.truncate(self._size)

    def _append(self, data: bytes) -> None:
        with appending(self.folder / layout.GAMES) as file:
            file.write(data)
        self._size, self._checksum = self._size + len(data), zlib.crc32(data, self._checksum)

    def _write(self, folder: str, name: str, text: str) -> Path:
        path = self.folder / folder / name
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, text, durable=False)
        return path

    def add(self, block: Block, forfeits_before: int) -> None:
        self._append(games_csv.rows(self._plan, block.start, block.games))
        kept = range(block.start, block.start + len(block.games))
        for number in (number for number in block.records if number in kept):
            if number in block.samples:
                self._write(layout.SAMPLES, layout.record_name(number), block.records[number])
            if number < self._plan.settings.records:
                self._write(layout.RECORDS, layout.record_name(number), block.records[number])
        forfeits = [offence for offence in block.offences if offence.game in kept]
        for offence in forfeits[: max(0, MOST_OFFENCES_KEPT - forfeits_before)]:
            self.add_offence(offence)

    def add_offence(self, offence: Offence) -> Path:
        name = layout.record_name(offence.game)
        if offence.trace:
            self._write(layout.FAULTS, name.replace(".json", ".txt"), offence.trace)
        return self._write(layout.FAULTS, name, offence.record)

    def _sync_games(self) -> None:
        with appending(self.folder / layout.GAMES) as file:
            os.fsync(file.fileno())

    def checkpoint(self, tally: Tally, *, only_if_due: bool = False) -> None:
        if only_if_due and time.monotonic() - self._saved_at < _CHECKPOINT_SECONDS:
            return
        self._sync_games()
        file = io.BytesIO()
        arrays: dict[str, Any] = {
            "version": layout.VERSION,
            "settings": self._settings,
            "games_file": [self._size, self._checksum],
            "seconds": self.earlier_seconds + time.monotonic() - self._opened_at,
            "pending": tally.pending,
            "times": tally.times,
            **tally.sums,
        }
        # Ctrl-C reaches only the main thread. Inside `zipfile` it would become another error.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(np.savez_compressed, file, **arrays).result()
        write_atomically(self.folder / layout.CHECKPOINT, file.getvalue())
        self.ahead.drop_before(tally.games)
        self._saved_at = time.monotonic()

    def finish(self, tally: Tally, results: dict[str, Any], times: dict[str, Any]) -> None:
        if is_undecided(results):
            self.checkpoint(tally)
        self._sync_games()
        schedule, (one, other) = self._plan.schedule, top_two(results)
        for number in {*schedule.possible_samples} - schedule.samples(
            one["entrant"], other["entrant"]
        ):
            remove(self.folder / layout.SAMPLES / layout.record_name(number))
        write_json(self.folder / layout.TIMES, times)
        write_json(self.folder / layout.RESULTS, results)
        self._drop_checkpoint(results)
        self.ahead.drop_before(schedule.games)

    def _drop_checkpoint(self, results: dict[str, Any]) -> None:
        if not is_undecided(results):
            remove(self.folder / layout.CHECKPOINT)

    def read_finished(self) -> tuple[dict[str, Any], dict[str, Any]]:
        times = self.folder / layout.TIMES
        results = read_json(self.folder / layout.RESULTS, layout.VERSION)
        self._drop_checkpoint(results)
        return results, read_json(times, layout.VERSION) if times.exists() else {}

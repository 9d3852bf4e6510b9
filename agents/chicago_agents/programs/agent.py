"""The agent `program`."""

import hashlib
import shutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from chicago_agents.plugins.agents import Plugin
from chicago_agents.programs.commands import own_files, words_of
from chicago_agents.programs.seats import Launch, Pool, Seat
from chicago_env.checks import flag

# A time limit is longer by this much for the answer that waits for a process to start.
START_UP_SECONDS = 5.0
MAX_TIMEOUT = 86_400
# A command's files of these kinds may change, as a log does, and the agent stays the same.
_LOGS = {".csv", ".jsonl", ".log", ".txt"}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Program(Plugin):
    """A bot in any language, which reads lines of JSON and answers with moves.

    - `command`: what starts it, as in `"node bot.js"`: a list of words, or text that is split at
      spaces outside quotes. No shell reads it.
    - `files`: the files that it needs and the command does not name, written in the same way.
    - `text`: whether each question also carries the position in English.
    - `timeout`: the seconds after which it is taken to have hung.
    """

    name = "program"
    uses_generators = False

    def __init__(
        self, command: Any = None, files: Any = "", text: bool = False, timeout: float = 60
    ) -> None:
        if command is None or not (words := words_of(command)):
            raise ValueError(
                """program needs its command, as in 'program(command="node bot.js")'"""
            )
        if type(timeout) not in (int, float) or not 0 < timeout <= MAX_TIMEOUT:
            raise ValueError(f"timeout must be from 0 to {MAX_TIMEOUT:,} seconds, not {timeout!r}")
        if shutil.which(words[0]) is None:
            raise ValueError(
                f"cannot run {words[0]!r}: it is neither on the PATH nor an executable file; for a "
                "script, start the command with its interpreter, as in 'node bot.js'"
            )
        listed = [Path(word).absolute() for word in words_of(files)]
        for missing in (path for path in listed if not path.is_file()):
            raise ValueError(f"program's files must each be a file, and {missing} is none")
        named = own_files(words, Path.cwd(), is_command=True)
        self._files = sorted({*named.values(), *listed})
        # By their content, so that moving a folder does not change its agent.
        described = [
            Path(word).name if Path(word).suffix.lower() in _LOGS or not place else word
            for place, word in enumerate(words)
        ]
        for place, path in named.items():
            described[place] = path.name if path.suffix.lower() in _LOGS else _digest(path)
        self._identity = {"command": described, "files": sorted(map(_digest, listed)), "text": text}
        self._launch = Launch(words, Path.cwd(), timeout, flag("text", text))
        self._pool = self.new_pool()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": self.new_pool()}

    def identity(self) -> dict[str, Any]:
        return self._identity

    def files(self) -> list[Path]:
        return self._files

    @property
    def prototype(self) -> type:
        return Seat

    @property
    def module(self) -> ModuleType:
        return sys.modules[__name__]

    def new_pool(self) -> Pool:
        return Pool(self._launch)

    def build(self, seed: int | None) -> Seat:
        return Seat(self._pool, seed)

    def extra_seconds(self, own: Seat) -> float:
        return START_UP_SECONDS * own.may_be_slow

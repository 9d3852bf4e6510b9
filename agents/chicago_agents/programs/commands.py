"""A program's command line: its words, and the files among them."""

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from chicago_agents.plugins.sources import is_file


def words_of(setting: Any) -> list[str]:
    """From a list, or text with quotes. A backslash is no escape, as Windows' paths hold them."""
    if isinstance(setting, list | tuple):
        return [str(word) for word in setting]
    lexer = shlex.shlex(str(setting), posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return list(lexer)
    except ValueError:
        raise ValueError(f"a quote is left open in {setting!r}; close it") from None


def _is_installed(executable: Path) -> bool:
    on_path = executable.parent in map(Path, os.get_exec_path())
    return on_path or any(map(executable.is_relative_to, (sys.prefix, sys.base_prefix)))


def own_files(words: list[str], base: Path, is_command: bool) -> dict[int, Path]:
    """By place, the words that name a file from `base`. An installed executable is none of them."""
    found = {place: base / word for place, word in enumerate(words) if is_file(base / word)}
    if is_command and 0 in found and (Path(words[0]).name == words[0] or _is_installed(found[0])):
        del found[0]
    return found


def relocated(setting: Any, base: Path, move: Callable[[Path], Path], is_command: bool) -> Any:
    """The setting with each of its files put through `move`."""
    before = words_of(setting)
    words = list(before)
    for place, path in own_files(words, base, is_command).items():
        words[place] = move(path).as_posix()
        if is_command and place == 0 and "/" not in words[0]:  # or else PATH would be searched
            words[0] = f"./{words[0]}"
    return setting if words == before else shlex.join(words)

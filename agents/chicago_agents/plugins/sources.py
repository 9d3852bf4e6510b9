"""A plug-in's files: finding them all, and carrying them to another machine."""

import ast
import dataclasses
import hashlib
import os
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from chicago_env.files import write_atomically

MAX_CARRIED_BYTES = 1 << 30

# Files of these kinds are part of an agent if its code or settings name them.
_WEIGHTS = {".bin", ".ckpt", ".h5", ".joblib", ".keras", ".npy", ".npz", ".onnx", ".pickle", ".pkl"}
_WEIGHTS |= {".json", ".pt", ".pth", ".safetensors", ".toml", ".yaml", ".yml", ".zip"}
_CODE = {".py", ".pyc", ".pyd", ".so"}
# Other files travel with it too, but a change in one is no change of agent: it may be a log.
# These kinds do so even if their path is absolute.
_DATA = {".csv", ".txt"}
# Beside a run folder's copy of `bot.py`, `bot.py.home` gives the way to its working folder's copy.
HOME_SUFFIX = ".home"


def is_installed(path: Path) -> bool:
    """Whether a module is part of the environment, which other machines are taken to share."""
    ours = Path(__file__).resolve().parents[1]
    homes = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), str(ours))
    return "site-packages" in path.parts or any(path.is_relative_to(home) for home in homes)


def inputs_around(source: Path) -> Path | None:
    """The copies of the run folder that this file lies in."""
    copies = (folder for folder in source.parents if folder.name == "inputs")
    return next((folder for folder in copies if is_file(folder.parent / "run.json")), None)


def recorded_home(source: Path) -> Path | None:
    note = source.with_name(source.name + HOME_SUFFIX)
    if not is_file(note):
        return None
    return (source.parent / note.read_text(encoding="utf-8-sig").strip()).resolve()


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):  # any text may be tried as a path
        return False


def _modules_named(node: ast.AST, file: Path, root: Path) -> Iterator[Path]:
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        root = file.parents[min(node.level, len(file.parents)) - 1] if node.level else root
    else:
        return
    for name in names:
        place = root
        for part in filter(None, name.split(".")):
            place = place / part
            yield from filter(is_file, (place.with_name(f"{part}.py"), place / "__init__.py"))


def _may_name_data(text: object) -> bool:
    if not isinstance(text, str | Path):
        return False
    suffix = Path(text).suffix.lower()
    return suffix in _WEIGHTS | _DATA or (suffix not in {"", *_CODE} and not Path(text).anchor)


class Named:
    """A module, those under `root` that it imports, and the paths in them or in its settings."""

    def __init__(self, file: Path | None, root: Path, settings: Iterable[Any]) -> None:
        self._modules: set[Path] = set()
        self._paths: set[tuple[str | Path, Path]] = set()  # each with its module's folder
        if file is None or not is_file(file):
            return
        self._modules.add(file)
        self._paths.update((value, file.parent) for value in settings if _may_name_data(value))
        if is_installed(file) and is_installed(root):
            return
        packages = (folder / "__init__.py" for folder in file.parents if root in folder.parents)
        waiting = [file, *filter(is_file, packages)]
        self._modules.update(waiting)
        while waiting:
            current = waiting.pop()
            try:
                tree = ast.parse(current.read_bytes())
            except (SyntaxError, ValueError):  # its import, if it is ever reached, will say so
                continue
            for node in ast.walk(tree):
                if isinstance(node, ast.Constant) and _may_name_data(node.value):
                    self._paths.add((str(node.value), current.parent))
                new = set(_modules_named(node, current, root)) - self._modules
                self._modules |= new
                waiting.extend(new)

    def under(self, folder: Path) -> list[Path]:
        """The files that its relative paths lead to from this folder."""
        relative = (text for text, _ in self._paths if not Path(text).anchor)
        return _existing(folder / text for text in relative)

    def files(self, home: Path) -> list[Path]:
        beside = _existing(folder / text for text, folder in self._paths)
        return sorted({*self._modules, *beside, *self.under(home)})


def _existing(paths: Iterable[Path]) -> list[Path]:
    """Links are not followed, since a copy must lie where the code will look for it."""
    return list(filter(is_file, (Path(os.path.normpath(path)) for path in paths)))


def is_defining(path: Path) -> bool:
    return path.suffix.lower() in _CODE | _WEIGHTS


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(files: Iterable[Path]) -> str:
    """A hash of the code and weights among these files, wherever they lie."""
    defining = filter(is_defining, files)
    return _digest("".join(sorted(_digest(path.read_bytes()) for path in defining)).encode())


@dataclasses.dataclass(frozen=True)
class Parcel:
    """Files by their absolute paths, as they were in the process that packed them."""

    contents: dict[str, bytes]

    @classmethod
    def of(cls, files: Iterable[Path], code: dict[Path, bytes]) -> "Parcel":
        """`code` is what some of the files held when they were imported, and is sent instead."""
        carried = [path for path in files if path not in code and is_file(path)]
        if sum(path.stat().st_size for path in carried) > MAX_CARRIED_BYTES:
            raise ValueError(f"a plug-in's files may total at most {MAX_CARRIED_BYTES:,} bytes")
        contents = code | {path: path.read_bytes() for path in carried}
        return cls({path.as_posix(): content for path, content in contents.items()})

    def is_in_place(self) -> bool:
        return all(
            is_file(path := Path(name)) and (not is_defining(path) or path.read_bytes() == content)
            for name, content in self.contents.items()
        )

    def unpack(self, home: tempfile.TemporaryDirectory) -> None:
        for name, content in self.contents.items():
            path = moved(name, home)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content, durable=False)


def moved(path: str, home: tempfile.TemporaryDirectory) -> Path:
    """Where an absolute path of any system lies once a parcel is unpacked."""
    return Path(home.name, path.replace(":", "").lstrip("/"))
